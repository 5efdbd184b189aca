package lex_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

func TestLongestMatch(t *testing.T) {
	for text, want := range map[string]string{
		"a+++++b<<=c->d...e..f":   "a ++ ++ + b <<= c -> d ... e . . f",
		"1e+5+.5f 0xE+1 1_a$":     "1e+5 + .5f 0xE+1 1_a $",
		`L'\''u8"/*"x"\\"größe`:   `L'\'' u8"/*" x "\\" größe`,
		"a/**/b//c\\\nd\ne":       "a b e",
		"#include <it's//a.h> <b": "# include <it's//a.h> < b",
	} {
		tokens, err := lex.NewTable().Scan(0, []byte(text))
		require.NoError(t, err)
		var words []string
		for _, token := range tokens {
			words = append(words, token.Text)
		}
		assert.Equal(t, want, strings.Join(words, " "))
	}
}

func FuzzTokensStartAtTheirPlaces(f *testing.F) {
	f.Add("int a\\ \r\nb; /* c\n */ \"d\\\n\" 'e\n\\\n\\\n#f\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = "\n" + text
		tokens, err := lex.NewTable().Scan(0, []byte(text))
		if err != nil {
			return
		}
		lines := strings.Split(text, "\n")
		for _, token := range tokens {
			require.Equal(t, token.Text[0], lines[token.Line-1][token.Column-1], token.Text)
		}
	})
}
