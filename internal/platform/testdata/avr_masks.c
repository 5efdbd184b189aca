//! target = "avr"
//! mcu = "atmega328p"
#include <avr/interrupt.h>
#include <avr/pgmspace.h>
#include <avr/eeprom.h>
#include <avr/wdt.h>
#include <util/atomic.h>
#include <util/delay.h>
#include "probe.h"

static const uint16_t table[] PROGMEM = {1, 0x1234};

ISR(TIMER0_OVF_vect) { HIT(1); }
ISR(INT0_vect) { PROBE(1); }

int main(void)
{
    assert(pgm_read_word(&table[1]) == 0x1234 && pgm_read_byte(table) == 1);
    eeprom_write_byte((uint8_t *)0x5F, 0x80);
    wdt_enable(WDTO_1S);
    wdt_reset();
    _delay_ms(1);
    TIMSK0 = _BV(TOIE0);
    PROBE(1);
    EIMSK |= _BV(INT0);
    sei();
    PROBE(1); /* want assertion */
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {}
        PROBE(1);
    }
    PROBE(1); /* want assertion */
    TIMSK0 = _BV(OCIE0A);
    PROBE(1);
}
