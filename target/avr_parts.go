package target

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// avrPart has the vectors, from number 1 on, and the registers of a family of parts.
// Addresses are those of the data space.
type avrPart struct {
	vectors   []Vector
	registers []Register
}

func avrPartNamed(mcu string) avrPart {
	var p avrPart
	switch mcu {
	case "atmega48", "atmega48a", "atmega48p", "atmega48pa", "atmega88", "atmega88a", "atmega88p", "atmega88pa",
		"atmega168", "atmega168a", "atmega168p", "atmega168pa", "atmega328", "atmega328p":
		p.mega328()
	case "atmega640", "atmega1280", "atmega2560":
		p.mega2560()
	}
	return p
}

func (p *avrPart) mega328() {
	p.firstVectors(2, "CAPT", "COMPA", "COMPB", "OVF")
	p.usart("USART", 0, 0xC0)
	p.vectors = append(p.vectors, avrADC(), avrEEPROM(), avrComparator(), avrTWI(), avrSPM())
	p.pins("BCD", 0x23)
}

func (p *avrPart) mega2560() {
	events := []string{"CAPT", "COMPA", "COMPB", "COMPC", "OVF"}
	p.firstVectors(8, events...)
	p.usart("USART0", 0, 0xC0)
	p.vectors = append(p.vectors, avrComparator(), avrADC(), avrEEPROM())
	p.timer(3, 0x94, events...)
	p.usart("USART1", 1, 0xC8)
	p.vectors = append(p.vectors, avrTWI(), avrSPM())
	p.timer(4, 0xA4, events...)
	p.timer(5, 0x124, events...)
	p.usart("USART2", 2, 0xD0)
	p.usart("USART3", 3, 0x130)
	p.pins("ABCDEFG", 0x20)
	p.pins("HJKL", 0x100)
}

// firstVectors adds what both families have up to the SPI, and the registers that they share.
func (p *avrPart) firstVectors(external int, timer1 ...string) {
	for n := range external {
		name := fmt.Sprint("INT", n)
		p.vectors = append(p.vectors, avrVector(name, name, 0x3D, n))
	}
	for n := range 3 {
		p.vectors = append(p.vectors, avrVector(fmt.Sprint("PCINT", n), fmt.Sprint("PCIE", n), 0x68, n))
	}
	p.vectors = append(p.vectors, avrVector("WDT", "WDIE", 0x60, 6))
	p.timer(2, 0xB2, "COMPA", "COMPB", "OVF")
	p.timer(1, 0x84, timer1...)
	p.timer(0, 0x46, "COMPA", "COMPB", "OVF")
	p.vectors = append(p.vectors, avrVector("SPI_STC", "SPIE", 0x4C, 7))
	p.registers = append(p.registers,
		control("EIMSK", 0x3D, 0), port("EIFR", 0x3C, 1), control("PCICR", 0x68, 0), port("PCIFR", 0x3B, 1),
		control("WDTCSR", 0x60, 0x90), status("MCUSR", 0x54, 1, 0x1F), status("ASSR", 0xB6, 1, 0x1F),
		control("SPCR", 0x4C, 0), status("SPSR", 0x4D, 1, 0xC0), port("SPDR", 0x4E, 1),
		control("ADCSRA", 0x7A, 0x50), status("ADC", 0x78, 2, 0xFF), control("ACSR", 0x50, 0x30),
		control("EECR", 0x3F, 0x07), status("EEDR", 0x40, 1, 0xFF), control("SPMCSR", 0x57, 0x7F),
		control("TWCR", 0xBC, 0x98), status("TWSR", 0xB9, 1, 0xF8), port("TWDR", 0xBB, 1),
	)
}

// timer adds timer n. One with a capture event has 16 bits, and a capture register after its counter.
func (p *avrPart) timer(n int, counter uint64, events ...string) {
	mask := uint64(0x6E + n)
	order := []string{"OVF", "COMPA", "COMPB", "COMPC", "", "CAPT"}
	enables := []string{"TOIE%d", "OCIE%dA", "OCIE%dB", "OCIE%dC", "", "ICIE%d"}
	for _, event := range events {
		i := slices.Index(order, event)
		p.vectors = append(p.vectors, avrVector(fmt.Sprintf("TIMER%d_%s", n, event), fmt.Sprintf(enables[i], n), mask, i))
	}
	size := 1
	if slices.Contains(events, "CAPT") {
		size = 2
		p.registers = append(p.registers, status(fmt.Sprint("ICR", n), counter+2, 2, 0xFF))
	}
	p.registers = append(p.registers, status(fmt.Sprint("TCNT", n), counter, size, 0xFF),
		control(fmt.Sprint("TIMSK", n), mask, 0), port(fmt.Sprint("TIFR", n), uint64(0x35+n), 1))
}

func (p *avrPart) usart(name string, n int, base uint64) {
	p.vectors = append(p.vectors,
		avrVector(name+"_RX", fmt.Sprint("RXCIE", n), base+1, 7),
		avrVector(name+"_UDRE", fmt.Sprint("UDRIE", n), base+1, 5),
		avrVector(name+"_TX", fmt.Sprint("TXCIE", n), base+1, 6))
	p.registers = append(p.registers,
		status(fmt.Sprintf("UCSR%dA", n), base, 1, 0xFC), control(fmt.Sprintf("UCSR%dB", n), base+1, 0x02),
		port(fmt.Sprint("UDR", n), base+6, 1))
}

// pins adds the input, direction and output registers of consecutive ports.
func (p *avrPart) pins(letters string, address uint64) {
	for _, letter := range letters {
		p.registers = append(p.registers, port("PIN"+string(letter), address, 1),
			status("DDR"+string(letter), address+1, 1, 0), status("PORT"+string(letter), address+2, 1, 0))
		address += 3
	}
}

func avrADC() Vector        { return avrVector("ADC", "ADIE", 0x7A, 3) }
func avrEEPROM() Vector     { return avrVector("EE_READY", "EERIE", 0x3F, 3) }
func avrComparator() Vector { return avrVector("ANALOG_COMP", "ACIE", 0x50, 3) }
func avrTWI() Vector        { return avrVector("TWI", "TWIE", 0xBC, 0) }
func avrSPM() Vector        { return avrVector("SPM_READY", "SPMIE", 0x57, 7) }

func avrVector(name, enable string, address uint64, n int) Vector {
	return Vector{Name: name + "_vect", Enable: []ir.Bits{bit(enable, address, n)}}
}
