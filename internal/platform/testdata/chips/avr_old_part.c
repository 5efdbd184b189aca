//! target = "avr"
//! mcu = "atmega8"
//? TIFR
/* One register has the flags of all timers, beyond the reach of sbi. */
#include <avr/interrupt.h>
ISR(TIMER0_OVF_vect) {}
int main(void)
{
    TIMSK = _BV(TOIE0);
    sei();
    for (;;)
        FIXED ? (TIFR = _BV(OCF1A)) : (TIFR |= _BV(OCF1A));
}
