//! target = "cortex-m4"
//? n
/* One register sets the enable bits and another clears them. */
#include "part.h"
volatile int n;
void SERCOM_IRQHandler(void) { n++; }
int main(void)
{
    NVIC_EnableIRQ(SERCOM_IRQn);
    SERCOM->INTENSET = 1;
    SERCOM->INTENSET = 4;
    SERCOM->INTENCLR = FIXED ? 5 : 4;
    n--;
}
