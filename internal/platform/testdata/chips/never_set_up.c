//! target = "cortex-m4"
//? n
/* A gate that nothing is seen to open is no gate. */
#include "part.h"
volatile int n;
void TIM4_IRQHandler(void) { n++; }
int main(void)
{
    NVIC_EnableIRQ(TIM4_IRQn);
    TIM4->CR1 = 1;
    n--;
    if (FIXED)
        TIM4->DIER = TIM_DIER_UIE;
}
