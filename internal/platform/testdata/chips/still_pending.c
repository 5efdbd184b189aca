//! target = "cortex-m4"
//? n
/* A request that was raised while the mask was closed outlives its source. */
#include "part.h"
volatile int n;
void TIM4_IRQHandler(void) { n++; }
int main(void)
{
    NVIC_EnableIRQ(TIM4_IRQn);
    __disable_irq();
    TIM4->DIER = TIM_DIER_UIE;
    TIM4->DIER = TIM_DIER_UDE;
    if (FIXED)
        NVIC_ClearPendingIRQ(TIM4_IRQn);
    __enable_irq();
    n--;
}
