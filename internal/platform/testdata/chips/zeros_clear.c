//! target = "cortex-m4"
//? TIM4->SR
/* A flag that rises between the read and the write is written as zero. */
#include "part.h"
volatile int updates, captures;
#define CLEAR(flag) (FIXED ? (TIM4->SR = ~flag) : (TIM4->SR &= ~flag))
void TIM4_IRQHandler(void)
{
    if (TIM4->SR & 1) { CLEAR(1); updates++; }
    if (TIM4->SR & 2) { TIM4->SR = ~2; captures++; }
}
int main(void)
{
    TIM4->DIER = TIM_DIER_UIE | TIM_DIER_CC1IE;
    NVIC_EnableIRQ(TIM4_IRQn);
    for (;;) {}
}
