//! target = "avr"
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include "probe.h"

ISR(INT0_vect) { HIT(1); }

int main(void)
{
    EIMSK = _BV(INT0);
    sei();
    cli();
    assert(!hits[1]);
    if (!hits[1]) {
        sei();
        sleep_cpu();
    }
    cli();
    if (!hits[1]) {
        sei();
        sleep_mode(); /* want lost-wakeup */
    }
    cli();
    hits[1] = 0;
    sei();
    __asm__ volatile("nop");
    cli();
    assert(!hits[1]); /* want assertion */
}
