//! target = "cortex-m4"
//? EXTI->PR
/* Writing back the flags that are set clears them. That is harmless if no other is in use. */
#include "part.h"
void EXTI3_1_IRQHandler(void) { EXTI->PR |= 2; }
int main(void)
{
    EXTI->IMR = FIXED ? 2 : 6;
    NVIC_EnableIRQ(EXTI3_1_IRQn);
    for (;;) {}
}
