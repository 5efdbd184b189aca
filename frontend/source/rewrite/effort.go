package rewrite

import "github.com/irqcheck/irqcheck/frontend/source/lex"

// For each use of a name, cc/v4 looks at every scope around it and at every declaration of the
// name, and the front end goes over all the attributes of a declaration. These limits bound both.
const (
	maxLookups    = 20_000_000 // in a unit: for each name, its declarations in view times its uses
	maxScopeSteps = 30_000_000 // in a unit: for each use of a name, the brackets and statements around it
	maxAttributes = 1000       // in one declaration
)

// group is what is known inside one pair of brackets.
type group struct {
	// declares is set where a word is declared rather than used, and initializer after its "=".
	declares, initializer bool
	typed                 bool // the declaration has had its type
	typedef               bool
	always                bool // it holds declarations only
	scope                 bool
	declared              int // how many names were in view where it began
	attributes            int
	// depth counts the brackets and statements around it, and nested the statements open in it.
	depth, nested int
}

// census follows the declarations in view, by spelling alone.
type census struct {
	group
	outer               []group
	inView              []*lex.Symbol
	count               lex.Map[int32]
	isType              lex.Map[bool]
	lookups, scopeSteps int
	parameters          int // how many of the names in view belong to the block that comes next
}

// limitEffort rejects a unit that would take quadratic time.
func (u *unit) limitEffort() error {
	c := census{group: group{declares: true, always: true}}
	for i, t := range u.tokens {
		switch t.Kind {
		case lex.Punctuator:
			c.punctuator(u.tokens, i)
		case lex.Word:
			c.word(t.Symbol, u.text(i-1))
		}
		switch {
		case c.lookups > maxLookups:
			return u.Table.Errorf(t.Place, "%s is declared too often: %d times so far", lex.Excerpt(t.Text), c.count.Get(t.Symbol))
		case c.scopeSteps > maxScopeSteps:
			return u.Table.Errorf(t.Place, "too much code is nested too deeply here")
		case c.attributes > maxAttributes:
			return u.Table.Errorf(t.Place, "this declaration has more than %d attributes", maxAttributes)
		}
	}
	return nil
}

func (c *census) word(s *lex.Symbol, before string) {
	switch word := s.Text; {
	case isAttribute(word):
		c.attributes++
	case word == "if" || word == "for" || word == "while" || word == "switch" || word == "do":
		c.nested++
	case word == "else":
	case word == "typedef":
		c.declares, c.typedef = true, true
	case isTypeWord(word) || isTagWord(word) || isTypeof(word) || word == "__auto_type":
		c.declares, c.typed = true, true
	case isQualifier(word) || isInline(word) || word == "extern" || word == "static" || word == "register" || word == "auto":
		c.declares = true
	default:
		c.lookups, c.scopeSteps = c.lookups+int(c.count.Get(s)), c.scopeSteps+c.depth+c.nested
		if isTagWord(before) || c.initializer {
			return
		}
		if !c.typed && c.isType.Get(s) {
			c.declares, c.typed = true, true
		} else if c.declares {
			*c.count.Slot(s)++
			if c.inView = append(c.inView, s); c.typedef {
				*c.isType.Slot(s) = true
			}
		}
	}
}

func (c *census) punctuator(tokens []lex.Token, i int) {
	before, next := lex.At(tokens, i-1), lex.At(tokens, i+1).Text
	switch text := tokens[i].Text; text {
	case "=", ",":
		c.initializer = text == "="
	case ";":
		c.restart()
	case "[":
		c.open(group{})
	case "(":
		// Around a declarator it changes nothing; after one it holds parameters.
		follows := before.Text == ")" || len(c.inView) > 0 && before.Symbol == c.inView[len(c.inView)-1]
		if c.declares && !c.initializer && !follows {
			c.open(group{declares: !isAttribute(before.Text) && !isTypeof(before.Text), typed: c.typed, typedef: c.typedef})
		} else {
			c.open(group{scope: true})
		}
	case "{":
		if before.Text == ")" && !c.initializer && !c.typedef {
			c.restart()
		}
		enumerators := before.Text == "enum" || lex.At(tokens, i-2).Text == "enum"
		c.open(group{declares: enumerators, typed: enumerators, scope: !enumerators})
	case ")", "]", "}":
		c.close(text == ")" && next == "{")
	}
	if text := tokens[i].Text; (text == ";" || text == "}") && next != "else" {
		c.nested = 0
	}
}

// restart begins the next declaration or statement.
func (g *group) restart() {
	g.declares, g.initializer, g.typed, g.typedef, g.attributes = g.always, false, false, false, 0
}

func (c *census) open(inner group) {
	inner.declared, inner.depth = len(c.inView)-c.parameters, c.depth+c.nested+1
	c.outer, c.group, c.parameters = append(c.outer, c.group), inner, 0
}

// close ends a group. Its names go out of view, unless a block follows that inherits them.
func (c *census) close(inherited bool) {
	switch {
	case !c.scope:
	case inherited:
		c.parameters = len(c.inView) - c.declared
	default:
		for _, s := range c.inView[c.declared:] {
			*c.count.Slot(s)--
		}
		c.inView = c.inView[:c.declared]
	}
	c.group, c.outer = c.outer[len(c.outer)-1], c.outer[:len(c.outer)-1]
}
