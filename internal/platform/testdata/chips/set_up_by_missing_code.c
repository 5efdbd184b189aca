//! target = "cortex-m4"
//? n
/* A missing function may turn a source on. */
#include "part.h"
volatile int n;
void HAL_TIM_Base_Go(void), blink(void);
void TIM4_IRQHandler(void) { n++; }
int main(void)
{
    NVIC_EnableIRQ(TIM4_IRQn);
    FIXED ? blink() : HAL_TIM_Base_Go();
    n--;
    TIM4->DIER = TIM_DIER_UIE;
}
