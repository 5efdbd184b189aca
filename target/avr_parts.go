package target

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/irqcheck/irqcheck/ir"
)

// The classic parts differ in where a register lies, which avr-libc's header says. What a name means is the
// same on all of them, and stands here.

// avrSource says what enables the vectors of some name. Each list has the spellings of one thing, and the
// first that the header defines counts. $1 and $2 stand for the groups of the pattern.
type avrSource struct{ vector, bits, registers string }

var avrSources = []avrSource{
	{`(?:EXT_)?INT(\d)`, "INT$1", "EIMSK GICR GIMSK"},
	{`PCINT(\d?)`, "PCIE$1 PCIE", "PCICR EIMSK GICR GIMSK"},
	{`TIM(?:ER)?(\d)_OVF\d?`, "TOIE$1", "TIMSK$1"},
	{`TIM(?:ER)?(\d)_CO?MP_?([A-D])`, "OCIE$1$2", "TIMSK$1"},
	{`TIM(?:ER)?(\d)_COMP1?`, "OCIE$1 OCIE${1}A", "TIMSK$1"},
	{`TIM(?:ER)?(\d)_(?:CAPT1?|IC)`, "ICIE$1 TICIE$1", "TIMSK$1"},
	{`US?ART(\d?)_([RT]X)C?`, "${2}CIE$1 ${2}CIE ${2}CIE0", "UCSR${1}B UCSR0B UCSRB UCR"},
	{`US?ART(\d?)_U?DRE`, "UDRIE$1 UDRIE UDRIE0", "UCSR${1}B UCSR0B UCSRB UCR"},
	{`ADC`, "ADIE", "ADCSRA ADCSR"},
	{`ANA(?:LOG)?_COMP`, "ACIE", "ACSR ACSRA"},
	{`EE(?:PROM)?_?R(?:EA)?DY`, "EERIE", "EECR"},
	{`SPI(?:_?STC)?`, "SPIE SPIE0", "SPCR SPCR0"},
	{`SPM(?:_?R(?:EA)?DY)?`, "SPMIE", "SPMCSR SPMCR"},
	{`TWI`, "TWIE", "TWCR"},
	{`USI_ST(?:ART|RT?)`, "USISIE", "USICR"},
	{`USI_OV(?:F|ERFLOW)`, "USIOIE", "USICR"},
	{`WDT(?:_OVERFLOW)?|WATCHDOG`, "WDIE WDTIE", "WDTCSR WDTCR"},
	{`LCD`, "LCDIE", "LCDCRA"},
}

// avrKind says how the registers of some name behave.
type avrKind struct {
	name     string
	describe func(name string, address uint64, size int) Register
}

func avrControl(driven uint8) func(string, uint64, int) Register {
	return func(name string, address uint64, _ int) Register { return control(name, address, driven) }
}

func avrStatus(driven uint8) func(string, uint64, int) Register {
	return func(name string, address uint64, size int) Register { return status(name, address, size, driven) }
}

var avrKinds = []avrKind{
	{`PIN[A-L]|UDR\d?|SPDR0?|TWDR|USI[DB]R|E?TIFR\d?|EIFR|GIFR|PCIFR`, port},
	{`(PORT|DDR)[A-L]|OCR\d[A-D]?`, avrStatus(0)},
	{`(TCNT|ICR)\d|ADC|EEDR|USISR`, avrStatus(0xFF)},
	{`E?TIMSK\d?|EIMSK|GIMSK|GICR|PCICR|SPCR0?`, avrControl(0)},
	{`UCSR\d?A|USR`, avrStatus(0xFC)}, {`UCSR\d?B|UCR`, avrControl(0x02)},
	{`WDTCS?R`, avrControl(0x90)}, {`MCUC?SR|ASSR`, avrStatus(0x1F)}, {`SPSR0?`, avrStatus(0xC0)},
	{`ADCSRA?`, avrControl(0x50)}, {`ACSRA?`, avrControl(0x30)}, {`EECR`, avrControl(0x07)},
	{`SPMCS?R`, avrControl(0x7F)}, {`TWCR`, avrControl(0x9C)}, {`TWSR`, avrStatus(0xF8)},
	{`USICR`, avrControl(0x03)}, {`LCDCRA`, avrControl(0x10)},
}

// avrFlagsOf turns the name of a register of enable bits into that of its flags.
var avrFlagsOf = strings.NewReplacer("TIMSK", "TIFR", "EIMSK", "EIFR", "GIMSK", "GIFR", "GICR", "GIFR", "PCICR", "PCIFR")

// whole compiles a pattern that must match all of a name. Programs for other chips never pay for it.
func whole(pattern string) *regexp.Regexp {
	if known, ok := patterns.Load(pattern); ok {
		return known.(*regexp.Regexp)
	}
	compiled := regexp.MustCompile(`^(?:` + pattern + `)$`)
	patterns.Store(pattern, compiled)
	return compiled
}

var patterns sync.Map

// avrRegister returns the first of some registers that the header defines.
func avrRegister(names Header, spellings string) (name string, address uint64, size int) {
	for name := range strings.FieldsSeq(spellings) {
		if pointee, address, _ := names.Cast(name); pointee == "uint8_t" {
			return name, address, 1
		} else if pointee == "uint16_t" {
			return name, address, 2
		}
	}
	return "", 0, 0
}

