package generate

import "fmt"

const taskCount = 2

// tasks writes the routines, and task0 and task1 from a declarator with a %d in it.
func (g *generator) tasks(declarator, closing string) {
	g.routines()
	for n := range taskCount {
		g.enclose(fmt.Sprintf(declarator+" {", n), closing, func() { g.mainLoop(2 + g.IntN(3)) })
	}
}

// mutexes adds sections on m0 and m1, from calls with a %d in them.
func (g *generator) mutexes(lock, unlock string) {
	section := func() {
		n := pick(g, 0, 0, 1)
		g.around(fmt.Sprintf(lock, n), fmt.Sprintf(unlock, n))()
	}
	both := func() {
		n := g.IntN(2)
		g.around(fmt.Sprintf(lock+" "+lock, n, 1-n), fmt.Sprintf(unlock+" "+unlock, 1-n, n))()
	}
	g.blocking = append(g.blocking, section, section, both)
	if g.oneIn(4) {
		g.blocking = append(g.blocking, g.simple(fmt.Sprintf(unlock, 0), fmt.Sprintf(lock, 0)))
	}
}

func (g *generator) maybeHandler() {
	if g.oneIn(2) {
		g.generic(1)
	}
	g.config.Arrivals, g.config.Nesting = 1, 1
}

func (g *generator) freeRTOS() {
	g.config.RTOS = "freertos"
	g.line("#define FOREVER 0xFFFFFFFF")
	g.line("long xTaskCreate(void (*)(void *), const char *, unsigned, void *, unsigned long, void **);")
	g.line("void vTaskStartScheduler(void); void vTaskDelay(unsigned long); void vTaskDelete(void *);")
	g.line("void vTaskSuspendAll(void); long xTaskResumeAll(void); void vPortEnterCritical(void); void vPortExitCritical(void);")
	g.line("void *xSemaphoreCreateMutex(void); void *xSemaphoreCreateBinary(void);")
	g.line("long xSemaphoreTake(void *, unsigned long); long xSemaphoreGive(void *); long xSemaphoreGiveFromISR(void *, long *);")
	g.line("void *m0, *m1, *event;")
	g.maybeHandler()
	g.blocking = append(g.blocking, g.simple("vTaskDelay(1);"))
	g.someOf(3, func() {
		g.setup = append(g.setup, "m0 = xSemaphoreCreateMutex(); m1 = xSemaphoreCreateMutex();")
		g.mutexes("xSemaphoreTake(m%d, FOREVER);", "xSemaphoreGive(m%d);")
		g.blocking = append(g.blocking, func() { g.block("if (xSemaphoreTake(m0, "+pick(g, "0", "5")+")) {", "xSemaphoreGive(m0); }") })
	}, func() {
		g.setup = append(g.setup, "event = xSemaphoreCreateBinary();")
		g.statements = append(g.statements, g.simple("if (event) xSemaphoreGiveFromISR(event, 0);"))
		g.blocking = append(g.blocking, g.simple("xSemaphoreGive(event);", "xSemaphoreTake(event, FOREVER);"), g.around("if (xSemaphoreTake(event, 5))", ""))
	}, func() {
		g.blocking = append(g.blocking, g.unblocking("vPortEnterCritical();", "vPortExitCritical();"), g.unblocking("vTaskSuspendAll();", "xTaskResumeAll();"))
	})
	g.tasks("void task%d(void *argument)", "vTaskDelete(0); }")
	g.main(func() {
		for n := range taskCount {
			g.line(`xTaskCreate(task%d, "task", 128, 0, %d, 0);`, n, 1+g.IntN(2))
		}
		g.body(g.IntN(2), false)
		g.line("vTaskStartScheduler();")
	})
}

// unblocking is like around, for sections in which a task must not block.
func (g *generator) unblocking(before, after string) func() {
	return func() {
		g.mayBlock = false
		g.around(before, after)()
		g.mayBlock = true
	}
}

func (g *generator) spaceOS() {
	g.config.RTOS = "spaceos"
	g.line("int OSTaskSpawn(int, int, int, int, void (*)(void), void *); int OSTaskDelay(int);")
	g.maybeHandler()
	g.blocking = append(g.blocking, g.simple("OSTaskDelay(1);"))
	g.tasks("void task%d(void)", "}")
	g.main(func() {
		for n := range taskCount {
			g.line("OSTaskSpawn(%d, %d, 0, 128, task%d, 0);", n, 1+g.IntN(2), n)
			g.body(g.IntN(2), false)
		}
	})
}

func (g *generator) pthreads() {
	g.config.RTOS = "pthreads"
	g.line("#include <pthread.h>")
	g.line("#include <semaphore.h>")
	g.line("pthread_mutex_t m0 = PTHREAD_MUTEX_INITIALIZER, m1 = PTHREAD_MUTEX_INITIALIZER;")
	g.mutexes("pthread_mutex_lock(&m%d);", "pthread_mutex_unlock(&m%d);")
	g.someOf(2, func() {
		g.line("pthread_cond_t changed = PTHREAD_COND_INITIALIZER;")
		g.blocking = append(g.blocking, g.around("pthread_mutex_lock(&m0); if (!x) pthread_cond_wait(&changed, &m0);", "pthread_mutex_unlock(&m0);"),
			g.simple("x = 1; pthread_cond_signal(&changed);", "pthread_cond_broadcast(&changed);"))
	}, func() {
		g.line("sem_t tokens;")
		g.setup = append(g.setup, fmt.Sprintf("sem_init(&tokens, 0, %d);", g.IntN(2)))
		g.blocking = append(g.blocking, g.simple("sem_post(&tokens);", "sem_wait(&tokens);"), g.around("sem_wait(&tokens);", "sem_post(&tokens);"))
	}, func() {
		g.line("pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;")
		g.blocking = append(g.blocking, g.around("pthread_rwlock_rdlock(&table);", "pthread_rwlock_unlock(&table);"),
			g.around("pthread_rwlock_wrlock(&table);", "pthread_rwlock_unlock(&table);"))
	}, func() {
		g.line("_Atomic int counter;")
		g.fixed("counter")
	})
	g.tasks("void *task%d(void *argument)", "return 0; }")
	g.main(func() {
		creates, joins := "{ pthread_t threads[2];", ""
		for n := range taskCount {
			creates += fmt.Sprintf(" pthread_create(&threads[%d], 0, task%d, 0);", n, n)
			if !g.oneIn(4) {
				joins += fmt.Sprintf("pthread_join(threads[%d], 0); ", n)
			}
		}
		g.enclose(creates, joins+"}", func() { g.body(g.IntN(2), true) })
		g.body(g.IntN(2), true)
	})
}
