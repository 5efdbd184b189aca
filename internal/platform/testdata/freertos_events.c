#include "freertos.h"
static void *waiter, *group;
static volatile int step;

static void high(void *unused)
{
    uint32_t value;
    assert(ulTaskNotifyTake(1, FOREVER) == 1 && step == 1);
    assert(xTaskNotifyWait(0, ~0, &value, FOREVER) && value == 6 && step == 2);
    assert(xEventGroupWaitBits(group, 3, 1, 1, FOREVER) == 7 && step == 4);
    assert(xEventGroupGetBits(group) == 4);
    vTaskSuspend(0);
    assert(step == 5);
    REACHED(); /* want assertion */
}

static void low(void *unused)
{
    step = 1, xTaskNotifyGive(waiter);
    step = 2, xTaskNotify(waiter, 6, 1);
    step = 3, xEventGroupSetBits(group, 5);
    step = 4, xEventGroupSetBits(group, 2);
    step = 5, vTaskResume(waiter);
}

int main(void)
{
    group = xEventGroupCreate();
    TASK(high, 2, &waiter);
    TASK(low, 1, 0);
    vTaskStartScheduler();
}
