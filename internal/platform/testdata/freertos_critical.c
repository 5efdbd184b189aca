//! target = "cortex-m3"
#include "freertos.h"

void TIM_IRQHandler(void) { HIT(1); }
void USB_IRQHandler(void) { HIT(2); }
static void high(void *unused) { PROBE(0); vTaskDelay(1); HIT(3); vTaskDelete(0); REACHED(); }

static void low(void *unused)
{
    HIT(0);
    taskENTER_CRITICAL();
    taskENTER_CRITICAL();
    taskEXIT_CRITICAL();
    PROBE(1);
    PROBE(2); /* want assertion */
    PROBE(3);
    taskEXIT_CRITICAL();
    vTaskSuspendAll();
    PROBE(1); /* want assertion */
    PROBE(3);
    xTaskResumeAll();
    PROBE(3); /* want assertion */
    xQueueSelectFromSet(0); /* want unsupported */
}

int main(void)
{
    NVIC_SetPriority(TIM_IRQn, 5);
    NVIC_SetPriority(USB_IRQn, 4);
    TASK(low, 1, 0);
    TASK(high, 2, 0);
    PROBE(0);
    NVIC_EnableIRQ(TIM_IRQn);
    NVIC_EnableIRQ(USB_IRQn);
    vTaskStartScheduler();
    REACHED();
}
