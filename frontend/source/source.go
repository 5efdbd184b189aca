// Package source turns C files into syntax trees. Files and their compiler options go in; for
// each comes out a [Unit] that holds cc/v4's tree, without types, of plain GNU C.
//
// The work has three steps. Package cpp preprocesses, reading each header once for all units.
// Package rewrite translates vendors' dialects and removes unused declarations. Only then does
// cc/v4 parse, under guard: whatever the input, Parse returns, prints nothing, and leaves no
// goroutine behind. The result does not depend on the number of jobs.
package source

import (
	"cmp"
	"context"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/internal/textfile"
	"github.com/irqcheck/irqcheck/target"
)

// Role says how a unit's definitions combine with those of other units.
type Role uint8

const (
	// Program is a file of the user's program.
	Program Role = iota
	// Override is a model whose definitions replace the program's.
	Override
	// Fallback is a model whose definitions are used where the program has none.
	Fallback
)

// File is one translation unit and the compiler options that go with it.
type File struct {
	Path string
	// Text, if not nil, is used instead of the file's content on disk. It is UTF-8.
	Text []byte
	Role Role
	// Include has the directories of -I and -isystem, Quote those of -iquote, and
	// Force the files of -include.
	Include, Quote, Force []string
	// Define holds NAME or NAME=VALUE. Undefine is applied after it.
	Define, Undefine []string
}

// Options holds what all the units of a program share.
type Options struct {
	// Target defaults to generic.
	Target *target.Target
	// Encoding names the encoding of the files on disk that have no byte order mark.
	Encoding string
	// Headers holds more built-in headers. Like the compiler's own, they take the place of
	// a C library's, but not of the project's.
	Headers []fs.FS
	// Jobs is the number of units parsed at once, by default one for each core.
	Jobs int
	// Edits are made to the files as they are read. The lines keep their numbers.
	Edits []textfile.Edit
}

// Parse returns a unit for each file, or the error of the first file that has one.
func Parse(ctx context.Context, options Options, files []File) ([]*Unit, error) {
	s, err := newSession(options)
	if err != nil {
		return nil, err
	}
	units, errs := make([]*Unit, len(files)), make([]error, len(files))
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		var buffer []lex.Token
		// Files are begun in order and always finished, so the first error is the same on each run.
		for !failed.Load() {
			i := int(next.Add(1)) - 1
			if i >= len(files) {
				return
			}
			if units[i], errs[i] = s.parse(ctx, files[i], &buffer); errs[i] != nil {
				failed.Store(true)
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(cmp.Or(options.Jobs, runtime.GOMAXPROCS(0)), len(files)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return units, nil
}
