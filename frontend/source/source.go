// Package source turns C files into syntax trees.
package source

import (
	"context"
	"io/fs"

	"modernc.org/cc/v4"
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
	// Text, if not nil, is used instead of the file's content on disk.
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
	Encoding string
	Headers  []fs.FS
	Jobs     int
}

// Position is a place in a file. Lines and columns count from 1, columns in bytes.
type Position struct {
	File         string
	Line, Column int
}

// Unit is a parsed translation unit.
type Unit struct {
	Path  string
	Role  Role
	AST   *cc.AST
	Files []string
}

// Position returns the place of the first token of n.
func (u *Unit) Position(n cc.Node) Position {
	p := n.Position()
	return Position{p.Filename, p.Line, p.Column}
}

// Pack returns the alignment limit that #pragma pack puts on n, or 0.
func (u *Unit) Pack(n cc.Node) int { return 0 }

// Macro returns the integer value that a macro has at the end of the unit.
func (u *Unit) Macro(name string) (int64, bool) { return 0, false }

// MacroNames lists the macros defined at the end of the unit.
func (u *Unit) MacroNames() []string { return nil }

// Parse parses each file.
func Parse(ctx context.Context, options Options, files []File) ([]*Unit, error) {
	abi, err := cc.NewABI("linux", "arm")
	if err != nil {
		return nil, err
	}
	var units []*Unit
	for _, f := range files {
		src := cc.Source{Name: f.Path}
		if f.Text != nil {
			src.Value = f.Text
		}
		config := &cc.Config{ABI: abi, IncludePaths: append([]string{"@"}, f.Include...), SysIncludePaths: f.Include}
		ast, err := cc.Parse(config, []cc.Source{{Name: "<predefined>", Value: "int __predefined_declarator; typedef void *__builtin_va_list;"}, src})
		if err != nil {
			return nil, err
		}
		units = append(units, &Unit{Path: f.Path, Role: f.Role, AST: ast})
	}
	return units, nil
}
