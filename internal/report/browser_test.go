package report

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/testenv"
)

type object = map[string]any

// browser is headless Chromium, driven by its DevTools protocol over two pipes.
type browser struct {
	t       *testing.T
	to      *os.File
	from    *bufio.Reader
	session string
	calls   int
	loads   int
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	testenv.Need(t, "chromium")
	commands, to, err := os.Pipe()
	require.NoError(t, err)
	from, replies, err := os.Pipe()
	require.NoError(t, err)
	profile, err := os.MkdirTemp("", "chromium") // its helpers may still write there as the test ends
	require.NoError(t, err)
	args := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + profile, "--remote-debugging-pipe",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	chromium := exec.CommandContext(ctx, "chromium", args...)
	chromium.ExtraFiles = []*os.File{commands, replies}
	require.NoError(t, chromium.Start())
	_, _ = commands.Close(), replies.Close()
	t.Cleanup(func() {
		_, _, _, _ = to.Close(), chromium.Wait(), from.Close(), os.RemoveAll(profile)
		cancel()
	})
	b := &browser{t: t, to: to, from: bufio.NewReader(from)}
	target := b.call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = fmt.Sprint(b.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"])
	b.call("Page.enable", nil)
	b.call("Runtime.enable", nil)
	return b
}

type message struct {
	ID        int    `json:"id,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
	Method    string `json:"method"`
	Params    object `json:"params,omitempty"`
	Result    object `json:"result,omitempty"`
	Error     object `json:"error,omitempty"`
}

func (b *browser) receive() (m message) {
	text, err := b.from.ReadBytes(0)
	require.NoError(b.t, err)
	require.NoError(b.t, json.Unmarshal(text[:len(text)-1], &m))
	require.NotEqual(b.t, "Runtime.exceptionThrown", m.Method, "%v", m.Params)
	if m.Method == "Page.loadEventFired" {
		b.loads++
	}
	return m
}

func (b *browser) call(method string, params object) object {
	b.calls++
	text, err := json.Marshal(message{ID: b.calls, SessionID: b.session, Method: method, Params: params})
	require.NoError(b.t, err)
	_, err = b.to.Write(append(text, 0))
	require.NoError(b.t, err)
	for {
		if m := b.receive(); m.ID == b.calls {
			require.Nil(b.t, m.Error, method)
			return m.Result
		}
	}
}

// load waits for the page that a method brings.
func (b *browser) load(method string, params object) {
	b.eval("0") // takes in the events so far
	before := b.loads
	for b.call(method, params); b.loads == before; {
		b.receive()
	}
}

func (b *browser) open(page string, width int) {
	path := filepath.Join(b.t.TempDir(), "report.html")
	writeFile(b.t, path, page)
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
	b.load("Page.navigate", object{"url": "file://" + path})
}

func (b *browser) eval(script string) any {
	b.t.Helper()
	reply := b.call("Runtime.evaluate", object{"expression": script, "returnByValue": true, "awaitPromise": true, "userGesture": true})
	require.Nil(b.t, reply["exceptionDetails"], script)
	return reply["result"].(object)["value"]
}

// follow runs a script that changes the address, and waits until the page has taken that in.
func (b *browser) follow(script string) {
	b.eval(`new Promise((done) => { addEventListener("hashchange", () => done(), { once: true }); ` + script + ` })`)
}

// see returns the text of each element that is rendered.
func (b *browser) see(selector string) any {
	return b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((n) => n.checkVisibility()).map((n) => n.textContent.trim()).join("|")`, selector))
}

func (b *browser) press(keys ...string) {
	for _, key := range keys {
		event := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "ArrowRight": 39}[key]}
		if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event)
	}
}

func (b *browser) filter(text string) {
	b.eval(`byId("q").focus(); byId("q").select()`)
	b.call("Input.insertText", object{"text": text})
}
