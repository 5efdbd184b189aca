//! target = "avr"
//! mcu = "atmega32u4"
//? TEMP3
/* Each timer has its own latch for the high bytes. */
#include <avr/interrupt.h>
volatile unsigned char seen;
ISR(INT0_vect) { seen = FIXED ? TCNT1 : ICR3; }
int main(void)
{
    EIMSK = 1;
    sei();
    OCR3AH = 2;
    OCR3AL = 1;
}
