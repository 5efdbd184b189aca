//! target = "cortex-m4"
//? n
/* A peripheral whose enable bits are not known is silent until it is written to. */
#include "part.h"
volatile int n;
struct { RADIO_Type *at; } volatile radio;
void RADIO_IRQHandler(void) { n++; }
int main(void)
{
    NVIC_EnableIRQ(RADIO_IRQn);
    radio.at = RADIO;
    if (!FIXED)
        radio.at->START = 1;
    n--;
    radio.at->START = 1;
    for (;;) {}
}
