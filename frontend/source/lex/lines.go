package lex

import (
	"bytes"
	"unicode/utf8"
)

// joinLines removes each backslash that ends a line, together with that line's end. It also
// returns the offsets in the result at which the second and later lines of text start.
func joinLines(text []byte) (joined []byte, starts []int32) {
	joined = make([]byte, 0, len(text)+1)
	starts = make([]int32, 0, bytes.Count(text, []byte{'\n'})+1)
	for line := range bytes.Lines(text) {
		end := len(line)
		for end > 0 && line[end-1] <= ' ' {
			end--
		}
		if end > 0 && line[end-1] == '\\' && !endsInDoubleByte(line[:end]) {
			line = line[:end-1]
		}
		joined = append(joined, line...)
		starts = append(starts, int32(len(joined)))
	}
	return append(joined, '\n'), starts
}

// endsInDoubleByte reports whether the 0x5C that ends a line is the second half of a character,
// as it can be in GBK, Big5 and Shift JIS text that was read as UTF-8. Taken for a backslash, it
// would make a comment swallow the next line.
func endsInDoubleByte(line []byte) bool {
	return len(line) > 1 && line[len(line)-2] >= utf8.RuneSelf && bytes.ContainsRune(line, utf8.RuneError)
}
