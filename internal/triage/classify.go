package triage

import (
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
)

var (
	dataRace = []race.Kind{race.DataRace}
	anyRace  = []race.Kind{race.AccessOrder, race.MultiVariable, race.Torn, race.DataRace}
)

// topics gives the kinds that answer a warning, by a phrase in its rule or its message.
// The first that fits counts.
var topics = []struct {
	phrases []string
	kinds   []race.Kind
}{
	{[]string{"toctou", "cwe 367"}, nil}, // races on the file system
	{[]string{"data race", "datarace", "missing lock", "guarded by", "unprotected variable", "cwe 366"}, dataRace},
	{[]string{"deadlock", "lock order", "order reversal", "cwe 833"}, []race.Kind{race.Deadlock}},
	{[]string{"double lock", "double unlock", "unlock of an unlocked", "unlock unlocked", "unlock foreign"}, []race.Kind{race.Lock}},
	{[]string{"race", "races", "atomicity", "lock evasion", "cwe 362"}, anyRace},
}

// otherTopics mark a rule as one about concurrency that irqcheck has no kind for.
var otherTopics = []string{"concurrency", "thread", "threads", "pthread", "mutex", "lock", "unlock", "interrupt", "sleep", "atomic"}

// sequential marks a warning of a defect that needs no second context.
var sequential = []string{
	"overflow", "underflow", "division", "divide", "null", "uninitialized", "uninitialised", "initialized", "bound", "bounds", "overrun",
	"leak", "unused", "unreachable", "dead code", "conversion", "cast", "shift", "misra", "shadow", "shadows",
}

var (
	wordStart = pattern(`([a-z])([A-Z])`)
	nonWord   = pattern(`[^a-z0-9]+`)
	quoted    = pattern("['\"`‘]([*A-Za-z_][\\w.>\\[\\]*-]*)['\"`’]|\\[([A-Za-z_][\\w.>-]*)\\]\\(\\d+\\)")
	objectish = pattern(`^([A-Za-z_]\w*(?:\.[A-Za-z_]\w*|\[[^\]]*\])*)`)
)

// classify decides what a warning asks from its rule, the rule's tags, and its message.
func (w *Warning) classify(tags ...string) {
	if slices.ContainsFunc(result.Rules, func(rule result.Rule) bool { return string(rule.Kind) == w.Rule }) {
		w.Kinds = []race.Kind{race.Kind(w.Rule)}
		return
	}
	rule := words(w.Rule + " " + strings.Join(tags, " "))
	for _, text := range []string{rule, prose(w.Message)} {
		for _, topic := range topics {
			if hasPhrase(text, topic.phrases) {
				w.Kinds, w.Skipped = topic.kinds, topic.kinds == nil
				return
			}
		}
		if isSequential(rule) {
			break // whatever words the message has
		}
	}
	if w.Skipped = !hasPhrase(rule, otherTopics); !w.Skipped {
		w.leaveOpen()
	}
}

// isSequential reports whether some words name a sequential defect, and nothing of concurrency.
func isSequential(words string) bool {
	return hasPhrase(words, sequential) && !hasPhrase(words, otherTopics) && !hasPhrase(words, []string{"race", "races", "isr", "irq", "shared", "task"})
}

// prose returns the words of a message less the names that it quotes, one of which may be race.
func prose(message string) string { return words(quoted().ReplaceAllString(message, " ")) }

// leaveOpen marks a warning that is about concurrency, but about no kind of irqcheck's.
func (w *Warning) leaveOpen() {
	w.Skipped, w.Kinds = false, nil
	w.Unanswerable = "irqcheck has no check that corresponds to " + w.Rule
}

// words spells MISSING_LOCK, LockOrder and lock-order alike, with a space on either side.
func words(text string) string {
	return nonWord().ReplaceAllString(" "+strings.ToLower(wordStart().ReplaceAllString(text, "$1 $2"))+" ", " ")
}

func hasPhrase(words string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, " "+phrase+" ") })
}

// mentions returns the names that a message quotes or links.
func mentions(message string) []string {
	var names []string
	for _, groups := range quoted().FindAllStringSubmatch(message, -1) {
		names = append(names, groups[1]+groups[2])
	}
	return names
}

// variableIn returns the variable at the start of a symbol such as count.0 or buf@main.c:3.
func variableIn(symbol string) string { return submatch(objectish, symbol) }

// inRuntime reports whether a stack frame is of a library, so that its caller is the user's access.
func inRuntime(path string) bool {
	return slices.ContainsFunc([]string{"sanitizer", "compiler-rt", "vg_replace", "hg_intercepts", "/usr/include/", "/sysdeps/"},
		func(part string) bool { return strings.Contains(path, part) })
}
