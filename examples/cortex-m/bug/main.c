/* Two handlers post events in one word, and one of them can preempt the other. */
#include <stdint.h>

/* From the device's CMSIS header. */
#define __NVIC_PRIO_BITS 4
typedef enum { TIM2_IRQn = 28, USART1_IRQn = 37 } IRQn_Type;
void NVIC_SetPriority(IRQn_Type irq, uint32_t priority);
void NVIC_EnableIRQ(IRQn_Type irq);
void __disable_irq(void);
void __enable_irq(void);

enum { TICK = 1, RECEIVED = 2 };
static volatile uint32_t events;
void dispatch(uint32_t events);

void TIM2_IRQHandler(void)
{
    events |= TICK;
}

void USART1_IRQHandler(void)
{
    events |= RECEIVED;
}

int main(void)
{
    NVIC_SetPriority(TIM2_IRQn, 3);
    NVIC_SetPriority(USART1_IRQn, 1);
    NVIC_EnableIRQ(TIM2_IRQn);
    NVIC_EnableIRQ(USART1_IRQn);
    for (;;) {
        __disable_irq();
        uint32_t taken = events;
        events = 0;
        __enable_irq();
        dispatch(taken);
    }
}
