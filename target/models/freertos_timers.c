/* FreeRTOS software timers and pended calls. */
#include <irqcheck_freertos.h>

#define STOPS(command) ((command) == 3 | (command) == 5 | (command) == 8)
#define FIRST_FROM_ISR 6

void *xTimerCreate(char *name, ticks period, base reloads, void *id, void *callback)
{
    __irq_atomic_begin();
    creating();
    struct job *timer = new_callback(run_timer, callback, 0, 0, reloads != 0);
    timer->task.arguments[0] = timer;
    timer->data = id;
    __irq_atomic_end();
    return timer;
}

void *xTimerCreateStatic(char *name, ticks period, base reloads, void *id, void *callback)
{
    return xTimerCreate(name, period, reloads, id, callback);
}

base xTimerGenericCommand(void *timer, base command, ticks value, base *woken)
{
    command < FIRST_FROM_ISR ? from_task() : from_isr(woken);
    STOPS(command) ? (void)stop_timer(timer) : start_timer(timer);
    return 1;
}

base xTimerGenericCommandFromTask(void *timer, base command) { return xTimerGenericCommand(timer, command, 0, 0); }
base xTimerGenericCommandFromISR(void *timer, base command, ticks value, base *woken) { return xTimerGenericCommand(timer, command, 0, woken); }
base xTimerIsTimerActive(void *timer) { from_task(); return is_running(timer); }
void *pvTimerGetTimerID(struct job *timer) { from_task(); return timer->data; }
void vTimerSetTimerID(struct job *timer, void *id) { from_task(); timer->data = id; }
void vTimerSetReloadMode(struct job *timer, base reloads) { from_task(); timer->repeats = reloads != 0; }
base xTimerPendFunctionCall(void *code, void *first, u32 second) { from_task(); return pend(code, first, (void *)second); }
base xTimerPendFunctionCallFromISR(void *code, void *first, u32 second, base *woken) { from_isr(woken); return pend(code, first, (void *)second); }

/* The kernel's macros, for programs that declare them as functions. */
base xTimerStart(void *timer) { return xTimerGenericCommand(timer, 1, 0, 0); }
base xTimerReset(void *timer) { return xTimerStart(timer); }
base xTimerChangePeriod(void *timer) { return xTimerStart(timer); }
base xTimerStop(void *timer) { return xTimerGenericCommand(timer, 3, 0, 0); }
base xTimerDelete(void *timer) { return xTimerStop(timer); }
base xTimerStartFromISR(void *timer, base *woken) { return xTimerGenericCommand(timer, 6, 0, woken); }
base xTimerResetFromISR(void *timer, base *woken) { return xTimerStartFromISR(timer, woken); }
base xTimerChangePeriodFromISR(void *timer, ticks period, base *woken) { return xTimerStartFromISR(timer, woken); }
base xTimerStopFromISR(void *timer, base *woken) { return xTimerGenericCommand(timer, 8, 0, woken); }
