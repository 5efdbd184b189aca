package report

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/result"
)

const markup = `</script><img src=x onerror="alert(1)">`

// firmware has an error on st with a long trace, and three warnings on each of 30 other variables.
func firmware(t *testing.T) *result.Report {
	t.Helper()
	long := lostUpdate(0)
	long.Variables, long.Fix = []string{"st.count"}, maskTick(t)
	filler := slices.Repeat([]result.Step{{Place: at(3, 2), Context: "tick", Op: "read", Variable: "other", Value: "7"}}, 40)
	long.Trace = slices.Concat(long.Trace[:2], filler, []result.Step{{Context: "tick", Op: "skip", Value: "309 steps"}}, long.Trace[2:3], filler, long.Trace[3:])
	findings := []result.Finding{long}
	for i := range 90 {
		f := lostUpdate(0)
		f.Severity, f.Variables, f.Accesses[1].Line = result.Warning, []string{fmt.Sprint("stepper_error_", i/3, strings.Repeat("_long", 12))}, 1+i%3
		findings = append(findings, f)
	}
	r := finished(t, findings...)
	r.Sharing[0].Variable = "st"
	for i := range 60 {
		r.Sharing = append(r.Sharing, result.Use{Variable: fmt.Sprint("quiet", i), Context: "main", Reads: true})
	}
	return r
}

func TestHTMLInABrowser(t *testing.T) {
	b := newBrowser(t)
	inProject(t, strings.Replace(counterSource, "count++;", "count++; // "+markup, 1))
	page := render(t, firmware(t), Options{Format: "html"})
	check := func(name string, width int, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			b.t = t
			b.open(page, width)
			test(t)
		})
	}
	const openFirst = `document.querySelector(".cause summary").click()`

	check("the first screen tells a gap from a proof", 390, func(t *testing.T) {
		r := finished(t)
		b.open(render(t, r, Options{Format: "html"}), 390)
		assert.Contains(t, b.see("header"), "nothing is left open")
		r.Shard, r.Model.Unchecked = "1/2", []result.Gap{{What: "send has no body", Add: "add its file"}}
		b.open(render(t, r, Options{Format: "html"}), 390)
		assert.Regexp(t, `(?s)no pass for the whole firmware.*only shard 1/2.*send has no body add its file`, b.see("header"))
		assert.Less(t, b.eval(`byId("gaps").getBoundingClientRect().bottom`), 800.0)
	})
	check("causes fold, and are counted as in the header", 1280, func(t *testing.T) {
		assert.Equal(t, "irqcheck 1 error, 30 warnings|1 error|30 warnings", b.see("h1, h2"))
		assert.Equal(t, 31.0, b.eval(`document.querySelectorAll(".cause:not([open])").length`))
	})
	check("a filter matches whole names and levels", 1280, func(t *testing.T) {
		for text, want := range map[string]string{"st": "1 error", "error": "1 error", "warning": "30 warnings", "stepper_error_29": "1 warning", "note": ""} {
			b.filter(text)
			assert.Equal(t, want, b.see("h2"), text)
		}
	})
	check("the address survives reload and Back", 1280, func(t *testing.T) {
		b.filter("warning")
		b.eval(openFirst + `; document.querySelector(".members summary").click()`)
		b.follow(`document.querySelectorAll(".members a")[2].click()`)
		chosen := b.see(".cause[open] h3")
		assert.Contains(t, chosen, "counter.c:6, counter.c:3")
		b.load("Page.reload", nil)
		assert.Equal(t, chosen, b.see(".cause[open] h3"))
		b.follow(`document.querySelector("nav a").click()`)
		assert.Equal(t, "1 error|30 warnings", b.see("h2"))
		b.follow(`history.back()`)
		assert.Equal(t, []any{"warning", "30 warnings", chosen}, []any{b.eval(`byId("q").value`), b.see("h2"), b.see(".cause[open] h3")})
	})
	check("a long trace shows its accesses and switches together", 1280, func(t *testing.T) {
		b.eval(openFirst)
		assert.Equal(t, "main: read count = 0 (1)|tick: arrive|tick: ... 309 steps|tick: write count = 1 (2)|tick: return|main: write count = 1 (3)", b.see(".cell"))
		assert.Less(t, b.eval(`document.querySelector(".steps").offsetHeight`), 400.0)
		assert.Greater(t, b.eval(`document.querySelector(".source").offsetWidth`), 500.0)
		b.eval(`document.querySelectorAll(".access")[1].click()`)
		assert.Equal(t, "3    count++; // "+markup+"|count = 1", b.see(".here, .values code"), "no value from ahead of the gap")
		assert.Equal(t, "+    mask();|+    unmask();", b.see(".added"))
		assert.Empty(t, b.see("img"))
		assert.NotContains(t, page, "http://", "the page loads nothing")
	})
	check("the table leads to findings", 1280, func(t *testing.T) {
		b.follow(`document.querySelector("[data-view=sharing]").click()`)
		assert.Equal(t, "st|1 error|main also reads; unprotected|", b.see("tbody tr:first-child > *"))
		assert.InDelta(t, 0, b.eval(`scrollTo(0, 900); document.querySelector("thead th").getBoundingClientRect().top`), 1)
		b.follow(`document.querySelector("tbody a").click()`)
		assert.Equal(t, "1 error", b.see("h2"))
	})
	check("the keyboard gets to the trace at once", 1280, func(t *testing.T) {
		b.press(slices.Repeat([]string{"Tab"}, 7)...)
		b.press("Enter", "Tab", "Tab", "Enter", "ArrowRight")
		assert.Equal(t, "Next →|Step 3 of 86", b.see(":focus, [role=status]"))
	})
	check("nothing runs off a phone", 390, func(t *testing.T) {
		b.eval(`for (const summary of document.querySelectorAll(".cause > summary")) summary.click()`)
		for _, view := range []string{"sharing", "model", "findings"} {
			b.follow(`location.hash = "view=` + view + `"`)
			if view == "findings" {
				b.eval(openFirst)
			}
			assert.LessOrEqual(t, b.eval(`document.documentElement.scrollWidth`), 390.0, view)
		}
	})
	check("print has everything", 1280, func(t *testing.T) {
		b.eval(`addEventListener("beforeprint", () => { window.printed = document.querySelectorAll(".cause[open] .trace, tbody tr").length })`)
		pdf, err := base64.StdEncoding.DecodeString(fmt.Sprint(b.call("Page.printToPDF", nil)["data"]))
		require.NoError(t, err)
		assert.Greater(t, len(regexp.MustCompile(`/Type /Page\b`).FindAll(pdf, -1)), 10)
		assert.Equal(t, 31.0+62, b.eval("printed"))
	})
}
