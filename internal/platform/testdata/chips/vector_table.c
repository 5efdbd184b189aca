//! target = "cortex-m4"
//? n
/* The table that VTOR points to can be read, wherever it is. */
#include "part.h"
volatile int n;
void RADIO_IRQHandler(void) { n++; }
int main(void)
{
    unsigned *table = (unsigned *)*(volatile unsigned *)0xE000ED08;
    if (table[0] && !FIXED)
        NVIC_EnableIRQ(RADIO_IRQn);
    n--;
    NVIC_EnableIRQ(RADIO_IRQn);
}
