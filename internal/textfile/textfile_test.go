package textfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSourcesDecodeAndSplit(t *testing.T) {
	for name, c := range map[string]struct{ bytes, encoding string }{
		"plain":  {"a\n中\n", ""},
		"bom":    {"\xef\xbb\xbfa\r\n中\r\n", "gbk"},
		"gbk":    {"a\r\xd6\xd0", "gbk"},
		"utf-16": {"\xff\xfea\x00\n\x00\x2d\x4e", ""},
	} {
		path := filepath.Join(t.TempDir(), "f.c")
		require.NoError(t, os.WriteFile(path, []byte(c.bytes), 0o600))
		sources := NewSources(c.encoding)
		assert.Equal(t, "a", sources.Line(path, 1), name)
		assert.Equal(t, "中", sources.Line(path, 2), name)
		assert.Empty(t, sources.Line(path, 9), name)
	}
	assert.Empty(t, NewSources("").Lines(t.TempDir()))
}

func TestReadNamesAnUnknownEncoding(t *testing.T) {
	_, err := Read("f.c", "klingon")
	assert.EqualError(t, err, `unknown encoding "klingon"`)
}
