/* An 8-bit core reads a 16-bit tick counter one byte at a time. */
#include "../atmega328p.h"

static volatile uint16_t ticks;

ISR(TIMER0_OVF_vect)
{
    ticks++;
}

static uint16_t now(void)
{
    return ticks;
}

int main(void)
{
    TIMSK0 = 1 << TOIE0;
    sei();
    for (;;)
        PORTB = now() >= 500;
}
