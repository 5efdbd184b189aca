/* FreeRTOS software timers. Each is a task, and one mutex keeps their callbacks apart as the one timer task does. */
#include <irqcheck_freertos.h>

enum { STOP = 3, DELETE = 5, STOP_FROM_ISR = 8 };

struct timer {
    void (*callback)(struct timer *);
    void *id;
    u8 active, reloads;
};

struct deferred {
    void (*function)(void *, u32);
    void *first;
    u32 second;
};

static struct irq_mutex timer_task;

static void software_timer(struct timer *timer)
{
    for (;;) {
        __irq_wait(&timer->active, IRQ_PARKED);
        __irq_atomic_end();
        BLOCK(IRQ_TIMED);
        __irq_lock(&timer_task, IRQ_FOREVER, 0);
        __irq_atomic_begin();
        u8 expires = timer->active;
        timer->active = expires & timer->reloads;
        __irq_atomic_end();
        if (expires)
            timer->callback(timer);
        __irq_unlock(&timer_task);
    }
}

void *xTimerCreate(char *name, ticks period, base reloads, void *id, void *callback)
{
    struct timer *timer = __irq_alloc(sizeof *timer);
    timer->callback = callback;
    timer->id = id;
    timer->active = 0;
    timer->reloads = reloads != 0;
    start_task(software_timer, timer, configTIMER_TASK_PRIORITY);
    return timer;
}

void *xTimerCreateStatic(char *name, ticks period, base reloads, void *id, void *callback)
{
    return xTimerCreate(name, period, reloads, id, callback);
}

base xTimerGenericCommand(struct timer *timer, base command, ticks value, base *woken)
{
    FROM_ISR(woken);
    timer->active = (command != STOP) & (command != DELETE) & (command != STOP_FROM_ISR);
    return 1;
}

base xTimerGenericCommandFromTask(void *timer, base command) { return xTimerGenericCommand(timer, command, 0, 0); }
base xTimerGenericCommandFromISR(void *timer, base command, ticks value, base *woken) { return xTimerGenericCommand(timer, command, 0, woken); }
base xTimerIsTimerActive(struct timer *timer) { return timer->active; }
void *pvTimerGetTimerID(struct timer *timer) { return timer->id; }
void vTimerSetTimerID(struct timer *timer, void *id) { timer->id = id; }

static void deferred_call(struct deferred *call)
{
    __irq_lock(&timer_task, IRQ_FOREVER, 0);
    call->function(call->first, call->second);
    __irq_unlock(&timer_task);
}

base xTimerPendFunctionCall(void *function, void *first, u32 second)
{
    struct deferred *call = __irq_alloc(sizeof *call);
    call->function = function;
    call->first = first;
    call->second = second;
    start_task(deferred_call, call, configTIMER_TASK_PRIORITY);
    return 1;
}

base xTimerPendFunctionCallFromISR(void *function, void *first, u32 second, base *woken)
{
    FROM_ISR(woken);
    return xTimerPendFunctionCall(function, first, second);
}

/* The kernel's macros, for programs that declare them as functions. */
base xTimerStart(void *timer) { return xTimerGenericCommandFromTask(timer, 0); }
base xTimerReset(void *timer) { return xTimerStart(timer); }
base xTimerChangePeriod(void *timer) { return xTimerStart(timer); }
base xTimerStop(void *timer) { return xTimerGenericCommandFromTask(timer, STOP); }
base xTimerDelete(void *timer) { return xTimerStop(timer); }
base xTimerStartFromISR(void *timer, base *woken) { return xTimerGenericCommand(timer, 0, 0, woken); }
base xTimerResetFromISR(void *timer, base *woken) { return xTimerStartFromISR(timer, woken); }
base xTimerStopFromISR(void *timer, base *woken) { return xTimerGenericCommand(timer, STOP, 0, woken); }
