package target

// ABI says how the compiler lays out C types. A char is one byte of eight bits.
type ABI struct {
	Bool, Short, Int, Long, LongLong Scalar
	// LongDouble is at most eight bytes here, since no value is wider than 64 bits.
	Float, Double, LongDouble Scalar
	Pointer                   Scalar
	// MaxAlign is what a bare aligned attribute asks for.
	MaxAlign int

	BigEndian  bool
	SignedChar bool
	// ShortEnums gives an enum the smallest integer type that holds its values; otherwise it
	// has at least the size of an int.
	ShortEnums bool
	BitFields  BitFieldRule
	// Unaligned says that the compiler moves a scalar that is out of alignment as it does any other.
	Unaligned bool
	// CopiesWords says that it copies a volatile struct that fits an aligned word with one load and one store.
	CopiesWords bool
	// StaticLocals puts the locals of a function that is not marked reentrant at fixed addresses.
	StaticLocals bool

	// The spellings of size_t, ptrdiff_t and wchar_t.
	SizeType, PtrdiffType, WcharType string
}

// FieldsBigEndian reports whether bit-fields fill their unit from the high bit of its first byte. SDCC's never do.
func (abi *ABI) FieldsBigEndian() bool { return abi.BigEndian && abi.BitFields != Bytewise }

// Scalar is the size of a type and its alignment inside a struct, in bytes.
type Scalar struct{ Size, Align int }

// BitFieldRule says where bit-fields go. See also [ABI.FieldsBigEndian].
type BitFieldRule uint8

const (
	// SystemV keeps a field within an aligned unit of its declared type. A named field aligns
	// the struct as that type does.
	SystemV BitFieldRule = iota
	// AAPCS is SystemV, but unnamed fields align the struct too.
	AAPCS
	// Packed puts each field at the next free bit, across any boundary.
	Packed
	// Bytewise is SDCC's rule: a field starts at the next free bit if it fits in the rest of
	// that byte, and else at the next byte.
	Bytewise
)

// ilp32 is the layout of a 32-bit machine that aligns eight-byte types to wide.
func ilp32(wide int) ABI {
	return ABI{
		Bool: Scalar{1, 1}, Short: Scalar{2, 2}, Int: Scalar{4, 4}, Long: Scalar{4, 4}, LongLong: Scalar{8, wide},
		Float: Scalar{4, 4}, Double: Scalar{8, wide}, LongDouble: Scalar{8, wide},
		Pointer: Scalar{4, 4}, MaxAlign: 8, SignedChar: true,
		SizeType: "unsigned int", PtrdiffType: "int", WcharType: "int",
	}
}

// ip16 is the layout of a machine with 16-bit ints and pointers, and one alignment for all
// that is wider than a byte.
func ip16(align, doubleSize int) ABI {
	return ABI{
		Bool: Scalar{1, 1}, Short: Scalar{2, align}, Int: Scalar{2, align}, Long: Scalar{4, align}, LongLong: Scalar{8, align},
		Float: Scalar{4, align}, Double: Scalar{doubleSize, align}, LongDouble: Scalar{doubleSize, align},
		Pointer: Scalar{2, align}, MaxAlign: align, SignedChar: true,
		SizeType: "unsigned int", PtrdiffType: "int", WcharType: "int",
	}
}
