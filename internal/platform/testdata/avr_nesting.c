//! target = "avr"
//! mcu = "atmega2560"
#include <avr/interrupt.h>
#include "probe.h"

ISR(TIMER5_COMPC_vect) { HIT(1); }
ISR(USART3_RX_vect, ISR_ALIASOF(TIMER5_COMPC_vect));
ISR(INT7_vect, ISR_NOBLOCK) { PROBE(1); /* want assertion */ }
EMPTY_INTERRUPT(INT6_vect);

ISR(ADC_vect)
{
    PROBE(1);
    sei();
    PROBE(1); /* want assertion */
}

int main(void)
{
    UCSR3B = _BV(RXCIE3);
    EIMSK = _BV(INT7) | _BV(INT6);
    ADCSRA = _BV(ADIE);
    sei();
}
