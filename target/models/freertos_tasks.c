/* FreeRTOS tasks and the scheduler. Creation never fails. */
#include <irqcheck_freertos.h>

extern void vApplicationIdleHook(void);

#define TASK(handle) ((struct irq_task *)((handle) ? (handle) : __irq_self()))
#define SUSPENDED_BIT 1
#define DELETED_BIT 2

/* Names are kept only for a program that asks for them. */
#if USES_xTaskGetHandle || USES_pcTaskGetName
static struct task *newest;

static void *name_task(struct task *task, const char *name)
{
    char c = name != 0;
    for (int i = 0; i < NAME_SIZE - 1; i++)
        task->name[i] = c = c ? name[i] : 0;
    task->name[NAME_SIZE - 1] = 0;
    task->older = newest;
    return newest = task;
}
#else
#define name_task(task, name) (task)
#endif

base xTaskCreate(void *code, char *name, u32 stack, void *argument, ubase priority, void *volatile *handle)
{
    /* The handle is stored before the new task can run. */
    __irq_atomic_begin();
    void *task = name_task(start_task(code, argument, priority), name);
    if (handle)
        *handle = task;
    __irq_atomic_end();
    return 1;
}

void *xTaskCreateStatic(void *code, char *name, u32 stack, void *argument, ubase priority)
{
    __irq_atomic_begin();
    void *task = name_task(start_task(code, argument, priority), name);
    __irq_atomic_end();
    return task;
}

/* The entry function, at priority 0, goes on as the idle task. */
void vTaskStartScheduler(void)
{
    __irq_atomic_begin();
#ifdef __thumb__
    /* SysTick runs at the lowest priority. */
    BYTE(0xE000ED23) = 0xFF;
    BYTE(0xE000E010) = 7;
#endif
    OPEN_FLAG();
    RESTORE(UNMASKED);
    BYTE(STOPPED) = 0;
    __irq_atomic_end();
#if configUSE_IDLE_HOOK
    for (;;)
        vApplicationIdleHook();
#endif
    BLOCK(IRQ_PARKED);
    __irq_halt();
}

void vTaskEndScheduler(void) { __irq_halt(); }
base xTaskGetSchedulerState(void) { return BYTE(STOPPED) ? 1 : BYTE(SUSPENDED) ? 0 : 2; }
void vTaskSuspendAll(void) { BYTE(SUSPENDED)++; }
base xTaskResumeAll(void) { BYTE(SUSPENDED)--; return __irq_input() & 1; }

void vTaskDelete(void *task)
{
    if (task)
        __irq_set_bits(&((struct irq_task *)task)->held, 1, DELETED_BIT, 0xFF);
    else
        __irq_exit(0);
}

void vTaskSuspend(void *task)
{
    __irq_atomic_begin();
    /* A resume that comes before the suspension is lost. */
    if (!task)
        __irq_sleep();
    __irq_set_bits(&TASK(task)->held, 1, SUSPENDED_BIT, 0xFF);
    __irq_atomic_end();
}

void vTaskResume(struct irq_task *task) { __irq_set_bits(&task->held, 1, SUSPENDED_BIT, 0); }
base xTaskResumeFromISR(void *task) { CHECK_LEVEL(); vTaskResume(task); return __irq_input() & 1; }
void vTaskPrioritySet(void *task, ubase priority) { __irq_set_bits(TASK(task), 2, 0xFFFF, CLAMP(priority)); }
ubase uxTaskPriorityGet(void *task) { return TASK(task)->priority; }
void *xTaskGetCurrentTaskHandle(void) { return __irq_self(); }
char *pcTaskGetName(void *task) { return ((struct task *)TASK(task))->name; }

void *xTaskGetHandle(const char *name)
{
    struct task *task = __irq_self();
    if (name == task->name)
        return task;
    for (task = newest; task; task = task->older) {
        int i = 0;
        while (task->name[i] && task->name[i] == name[i])
            i++;
        if (task->name[i] == name[i] && !(task->record.held & DELETED_BIT))
            break;
    }
    return task;
}

base xPortIsInsideInterrupt(void) { return !__irq_self(); }

void vTaskDelay(ticks wait) { BLOCK(IRQ_TIMED + (wait == 0)); }

base xTaskDelayUntil(volatile ticks *previous, ticks period)
{
    *previous += period;
    BLOCK(IRQ_TIMED);
    return __irq_input() & 1;
}

void vTaskDelayUntil(volatile ticks *previous, ticks period) { xTaskDelayUntil(previous, period); }

/* The most urgent task runs and equal ones share time, whether or not any yields. */
void taskYIELD(void) {}
void portYIELD(void) {}
void vPortYield(void) {}
void portYIELD_FROM_ISR(void) {}
void portEND_SWITCHING_ISR(void) {}
void xPortSysTickHandler(void) {}

ticks xTaskGetTickCount(void) { return __irq_input(); }
ticks xTaskGetTickCountFromISR(void) { CHECK_LEVEL(); return __irq_input(); }
ubase uxTaskGetStackHighWaterMark(void) { return __irq_input(); }
ubase uxTaskGetNumberOfTasks(void) { return __irq_input(); }
size_t xPortGetFreeHeapSize(void) { return __irq_input(); }
size_t xPortGetMinimumEverFreeHeapSize(void) { return __irq_input(); }
void *pvPortMalloc(size_t size) { return __irq_alloc(size); }
void vPortFree(void *p) { __irq_free(p); }
