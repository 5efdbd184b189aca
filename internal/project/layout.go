package project

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/target"
)

// ApplyLayout changes abi as the compiler flags of config.Config.Layout do.
func ApplyLayout(abi *target.ABI, flags []string) error {
	for _, flag := range flags {
		if !applyFlag(abi, flag) {
			return fmt.Errorf("unknown layout flag %q: use -f[no-]short-enums, -f[un]signed-char, -fshort-wchar, -fpack-struct[=N], -mno-unaligned-access or --stack-auto", flag)
		}
	}
	return nil
}

func (c *command) layout() (flags []string) {
	for _, flag := range c.flags {
		if applyFlag(&target.ABI{}, flag) {
			flags = append(flags, flag)
		}
	}
	return flags
}

func applyFlag(abi *target.ABI, flag string) bool {
	switch flag {
	case "-fshort-enums", "-fno-short-enums":
		abi.ShortEnums = flag == "-fshort-enums"
	case "-fsigned-char", "-fno-unsigned-char", "--fsigned-char":
		abi.SignedChar = true
	case "-funsigned-char", "-fno-signed-char":
		abi.SignedChar = false
	case "-fshort-wchar":
		abi.WcharType = "unsigned short"
	case "-mno-unaligned-access":
		abi.Unaligned = false
	case "-mbig-endian":
		abi.BigEndian = true
	case "-mdouble=64":
		abi.Double.Size, abi.LongDouble.Size = 8, 8
	case "--stack-auto":
		abi.StaticLocals = false
	case "--model-small", "--model-medium", "--model-large", "--model-huge", "--nooverlay", "--int-long-reent":
		// These move variables without changing a type; the target reads them itself.
	case "-fpack-struct":
		abi.BitFields = target.Packed
		limitAlignment(abi, 1)
	default:
		text, found := strings.CutPrefix(flag, "-fpack-struct=")
		limit, err := strconv.Atoi(text)
		if !found || err != nil || limit < 1 || limit&(limit-1) != 0 {
			return false
		}
		limitAlignment(abi, limit)
	}
	return true
}

func limitAlignment(abi *target.ABI, limit int) {
	for _, s := range []*target.Scalar{&abi.Short, &abi.Int, &abi.Long, &abi.LongLong, &abi.Float, &abi.Double, &abi.LongDouble, &abi.Pointer} {
		s.Align = min(s.Align, limit)
	}
}
