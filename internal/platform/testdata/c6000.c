//! target = "c6000"
#include "probe.h"
extern cregister volatile unsigned int CSR;

interrupt void timer(void) { HIT(1); }

int main(void)
{
    PROBE(1);
    CSR |= 1;
    PROBE(1); /* want assertion */
    unsigned state = _disable_interrupts();
    PROBE(1);
    _restore_interrupts(state);
    PROBE(1); /* want assertion */
    CSR &= ~1;
    PROBE(1);
}
