//! target = "avr"
//! mcu = "attiny10"
//? PORTB
/* The registers of the reduced core start at address 0, with PINB, whose ones toggle PORTB. */
#include <avr/interrupt.h>
ISR(INT0_vect) { PINB = 2; }
int main(void)
{
    EIMSK = 1;
    sei();
    while (!(PINB & 4))
        if (FIXED) PINB = 1; else PORTB ^= 1;
}
