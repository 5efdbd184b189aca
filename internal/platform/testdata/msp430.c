//! target = "msp430"
#include "probe.h"

#pragma vector = 9
__interrupt void timer(void) { HIT(1); __bic_SR_register_on_exit(0x10); }
__attribute__((interrupt(3))) void port(void) { PROBE(1); }

int main(void)
{
    PROBE(1);
    if (!hits[1])
        __bis_SR_register(0x18);
    unsigned state = __get_interrupt_state();
    __asm__ volatile("dint { nop");
    PROBE(1);
    __set_interrupt_state(state);
    PROBE(1); /* want assertion */
}
