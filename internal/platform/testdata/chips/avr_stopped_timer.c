//! target = "avr"
//! mcu = "attiny85"
//? n
/* A timer without a clock raises nothing new, but its flag may be set already. */
#include <avr/interrupt.h>
volatile unsigned char n;
ISR(TIMER0_OVF_vect) { n++; }
int main(void)
{
    TIMSK = _BV(TOIE0);
    TCCR0B = _BV(CS01);
    TCCR0B = 0;
    if (FIXED)
        TIFR = _BV(TOV0);
    sei();
    n--;
}
