package target

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// avrTable stands in for avr-libc's header where that is not installed. It knows the commonest parts.
type avrTable map[string]struct {
	pointee string
	value   uint64
}

func (avrTable) Name() string       { return "" }
func (t avrTable) Macros() []string { return slices.Sorted(maps.Keys(t)) }

func (t avrTable) Cast(name string) (string, uint64, bool) {
	m, ok := t[name]
	return m.pointee, m.value, ok
}

// define gives names the values from first on. A dash skips one.
func (t avrTable) define(pointee string, first uint64, names string) {
	for i, name := range strings.Fields(names) {
		m := t[name]
		m.pointee, m.value = pointee, first+uint64(i)
		t[name] = m
	}
}

func (p avrPart) builtIn() avrTable {
	const (
		byteWide = "uint8_t"
		common   = " PCINT0 PCINT1 PCINT2 WDT TIMER2_COMPA TIMER2_COMPB TIMER2_OVF "
		timer0   = " TIMER0_COMPA TIMER0_COMPB TIMER0_OVF SPI_STC "
		timer    = " TIMER#_CAPT TIMER#_COMPA TIMER#_COMPB TIMER#_COMPC TIMER#_OVF "
		usart    = " USART#_RX USART#_UDRE USART#_TX "
	)
	t, at := avrTable{}, func(names string, n int) string { return strings.ReplaceAll(names, "#", fmt.Sprint(n)) }
	timers, usarts := []uint64{0x44, 0x80, 0xB0, 0x90, 0xA0, 0x120}, []uint64{0xC0, 0xC8, 0xD0, 0x130}
	var vectors string
	switch {
	case whole(`atmega(48|88|168|328)p?a?`).MatchString(string(p)):
		vectors = "INT0 INT1" + common + "TIMER1_CAPT TIMER1_COMPA TIMER1_COMPB TIMER1_OVF" + timer0 +
			"USART_RX USART_UDRE USART_TX ADC EE_READY ANALOG_COMP TWI SPM_READY"
		timers, usarts = timers[:3], usarts[:1]
	case whole(`atmega(640|1280|2560)`).MatchString(string(p)):
		vectors = "INT0 INT1 INT2 INT3 INT4 INT5 INT6 INT7" + common + at(timer, 1) + timer0 + at(usart, 0) + "ANALOG_COMP ADC EE_READY" +
			at(timer, 3) + at(usart, 1) + "TWI SPM_READY" + at(timer, 4) + at(timer, 5) + at(usart, 2) + at(usart, 3)
		t.define(byteWide, 0x20, "PINA DDRA PORTA - - - - - - - - - PINE DDRE PORTE PINF DDRF PORTF PING DDRG PORTG")
		t.define(byteWide, 0x100, "PINH DDRH PORTH PINJ DDRJ PORTJ PINK DDRK PORTK PINL DDRL PORTL")
	default:
		return t
	}
	t.define("", 1, strings.Join(strings.Fields(vectors), "_vect_num ")+"_vect_num")
	for first, names := range map[uint64]string{
		0x23: "PINB DDRB PORTB PINC DDRC PORTC PIND DDRD PORTD", 0x3B: "PCIFR EIFR EIMSK - EECR EEDR",
		0x4C: "SPCR SPSR SPDR - ACSR - - - MCUSR - - SPMCSR", 0x60: "WDTCSR", 0x68: "PCICR - - PCMSK0 PCMSK1 PCMSK2",
		0x7A: "ADCSRA", 0xB6: "ASSR - - TWSR - TWDR TWCR",
	} {
		t.define(byteWide, first, names)
	}
	t.define("uint16_t", 0x78, "ADC")
	for _, bits := range []string{"INT0 INT1 INT2 INT3 INT4 INT5 INT6 INT7", "PCIE0 PCIE1 PCIE2", "TWIE - - ADIE - - WDIE SPIE", "- - - EERIE - - - SPMIE", "- - - ACIE"} {
		t.define("", 0, bits)
	}
	for n, base := range timers {
		t.define(byteWide, 0x35+uint64(n), at("TIFR#", n))
		t.define(byteWide, 0x6E+uint64(n), at("TIMSK#", n))
		t.define("", 0, at("TOIE# OCIE#A OCIE#B OCIE#C - ICIE#", n))
		t.define("", 0, at("CS#0 CS#1 CS#2", n))
		t.define(byteWide, base, at("TCCR#A TCCR#B TCNT# OCR#A OCR#B", n))
		if n != 0 && n != 2 {
			t.define("uint16_t", base+4, at("TCNT# - ICR# - OCR#A - OCR#B - OCR#C", n))
		}
	}
	for n, base := range usarts {
		t.define(byteWide, base, at("UCSR#A UCSR#B - - - - UDR#", n))
		t.define("", 5, at("UDRIE# TXCIE# RXCIE#", n))
	}
	delete(t, "-")
	return t
}
