package triage

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/result"
)

// role is what a column holds.
type role uint8

const (
	unused role = iota
	idColumn
	variableColumn
	ruleColumn
	groupColumn
	familyColumn
	messageColumn
	placeColumn
	fileColumn
	lineColumn
	opColumn
	functionColumn
	directoryColumn
)

// roleOf reads a heading, less any number or ordinal: "Line 2", "first access".
func roleOf(heading string) role {
	switch strings.ReplaceAll(ordinal().ReplaceAllString(words(heading), " "), " ", "") {
	case "id":
		return idColumn
	case "variable", "var", "variablename", "sharedvariable", "symbol":
		return variableColumn
	case "rule", "check", "checker", "kind", "ruleid", "checkername", "propertykind":
		return ruleColumn
	case "group":
		return groupColumn
	case "family":
		return familyColumn
	case "message", "description", "information", "detail", "property", "type", "category":
		return messageColumn
	case "place", "places", "location", "locations", "access", "accesses", "at", "site":
		return placeColumn
	case "file", "filename", "path":
		return fileColumn
	case "line", "linenumber":
		return lineColumn
	case "op", "operation":
		return opColumn
	case "function":
		return functionColumn
	case "directory", "folder":
		return directoryColumn
	default:
		return unused
	}
}

var (
	ordinal    = pattern(`\d+|\b(?:first|second|third|other)\b|\b[abc] $`)
	wholeLine  = pattern(`^(\d+)(?:[.,]0{1,2})?$`)
	thousands  = pattern(`^\d{1,3}[.,'\x{202f} ]\d{3}$`)
	placeBreak = pattern(`(:\d+(?i::read|:write|:r|:w)?)[\s,;]+`)
)

// layout says what each column of a table holds.
type layout struct {
	heading []string // nil if the table has none
	roles   []role
	order   []int // the columns by their number, so that "place 1" comes first wherever it stands
}

