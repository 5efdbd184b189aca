#include "freertos.h"
#define configUSE_PREEMPTION 0

static void high(void *unused) { vTaskDelay(1); HIT(1); }

static void low(void *unused)
{
    PROBE(1);
    taskYIELD();
    assert(!hits[1]); /* want assertion */
    PROBE(1);
    vTaskDelay(1);
    PROBE(1);
}

int main(void)
{
    TASK(low, 1, 0);
    TASK(high, 2, 0);
    vTaskStartScheduler();
}
