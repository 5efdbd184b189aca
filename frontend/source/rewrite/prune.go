package rewrite

import (
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// Most of a unit of firmware is prototypes, types and inline functions from headers,
// which the unit never uses. Finding them takes far less time than parsing them.

// declaration is a run of tokens at file scope.
type declaration struct {
	from, to int
	kept     bool
}

// provider links the declarations that declare one name.
type provider struct{ declaration, next int32 }

type name struct {
	provider int32 // the first, counting from 1
	typedef  bool
}

type pruner struct {
	*unit
	declarations []declaration
	providers    []provider
	names        lex.Map[name]
}

// prune returns the tokens without the prunable declarations that have no effect and that no
// other declaration needs. Needs are judged by spelling alone, which errs towards keeping.
func (u *unit) prune() []lex.Token {
	p := pruner{unit: u}
	var work []int32
	for i := 0; i < len(u.tokens); {
		end, idle := p.read(i)
		kept := !idle || !u.Prunable(u.tokens[i].Place)
		if kept {
			work = append(work, int32(len(p.declarations)))
		}
		p.declarations, i = append(p.declarations, declaration{i, end, kept}), end
	}
	p.keepNeeded(work)
	out := u.tokens[:0]
	for _, d := range p.declarations {
		if d.kept {
			out = append(out, u.tokens[d.from:d.to]...)
		}
	}
	return out
}

func (p *pruner) keepNeeded(work []int32) {
	for len(work) > 0 {
		d := p.declarations[work[len(work)-1]]
		work = work[:len(work)-1]
		for _, t := range p.tokens[d.from:d.to] {
			first := p.names.Get(t.Symbol).provider
			if first != 0 {
				p.names.Slot(t.Symbol).provider = 0
			}
			for link := first; link != 0; link = p.providers[link-1].next {
				if needed := p.providers[link-1].declaration; !p.declarations[needed].kept {
					p.declarations[needed].kept, work = true, append(work, needed)
				}
			}
		}
	}
}

// provide records that the declaration being read declares the word at i.
func (p *pruner) provide(i int) *name {
	n := p.names.Slot(p.tokens[i].Symbol)
	p.providers = append(p.providers, provider{int32(len(p.declarations)), n.provider})
	n.provider = int32(len(p.providers))
	return n
}

// specifiers is what the start of a declaration says.
type specifiers struct {
	typed, typedef, extern, static, inline bool
	// effect is set by whatever matters even if no name is used, and by all that is not understood.
	effect bool
}

// read finds the end of the declaration at i and the names that it declares. It is idle if it
// matters only through those names.
func (p *pruner) read(i int) (end int, idle bool) {
	var s specifiers
	for i = p.readSpecifiers(i, &s); ; i++ {
		if p.text(i) != ";" {
			i = p.readDeclarator(i, &s)
		}
		if p.text(i) == "{" {
			return p.after(i), !s.effect && s.typed && s.static && s.inline
		}
		if p.text(i) != "," && p.text(i) != ";" {
			s.effect = true
			i = p.until(i, ";")
		}
		if p.text(i) != "," {
			return p.after(i), !s.effect && s.typed
		}
	}
}

func (p *pruner) readSpecifiers(i int, s *specifiers) int {
	for ; p.kind(i) == lex.Word; i++ {
		switch word := p.text(i); {
		case word == "typedef":
			s.typedef = true
		case word == "extern":
			s.extern = true
		case word == "static":
			s.static = true
		case isInline(word):
			s.inline = true
		case isTypeWord(word) || !s.typed && p.names.Get(p.tokens[i].Symbol).typedef:
			s.typed = true
		case isTagWord(word):
			s.typed, i = true, p.readTagged(i, s)-1
		case isAttribute(word) && p.text(i+1) == "(":
			i = p.readAttributes(i, s) - 1
		case (isTypeof(word) || word == "_Atomic") && p.text(i+1) == "(":
			s.typed, i = true, p.readGroup(i+1, s)-1
		case !isQualifier(word) && word != "_Noreturn":
			return i
		}
	}
	return i
}

func (p *pruner) readTagged(i int, s *specifiers) int {
	keyword := i
	i = p.readAttributes(i+1, s)
	if p.kind(i) == lex.Word {
		if i++; p.text(i) == "{" || p.text(i) == ";" {
			p.provide(i - 1)
		}
	}
	if p.text(i) != "{" {
		return i
	}
	s.effect = s.effect || p.text(keyword) == "enum" // the platform looks enumerators up by name
	return p.readGroup(i, s)
}

// readGroup skips a group in brackets. Tags and enumerators defined in it have file scope.
func (p *pruner) readGroup(open int, s *specifiers) int {
	end := p.after(open)
	for i := open + 1; i < end; i++ {
		if !isTagWord(p.text(i)) {
			continue
		}
		tag := p.afterAttributes(i + 1)
		if p.kind(tag) == lex.Word && p.text(tag+1) == "{" {
			p.provide(tag)
		}
		s.effect = s.effect || p.text(i) == "enum" && (p.text(tag) == "{" || p.text(tag+1) == "{")
	}
	return end
}

func (p *pruner) readAttributes(i int, s *specifiers) int {
	end := p.afterAttributes(i)
	for _, t := range p.tokens[min(i, end):end] {
		switch strings.Trim(t.Text, "_") {
		case "signal", "interrupt", "weak", "alias", "at", "constructor", "destructor", "used":
			s.effect = true
		}
	}
	return end
}

// readDeclarator returns the index after a declarator and its attributes.
func (p *pruner) readDeclarator(i int, s *specifiers) int {
	open := 0 // parentheses around the name
	for i = p.readAttributes(i, s); p.text(i) == "*" || p.text(i) == "(" || isQualifier(p.text(i)); i = p.readAttributes(i+1, s) {
		if p.text(i) == "(" {
			open++
		}
	}
	if p.kind(i) == lex.Word {
		n := p.provide(i)
		n.typedef = n.typedef || s.typedef
		i++
	} else {
		s.effect = true
	}
	function := p.text(i) == "("
	s.effect = s.effect || !s.typedef && !s.extern && !function // it defines an object
	for {
		switch text := p.text(i); {
		case text == "(" || text == "[":
			i = p.readGroup(i, s)
		case open > 0 && i < len(p.tokens):
			if text == ")" {
				open--
			}
			i = p.after(i)
		case isAttribute(text) && p.text(i+1) == "(":
			i = p.readAttributes(i, s)
		case text == "__asm__" || text == "__asm" || text == "asm":
			i++
		default:
			return i
		}
	}
}
