package source

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/cpp"
	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/frontend/source/rewrite"
	"github.com/irqcheck/irqcheck/target"
)

// session holds what the units of one call of Parse share.
type session struct {
	target     *target.Target
	table      *lex.Table
	store      *store
	predefined *cpp.File
}

func newSession(options Options) (s *session, err error) {
	s = &session{target: options.Target, table: lex.NewTable()}
	if s.target == nil {
		if s.target, err = target.Lookup("", ""); err != nil {
			return nil, err
		}
	}
	s.store = newStore(s.table, options)
	s.predefined, err = cpp.Compile(s.table, "<built-in>", predefined(s.target))
	return s, err
}

// parse parses one unit. It keeps its tokens in buffer, for the next unit to use again.
func (s *session) parse(ctx context.Context, file File, buffer *[]lex.Token) (_ *Unit, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%s: internal error in the parser: %v", file.Path, fault)
		}
	}()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file.Path = filepath.Clean(file.Path)
	headers := newFinder(s.store, file, s.target.SystemInclude)
	inputs, err := s.inputs(file, headers)
	if err != nil {
		return nil, err
	}
	u := &Unit{Path: file.Path, Role: file.Role, table: s.table, macros: cpp.New(ctx, s.table, headers)}
	if *buffer, err = u.macros.Run((*buffer)[:0], inputs...); err != nil {
		return nil, err
	}
	u.Files, u.Names = headers.read, s.table.Vocabulary(*buffer)
	for name := range u.macros.Defined() {
		u.Names.Add(name)
	}
	own := s.table.File(file.Path)
	tokens, err := rewrite.Unit(*buffer, rewrite.Options{
		Table: s.table, Dialect: s.target.Dialect,
		Prunable: func(at lex.Place) bool { return at.File != own },
	})
	if err != nil {
		return nil, err
	}
	if u.AST, u.marks, err = buildTree(ctx, s.table, tokens); err != nil {
		return nil, err
	}
	u.used = s.table.Vocabulary(tokens)
	return u, nil
}

// inputs lists what the preprocessor reads for a unit, in order.
func (s *session) inputs(file File, headers *finder) ([]*cpp.File, error) {
	options, err := s.commandLine(file)
	if err != nil {
		return nil, err
	}
	var main *cpp.File
	if file.Text != nil {
		main, err = cpp.Compile(s.table, file.Path, bytes.TrimPrefix(file.Text, []byte("\ufeff")))
	} else if main, err = s.store.disk(file.Path); main != nil {
		headers.record(main)
	} else if err == nil {
		err = fmt.Errorf("%s: no such file", file.Path)
	}
	return []*cpp.File{s.predefined, options, main}, err
}

// commandLine spells the options of a file as directives.
func (s *session) commandLine(file File) (*cpp.File, error) {
	var lines []string
	for _, definition := range file.Define {
		lines = append(lines, defineDirective(definition))
		name, _, _ := strings.Cut(definition, "=")
		for _, implied := range s.target.Implied[name] {
			lines = append(lines, defineDirective(implied))
		}
	}
	for _, name := range file.Undefine {
		lines = append(lines, "#undef "+name)
	}
	for _, path := range file.Force {
		lines = append(lines, `#include "`+path+`"`)
	}
	for i, line := range lines {
		if strings.ContainsAny(line, "\r\n") {
			return nil, fmt.Errorf("the option for %s has a line break in it", lex.Excerpt(line))
		}
		lines[i] += " /**/" // so that a final backslash joins no lines
	}
	return cpp.Compile(s.table, "<command line>", []byte(strings.Join(lines, "\n")))
}

// defineDirective spells NAME or NAME=BODY as -D means it.
func defineDirective(definition string) string {
	name, body, found := strings.Cut(definition, "=")
	if !found {
		body = "1"
	}
	return "#define " + name + " " + body
}
