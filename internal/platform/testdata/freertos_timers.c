#include "freertos.h"
#define configTIMER_TASK_PRIORITY 2
static void *timer;

static void expired(void *unused) { HIT(1); }
void vApplicationTickHook(void) { HIT(2); }

static void task(void *unused)
{
    PROBE(1);
    xTimerStart(timer, 0);
    PROBE(1); /* want assertion */
    xTimerStop(timer, 0);
    PROBE(1);
    PROBE(2); /* want assertion */
    taskENTER_CRITICAL();
    PROBE(2);
}

int main(void)
{
    timer = xTimerCreate("", 10, 0, 0, expired);
    TASK(task, 1, 0);
    PROBE(2);
    vTaskStartScheduler();
}
