package target

import (
	"regexp"
	"strings"
	"sync"
)

// Routine says what a function of the C library does, beyond what its model does if it has one.
type Routine struct {
	// Reads, Writes and Calls have a bit for each argument that it goes through. Texts has those that it reads if they are strings.
	Reads, Writes, Texts, Calls uint64
	// Keeps is what it updates from call to call without any protection.
	Keeps *Shared
	// Stream says whether it ends in the program's own function for output or input.
	Stream Stream
	// List marks one that formats a va_list.
	List bool
}

// Shared is state inside the library.
type Shared struct {
	Name string
	// Guard names the functions that the library calls before and after each use, if the program has them.
	Guard [2]string
	// Hosted says that it is unprotected even in a library that is made for threads,
	// and Buffered that only newlib's stdio has it.
	Hosted, Buffered bool
}

// Stream is a direction of stdio.
type Stream uint8

const (
	Output Stream = iota + 1
	Input
)

// Retargets lists the functions by which a program may take over a stream. The library calls the first that is defined.
// With avr-libc, it is any function that takes a FILE instead.
func (t *Target) Retargets(s Stream) []string {
	switch small := t.ABI.Pointer.Size < 4; {
	case s == Output && small:
		return []string{"putchar", "fputc", "write", "_write"}
	case s == Output:
		return []string{"_write_r", "_write", "__write", "__io_putchar", "fputc", "_sys_write", "_putchar"}
	case small:
		return []string{"getchar", "_getkey", "fgetc", "read", "_read"}
	default:
		return []string{"_read_r", "_read", "__read", "__io_getchar", "fgetc", "_sys_read"}
	}
}

// dspFunction matches the functions of CMSIS-DSP, which projects link as a binary.
var dspFunction = regexp.MustCompile(`^arm_\w+_(f16|f32|f64|q7|q15|q31|q63)$`)

// LookupRoutine returns the description of a function of the C library, or nil.
func LookupRoutine(name string) *Routine {
	if strings.HasPrefix(name, "nondet_") || strings.HasPrefix(name, "__VERIFIER_nondet_") {
		return &Routine{}
	}
	if dspFunction.MatchString(name) {
		return &Routine{Reads: every, Writes: every}
	}
	return routines()[name]
}

const (
	first uint64 = 1 << iota
	second
	third
	fourth
	fifth
	every = ^uint64(0)
)

var routines = sync.OnceValue(func() map[string]*Routine {
	heap := &Shared{Name: "the heap of malloc", Guard: [2]string{"__malloc_lock", "__malloc_unlock"}}
	eeprom := &Shared{Name: "the EEPROM's registers"}
	buffer := &Shared{Name: "the buffer of stdio", Buffered: true}
	calendar := &Shared{Name: "the result of localtime", Hosted: true}
	position := &Shared{Name: "the position of strtok"}
	all := map[string]*Routine{}
	add := func(r Routine, names string, suffixes ...string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = &r
			for _, suffix := range suffixes {
				all[name+suffix] = &r
			}
		}
	}
	add(Routine{}, `acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim floor
		fma fmax fmin fmod hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround nan nearbyint nextafter pow
		remainder rint round scalbln scalbn sin sinh sqrt square tan tanh tgamma trunc isnan isinf finite signbit __fpclassify __isnan __isinf`, "f", "l")
	add(Routine{}, `div ldiv lldiv __fpclassifyd srandom rand_r isascii isblank iscntrl isgraph ispunct toascii difftime clock htons htonl ntohs ntohl
		__errno __errno_location __getreent __locale_ctype_ptr __ctype_b_loc feof ferror clearerr fileno fclose setbuf setvbuf strerror getpid ffs`)
	add(Routine{Writes: every}, `frexp modf remquo sincos`, "f", "l")
	add(Routine{Writes: every}, `time clock_gettime gettimeofday itoa utoa ltoa ultoa dtostrf dtostre _itoa _uitoa _ltoa _ultoa
		__itoa __uitoa __ltoa __ultoa __itoa_ncheck __utoa_ncheck __ltoa_ncheck __ultoa_ncheck explicit_bzero sigemptyset sigfillset sigaddset sigdelset`)
	add(Routine{Texts: every}, `atoi atol atoll atof strcasecmp strncasecmp strcoll strspn strcspn getenv fopen fdevopen remove rename`, "_P")
	add(Routine{Texts: every}, `strcmp_P strncmp_P strnlen_P printk rt_kprintf`)
	add(Routine{Reads: every}, `bcmp memcmp_P`)
	add(Routine{Texts: first}, `strtol strtoul strtoll strtoull strtod strtof`)
	add(Routine{Texts: first, Writes: second}, `strtold strtoimax strtoumax`)
	add(Routine{Texts: first | second, Writes: every &^ first &^ second}, `sscanf siscanf`, "_P")
	add(Routine{Texts: second, Writes: first}, `strlcpy strlcat strxfrm strncpy_P strcat_P strncat_P strlcpy_P`)
	add(Routine{Reads: every, Writes: every}, `mktime strftime localtime_r gmtime_r strupr strlwr strrev`)
	add(Routine{Reads: first, Writes: first, Calls: fourth}, `qsort`)
	add(Routine{Reads: first | second, Calls: fifth}, `bsearch`)
	add(Routine{Reads: first, Keeps: calendar}, `localtime gmtime asctime ctime`)
	add(Routine{Keeps: position}, `strtok`)
	add(Routine{Keeps: heap}, `malloc calloc realloc aligned_alloc free strdup`)
	add(Routine{Keeps: eeprom}, `eeprom_read eeprom_write eeprom_update`, "_byte", "_word", "_dword", "_float", "_block")
	add(Routine{Texts: every &^ first}, `sprintf snprintf`)
	add(Routine{Texts: every &^ first, Writes: first}, `sprintf_P snprintf_P siprintf sniprintf`)
	add(Routine{List: true}, `vsprintf vsnprintf`)
	add(Routine{List: true, Writes: first}, `vsprintf_P vsnprintf_P vsniprintf`)
	add(Routine{Texts: every, Stream: Output, Keeps: buffer}, `printf fprintf iprintf fiprintf printf_tiny printf_fast printf_small
		puts fputs putchar putc fputc perror fflush`, "_P")
	add(Routine{List: true, Stream: Output, Keeps: buffer}, `vprintf vfprintf viprintf`, "_P")
	add(Routine{Reads: first, Stream: Output, Keeps: buffer}, `fwrite`)
	add(Routine{Stream: Input}, `getchar getc fgetc ungetc`)
	add(Routine{Writes: first, Stream: Input}, `gets fgets fread`)
	add(Routine{Writes: every &^ first, Stream: Input}, `scanf fscanf`, "_P")
	return all
})
