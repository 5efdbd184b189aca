/* FreeRTOS tasks and the scheduler. */
#include <irqcheck_freertos.h>

extern void vApplicationTickHook(void);

/* Names are kept only for a program that asks for them. */
#if USES_xTaskGetHandle || USES_pcTaskGetName
static struct task *newest;

static void *name_task(struct task *task, const char *name)
{
    char c = name != 0, *copy = __irq_alloc(NAME_SIZE);
    for (int i = 0; i < NAME_SIZE - 1; i++)
        copy[i] = c = c ? name[i] : 0;
    copy[NAME_SIZE - 1] = 0;
    task->name = copy;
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
    creating();
    void *task = name_task(start_task(code, argument, CLAMP(priority)), name);
    if (handle)
        *handle = task;
    __irq_atomic_end();
    return 1;
}

void *xTaskCreateStatic(void *code, char *name, u32 stack, void *argument, ubase priority)
{
    __irq_atomic_begin();
    creating();
    void *task = name_task(start_task(code, argument, CLAMP(priority)), name);
    __irq_atomic_end();
    return task;
}

#if HOOKED(configUSE_TICK_HOOK, vApplicationTickHook)
extern void __model_tick(void)
{
    u8 saved = save_and_mask();
    vApplicationTickHook();
    RESTORE(saved);
}
#endif

void vTaskStartScheduler(void) { run_scheduler(); }
void vTaskEndScheduler(void) { __irq_halt(); }
base xTaskGetSchedulerState(void) { return BYTE(STOPPED) ? 1 : scheduler_locks() ? 0 : 2; }
void vTaskSuspendAll(void) { lock_scheduler(); }
base xTaskResumeAll(void) { from_task(); unlock_scheduler(); return __irq_input() & 1; }
void vTaskDelete(void *task) { from_task(); delete_task(TASK(task)); }
void vTaskSuspend(void *task) { from_task(); task ? suspend_waiter(task) : suspend(SELF); }
void vTaskResume(void *task) { from_task(); resume(task); }
base xTaskResumeFromISR(void *task) { check_level(); resume(task); return __irq_input() & 1; }
void vTaskPrioritySet(void *task, ubase priority) { from_task(); change_priority(TASK(task), CLAMP(priority)); }
ubase uxTaskPriorityGet(void *task) { from_task(); return TASK(task)->record.priority; }
void *xTaskGetCurrentTaskHandle(void) { return __irq_self(); }
const char *pcTaskGetName(void *task) { return TASK(task)->name; }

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

void vTaskDelay(ticks wait)
{
    if (wait)
        from_task();
    delay(wait != 0);
}

base xTaskDelayUntil(volatile ticks *previous, ticks period)
{
    *previous += period;
    vTaskDelay(1);
    return __irq_input() & 1;
}

void vTaskDelayUntil(volatile ticks *previous, ticks period) { xTaskDelayUntil(previous, period); }

void portYIELD_FROM_ISR(base wanted)
{
#if WAKES_LATE
    __model_switch_overdue &= !wanted;
#endif
    if (COOPERATIVE && wanted)
        __irq_set_bits((void *)SUSPENDED, 1, 0x80, 0);
}

void vPortYield(void) { __irq_self() ? yield() : portYIELD_FROM_ISR(1); }
void taskYIELD(void) { vPortYield(); }
void portYIELD(void) { vPortYield(); }
void portEND_SWITCHING_ISR(base wanted) { portYIELD_FROM_ISR(wanted); }
void xPortSysTickHandler(void) {}

ticks xTaskGetTickCount(void) { return __irq_input(); }
ticks xTaskGetTickCountFromISR(void) { check_level(); return __irq_input(); }
ubase uxTaskGetStackHighWaterMark(void) { return __irq_input(); }
ubase uxTaskGetNumberOfTasks(void) { return __irq_input(); }
size_t xPortGetFreeHeapSize(void) { return __irq_input(); }
size_t xPortGetMinimumEverFreeHeapSize(void) { return __irq_input(); }
void *pvPortMalloc(size_t size) { creating(); return __irq_alloc(size); }
void vPortFree(void *p) { from_task(); __irq_free(p); }
