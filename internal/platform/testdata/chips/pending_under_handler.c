//! target = "cortex-m4"
//? n
/* A handler of the same priority keeps a request waiting, as a mask does. */
#include "part.h"
volatile int n, off;
void TIM4_IRQHandler(void) { n++; }
static void stop(void) { TIM4->DIER = 0; off = 1; }
void RADIO_IRQHandler(void) { if (!FIXED) stop(); }
int main(void)
{
    TIM4->DIER = TIM_DIER_UIE;
    NVIC_EnableIRQ(TIM4_IRQn);
    NVIC_EnableIRQ(RADIO_IRQn);
    if (FIXED)
        stop();
    if (off)
        n--;
}