// avrPart is the name of a part.
type avrPart string

// header returns avr-libc's description of the part, or else the built-in one, which may be empty.
func (p avrPart) header(names Constants) Header {
	if h := names.Header(); h != nil {
		return h
	}
	return p.builtIn()
}

func (p avrPart) vector(line int, program Constants) Vector {
	v, names := Vector{Line: line, HasLine: true}, p.header(program)
	for _, macro := range names.Macros() {
		stem, isVector := strings.CutSuffix(macro, "_vect_num")
		if !isVector {
			continue
		}
		if _, n, ok := names.Cast(macro); ok && n == uint64(line) {
			if len(stem+"_vect") > len(v.Name) {
				v.Name = stem + "_vect"
			}
			if v.Enable == nil {
				v.findAVREnable(strings.ToUpper(stem), names)
			}
		}
	}
	return v
}

func (v *Vector) findAVREnable(stem string, names Header) {
	i := slices.IndexFunc(avrSources, func(s avrSource) bool { return whole(s.vector).MatchString(stem) })
	if i < 0 {
		return
	}
	source := avrSources[i]
	spell := func(template string) string { return whole(source.vector).ReplaceAllString(stem, template) }
	registers, isTimer := spell(source.registers), strings.HasPrefix(stem, "TIM")
	// Older parts have one register for all timers, and a second for what did not fit.
	if isTimer && (spell("$1") == "3" || strings.HasSuffix(stem, "COMPC")) {
		registers += " ETIMSK"
	} else if isTimer {
		registers += " TIMSK"
	}
	register, address, size := avrRegister(names, registers)
	for name := range strings.FieldsSeq(spell(source.bits)) {
		if _, n, ok := names.Cast(name); ok && size == 1 && n < 8 && v.Enable == nil {
			v.Enable, v.From = []ir.Bits{bit(name, address, int(n))}, names.Name()
		}
	}
	if v.Enable == nil {
		return
	}
	// Each flag has the position of its enable bit.
	flags := avrFlagsOf.Replace(register)
	if _, address, size := avrRegister(names, flags); size == 1 && flags != register {
		v.Triggers = []Trigger{onBit(address, bits.TrailingZeros8(v.Enable[0].Mask), false)}
	}
	if strings.HasPrefix(stem, "PCINT") {
		if name, address, size := avrRegister(names, spell("PCMSK$1 PCMSK")); size == 1 {
			v.Sources = []ir.Bits{{Name: name, Address: address, Mask: 0xFF}}
		}
	} else if isTimer && !strings.Contains(v.Enable[0].Name, "ICIE") {
		v.findAVRClock(spell("$1"), names)
	}
	v.Inferred, v.Kinds = v.Sources != nil, []string{stem[:3]}
}

// findAVRClock makes the bits that select a timer's clock the source of its vector.
func (v *Vector) findAVRClock(timer string, names Header) {
	name, address, size := avrRegister(names, strings.ReplaceAll("TCCR#B TCCR# TCCR#A", "#", timer))
	clock := ir.Bits{Name: "the clock bits of " + name, Address: address}
	for _, digit := range "0123" {
		if _, n, ok := names.Cast("CS" + timer + string(digit)); ok {
			clock.Mask |= 1 << n
		}
	}
	if size == 1 && clock.Mask != 0 {
		v.Sources = []ir.Bits{clock}
	}
}

// fitAVR describes the registers that the header names.
func fitAVR(t *Target, program Constants) {
	in, names := &t.Interrupts, avrPart(t.MCU).header(program)
	macros := names.Macros()
	if len(macros) == 0 {
		t.Remarks = append(t.Remarks, "avr-libc has no header for "+t.MCU+" here, so only the I flag masks its handlers")
	}
	var described []Register
	for _, macro := range macros {
		if len(macro) > len("SPMCSR0") || macro[0] == '_' {
			continue
		}
		i := slices.IndexFunc(avrKinds, func(k avrKind) bool { return whole(k.name).MatchString(macro) })
		if i < 0 {
			continue
		}
		_, address, size := avrRegister(names, macro)
		if size == 0 {
			continue
		}
		described = append(described, avrKinds[i].describe(macro, address, size))
		switch letter, isPin := strings.CutPrefix(macro, "PIN"); {
		case isPin:
			if name, port, size := avrRegister(names, "PORT"+letter); size == 1 {
				in.Quirks = append(in.Quirks, Quirk{Kind: Toggles, Address: address, Other: port, Name: name})
			}
		case size == 2 && macro != "ADC":
			timer := strings.Trim(macro, "ABCDINORT")
			in.Quirks = append(in.Quirks, Quirk{Kind: Latched, Address: address, Name: "TEMP" + timer, Bypassed: macro[0] == 'O'})
		case avrFlagsOf.Replace(macro) != macro:
			if name, flags, size := avrRegister(names, avrFlagsOf.Replace(macro)); size == 1 {
				in.Flags = append(in.Flags, Flags{Name: name, Address: flags, Size: 1, OneClears: 0xFF, Enable: address})
			}
		}
	}
	in.Registers = append(described, in.Registers...)
}
