//! isr = ["signal"]
#include "probe.h"
#define configTIMER_TASK_PRIORITY 1
void *xSemaphoreCreateBinary(), *xEventGroupCreate();
static void *go, *group;

void signal(void)
{
    long woken = 0;
    if (!hits[0] || hits[1])
        return;
    HIT(1);
    xEventGroupSetBitsFromISR(group, 1, &woken);
    xSemaphoreGiveFromISR(go, &woken);
    if (hits[0] == 2)
        portYIELD_FROM_ISR(woken);
}

static void high(void *unused)
{
    xSemaphoreTake(go, -1);
    HIT(2);
    assert(xEventGroupGetBits(group)); /* want assertion */
}

static void low(void *unused)
{
    hits[0] = 1;
    assert(!hits[1] || hits[2]); /* want assertion, since the handler does not yield */
    hits[0] = 0;
    if (hits[1])
        return;
    hits[0] = 2;
    assert(!hits[1] || hits[2]);
}

int main(void)
{
    go = xSemaphoreCreateBinary();
    group = xEventGroupCreate();
    xTaskCreate(high, "", 0, 0, 3, 0);
    xTaskCreate(low, "", 0, 0, 2, 0);
    vTaskStartScheduler();
}
