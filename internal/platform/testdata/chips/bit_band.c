//! target = "cortex-m4"
//? CR1|0x40000800
/* A store to an alias changes one bit of the register, at once. */
#include "part.h"
#define ALIAS(n) (*(volatile unsigned *)(0x42000000 + 0x800 * 32 + n * 4))
void RADIO_IRQHandler(void) { ALIAS(0) = 1; }
int main(void)
{
    NVIC_EnableIRQ(RADIO_IRQn);
    TIM4->CR1 = 0;
    for (;;) {
        if (FIXED)
            ALIAS(3) = !ALIAS(3);
        else
            TIM4->CR1 ^= 8;
    }
}
