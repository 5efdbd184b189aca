//! target = "cortex-m3"
#include "probe.h"
#define configMAX_SYSCALL_INTERRUPT_PRIORITY 0x50
enum { UART_IRQn = 3 };
void *xSemaphoreCreateBinary();
static void *signal;

void UART_IRQHandler(void)
{
    HIT(1);
    if (hits[0])
        xSemaphoreGive(signal); /* want assertion */
}

static void task(void *unused)
{
    taskENTER_CRITICAL();
    xSemaphoreGive(signal);
    PROBE(1);
    taskEXIT_CRITICAL();
    taskDISABLE_INTERRUPTS();
    PROBE(1);
    xSemaphoreGive(signal);
    PROBE(1); /* want assertion */
    HIT(0);
}

int main(void)
{
    NVIC_SetPriority(UART_IRQn, 6);
    NVIC_EnableIRQ(UART_IRQn);
    PROBE(1); /* want assertion */
    signal = xSemaphoreCreateBinary();
    PROBE(1);
    xTaskCreate(task, "", 0, 0, 1, 0);
    vTaskStartScheduler();
}
