package report

import (
	"context"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/testenv"
)

const markup = `</script><img src=x onerror="alert(1)">`

// driver uses the page as a reader would, and replaces it with what it saw.
const driver = `<script>
const seen = [];
const see = (selector) => seen.push([...document.querySelectorAll(selector)].map((n) => n.textContent.trim()).join("|"));
const enter = (id, value) => { byId(id).value = value; byId(id).dispatchEvent(new Event("input")); };
see(".entry .level"); see(".timeline th"); see(".stage .here");
document.querySelectorAll(".controls button")[1].click();
document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
see(".stage .here"); see(".values dt, .values dd");
enter("search", "masked refuted"); see(".entry .level");
enter("search", ""); enter("kind", "torn"); see("#detail h2");
document.querySelector("[data-view=sharing]").click();
see("main:not([hidden]) td"); see("img");
document.body.textContent = seen.join("\n");
</script>`

func TestHTMLInABrowser(t *testing.T) {
	testenv.Need(t, "chromium")
	inProject(t, strings.Replace(counterSource, "count++;", "count++; // "+markup, 1))
	r := mixed(t)
	r.Findings[1].Variables, r.Model.Bodiless = []string{markup}, []string{markup}
	page := render(t, r, Options{Format: "html"})
	assert.NotContains(t, page, markup)
	assert.NotContains(t, page, "http://", "the page loads nothing")

	assert.Equal(t, []string{
		"error|warning|note|unknown|refuted",
		"main|tick",
		"6    int old = count;read count = 0",
		"3    count++; // " + markup + "write count = 1",
		"count|1",
		"refuted",
		"warningtorn access on " + markup + " possible",
		"reads, writesunprotected|writesline 1 masked",
		"",
	}, browse(t, page+driver))
}

func browse(t *testing.T, page string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	writeFile(t, path, page)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom", "file://" + path,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, "chromium", args...).Output()
	require.NoError(t, err)
	_, body, _ := strings.Cut(string(dom), "<body>")
	body, _, _ = strings.Cut(body, "</body>")
	return strings.Split(html.UnescapeString(body), "\n")
}
