//! target = "cortex-m3"
#include "freertos.h"

static void *queue;
void TIM_IRQHandler(void) { xQueueGiveFromISR(queue, 0); }
void USB_IRQHandler(void) { xQueueGiveFromISR(queue, 0); /* want assertion */ }
static void task(void *unused) { xTaskGetTickCountFromISR(); }

int main(void)
{
    queue = xSemaphoreCreateCounting(2, 0);
    NVIC_SetPriority(TIM_IRQn, 5);
    NVIC_SetPriority(USB_IRQn, 4);
    NVIC_EnableIRQ(TIM_IRQn);
    NVIC_EnableIRQ(USB_IRQn);
    TASK(task, 1, 0);
    vTaskStartScheduler();
}