func layoutOfHeading(cells []string) layout {
	l := layout{heading: cells}
	ranks := make([]int, len(cells))
	for i, cell := range cells {
		l.roles, l.order = append(l.roles, roleOf(cell)), append(l.order, i)
		if l.roles[i] != unused {
			ranks[i] = rankOf(cell)
		}
	}
	slices.SortStableFunc(l.order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	return l
}

func rankOf(heading string) int {
	word := strings.TrimSpace(ordinal().FindString(words(heading)))
	if n, err := strconv.Atoi(word); err == nil {
		return n
	}
	return map[string]int{"first": 1, "a": 1, "second": 2, "other": 2, "b": 2, "third": 3, "c": 3}[word]
}

// layoutOfRow is for a table without a heading: a variable, if any, and then places.
func layoutOfRow(cells []string) layout {
	l := layout{roles: slices.Repeat([]role{placeColumn}, len(cells))}
	if !isPlace(cells[0]) {
		l.roles[0] = variableColumn
	}
	return l
}

// score counts the columns that are understood, if they are enough to ask a question.
func (l layout) score() int {
	has := func(r role) bool { return slices.Contains(l.roles, r) }
	if !has(variableColumn) && !has(placeColumn) && (!has(fileColumn) || !has(lineColumn) && !l.isPolyspace()) {
		return 0
	}
	return len(slices.DeleteFunc(slices.Clone(l.roles), func(r role) bool { return r == unused }))
}

func (l layout) isPolyspace() bool {
	return slices.Contains(l.roles, familyColumn) && slices.Contains(l.roles, ruleColumn)
}

func (l layout) warning(cells []string) (Warning, error) {
	columns, err := l.sort(cells)
	if err != nil {
		return Warning{}, err
	}
	first := func(r role) string { return cmp.Or(columns[r]...) }
	message := strings.Join(slices.DeleteFunc(columns[messageColumn], func(cell string) bool { return cell == "" }), "; ")
	w := Warning{Link: result.Link{Tool: "the table", ID: first(idColumn), Rule: first(ruleColumn), Message: message}}
	for i, file := range columns[fileColumn] {
		if file != "" && !strings.ContainsAny(file, `/\`) {
			columns[fileColumn][i] = path.Join(first(directoryColumn), file)
		}
	}
	w.Variable = first(variableColumn)
	if w.Places, err = placesIn(columns); err != nil {
		return w, err
	}
	if len(w.Places) > 3 {
		w.Relation = question.AnyPair
	}
	switch {
	case l.isPolyspace() && w.Rule != "":
		w.readPolyspace(first(groupColumn), first(fileColumn), first(functionColumn))
	case slices.Contains(l.heading, "property kind"):
		// Frama-C's properties are alarms and annotations, of which none is a race. Their text is C.
		w.Tool, w.Skipped = "Frama-C", true
	case w.Variable == "" && len(w.Places) == 0:
		return w, errors.New("the row has neither a variable nor a place")
	case w.Rule == "":
		w.Skipped = w.Variable == "" && len(w.Places) == 1 && isSequential(prose(w.Message))
	default:
		// A row that names a variable is a suspicion under any label, unless that names another defect.
		if w.classify(first(groupColumn)); w.Variable != "" && w.Kinds == nil && !isSequential(words(w.Rule)) {
			w.Skipped, w.Unanswerable = false, ""
		}
	}
	return w, nil
}

// sort gathers the cells of a row by their role. A place counts under any heading but the message's.
func (l layout) sort(cells []string) (map[role][]string, error) {
	columns := map[role][]string{}
	for i := range max(len(cells), len(l.roles)) {
		if i < len(l.order) {
			i = l.order[i]
		}
		cell, r := "", unused
		if i < len(cells) {
			cell = cells[i]
		}
		if i < len(l.roles) {
			r = l.roles[i]
		} else if cell != "" && !isPlace(cell) && l.heading != nil {
			return nil, fmt.Errorf("%q stands in a column without a heading", cell)
		}
		if r == unused && isPlace(cell) && !l.isPolyspace() {
			r = placeColumn
		} else if r == placeColumn && question.ParseOp(cell) != "" {
			r = opColumn
		}
		columns[r] = append(columns[r], cell)
	}
	return columns, nil
}

// readPolyspace takes "Missing lock" in Polyspace's sense, an unlock without a lock. It places a race on the
// definition of the variable. An export of Polyspace Access has no lines, so the function or the variable must do.
func (w *Warning) readPolyspace(group, file, function string) {
	w.Tool, w.Mentions = "Polyspace", mentions(w.Message)
	w.classify(group)
	w.Declared = slices.Equal(w.Kinds, dataRace)
	switch function = strings.TrimSuffix(function, "()"); {
	case strings.HasPrefix(w.Rule, "Missing lock"):
		w.leaveOpen()
	case len(w.Places) > 0 || w.Variable != "" || w.Kinds == nil:
	case w.Declared && len(w.Mentions) > 0:
		w.Variable = w.Mentions[0]
	case function != "" && variableIn(function) == function:
		w.Function, w.Places = function, []question.Place{{File: file}}
	default:
		w.Unanswerable = "the export gives no line, function or variable for it; polyspace-results-export adds a Line column"
	}
}

// placesIn pairs each line with the file and the operation of the same rank, or with the only file.
func placesIn(columns map[role][]string) ([]question.Place, error) {
	var places []question.Place
	opAt := func(i int) string {
		if ops := columns[opColumn]; len(ops) == len(columns[placeColumn])+len(columns[lineColumn]) {
			return question.ParseOp(ops[i])
		}
		return ""
	}
	for i, cell := range columns[placeColumn] {
		for text := range strings.Lines(placeBreak().ReplaceAllString(cell, "$1\n")) {
			place, err := question.ParsePlace(strings.TrimSpace(text))
			if err != nil {
				return nil, err
			}
			place.Op = cmp.Or(place.Op, opAt(i))
			places = append(places, place)
		}
	}
	for i, cell := range columns[lineColumn] {
		line, err := lineNumber(cmp.Or(cell, "0"))
		if err != nil {
			return nil, err
		}
		if line == 0 {
			continue
		}
		files := columns[fileColumn]
		if len(files) == 0 || files[min(i, len(files)-1)] == "" {
			return nil, fmt.Errorf("the place on line %d has no file", line)
		}
		places = append(places, question.Place{File: files[min(i, len(files)-1)], Line: line, Op: opAt(i)})
	}
	return places, nil
}

// lineNumber reads a number as spreadsheets format it: 12, 12.0 or 1,234. 12.000 could be either.
func lineNumber(cell string) (int, error) {
	digits := submatch(wholeLine, cell)
	if thousands().MatchString(cell) && !strings.HasSuffix(cell, "000") {
		digits = nonWord().ReplaceAllString(cell, "")
	}
	line, err := strconv.Atoi(digits)
	if err != nil {
		return 0, fmt.Errorf("%q is not a line number; write it in digits alone", cell)
	}
	return line, nil
}
