//! target = "cortex-m4"
//? n
/* Either of two peripherals can raise the line. A bit that enables no interrupt cannot. */
#include "part.h"
volatile int n;
void UART2_3_IRQHandler(void) { n++; }
int main(void)
{
    NVIC_EnableIRQ(UART2_3_IRQn);
    UART3->CR1 = FIXED ? 1 : 3;
    for (;;) {
        UART2->CR1 = 1;
        n--;
        UART2->CR1 = 3;
    }
}
