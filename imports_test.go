package irqcheck_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/irqcheck/irqcheck"

// importGraph maps each package of the module to its imports, tests apart. Our own packages are
// named by their directory without "internal/", and the root package is "irqcheck".
type importGraph map[string][]string

func readImports(t *testing.T) importGraph {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	require.NoError(t, err)
	graph := importGraph{}
	short := strings.NewReplacer(module+"/internal/", "", module+"/", "", module, "irqcheck")
	for line := range strings.Lines(short.Replace(string(out))) {
		names := strings.Fields(line)
		graph[names[0]] = names[1:]
	}
	return graph
}

// reach returns the packages of the module that one imports, directly or not.
func (g importGraph) reach(from string) []string {
	reached := []string{from}
	for i := 0; i < len(reached); i++ {
		for _, name := range g[reached[i]] {
			if _, ours := g[name]; ours && !slices.Contains(reached, name) {
				reached = append(reached, name)
			}
		}
	}
	return reached[1:]
}

// among reports whether a package is one of a list of names, or lies beneath one.
func among(names, name string) bool {
	return regexp.MustCompile(`^(` + strings.ReplaceAll(names, " ", "|") + `)(/|$)`).MatchString(name)
}

func TestPackagesKeepToTheirLayer(t *testing.T) {
	const (
		data     = "ir race result config witness suggest textfile tuning"
		frontEnd = "frontend target project platform simplify depend svd"
		static   = "flow candidate depend machine defect"
		solving  = "engine term memory symbolic unroll window concolic seqz encode solver bmc"
	)
	graph := readImports(t)
	for _, rule := range []struct{ why, packages, mayReach string }{
		{"the representation depends on nothing", "ir", ""},
		{"a target is data", "target", "ir"},
		{"plain data depends on no stage", data, data},
		{"the interpreter checks the other engine, so it shares nothing with it", "interp", data},
		{"the generator knows neither engine", "generate", data},
		{"the front end knows no analysis", frontEnd, data + " " + frontEnd},
		{"the static analysis needs no solver", "flow", data + " " + static},
		{"terms and circuits know nothing of races", "term memory encode/blast solver", "ir term solver"},
		{"the solver's side knows neither C, chips nor the interpreter", solving, data + " " + static + " " + solving},
		{"the prover knows no more than they", "prove", data + " prove " + static + " " + solving},
		{"nor does the fuzzer", "fuzz", data + " fuzz " + static + " " + solving},
		{"the search knows neither C nor chips", "search", data + " interp prove fuzz " + static + " " + solving},
		{"every value that is shown comes from the interpreter", "explain idiom harm", data + " idiom harm interp target " + static},
		{"advice reads the text of the sources", "advice", data + " target frontend/source/lex " + static},
		{"questions are matched to candidates without a search", "question triage", data + " question sarif " + static},
		{"a report is a view of plain data", "report sarif", data + " sarif"},
	} {
		matched := false
		for name := range graph {
			if !among(rule.packages, name) {
				continue
			}
			matched = true
			for _, reached := range graph.reach(name) {
				assert.True(t, among(rule.mayReach, reached), "%s depends on %s, but %s", name, reached, rule.why)
			}
		}
		assert.True(t, matched, "no package is among %q", rule.packages)
	}
}

func TestWhoMayImport(t *testing.T) {
	graph := readImports(t)
	for name, imports := range graph {
		for imported, importers := range map[string]string{
			"modernc.org/cc":             "frontend",
			"github.com/go-air/gini":     "solver",
			"github.com/alecthomas/kong": "cmd",
			"racebench":                  "cmd", // the engine never sees a label
			"irqcheck":                   "cmd racebench",
			"generate":                   "cmd",
			"testenv":                    "",
		} {
			if slices.ContainsFunc(imports, func(i string) bool { return among(imported, i) }) {
				assert.True(t, among(importers, name), "%s may not import %s", name, imported)
			}
		}
	}
	ours := slices.DeleteFunc(graph["racebench"], func(name string) bool { _, ok := graph[name]; return !ok })
	assert.Equal(t, []string{"irqcheck"}, ours, "racebench is a client of the public API")
}
