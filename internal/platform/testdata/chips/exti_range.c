//! target = "cortex-m4"
//? n
/* Only the inputs that a line is named after raise it. */
#include "part.h"
volatile int n;
void EXTI3_1_IRQHandler(void) { n++; }
int main(void)
{
    NVIC_EnableIRQ(EXTI3_1_IRQn);
    EXTI->IMR = FIXED ? 0x11 : 0x04;
    n--;
    EXTI->IMR = 0x02;
}
