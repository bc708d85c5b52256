//go:build live

package serve_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A browser is one tab of headless Chromium, driven over the DevTools protocol's
// pipe. A driver library would end up in the module graph of every user.
type browser struct {
	*testing.T
	commands, answers *os.File
	reader            *bufio.Reader
	session           string
	sent              int
	// requested has the URL of every request, and faults each exception, alert and breach of policy.
	requested, faults []string
}

type params = map[string]any

func launch(t *testing.T, url string) *browser {
	program := os.Getenv("AGENTICA_LIVE_CHROMIUM")
	if program == "" {
		t.Skip("AGENTICA_LIVE_CHROMIUM is not set; run make live ONLY=browser")
	}
	b := &browser{T: t}
	in, commands, err := os.Pipe()
	b.check(err)
	answers, out, err := os.Pipe()
	b.check(err)
	b.commands, b.answers, b.reader = commands, answers, bufio.NewReader(answers)
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + t.TempDir(), "--disable-gpu", "--disable-dev-shm-usage",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--no-proxy-server", "--hide-scrollbars",
		"--font-render-hinting=none", "--disable-lcd-text", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Getuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium has none for root
	}
	cmd := exec.Command(program, args...)
	cmd.ExtraFiles = []*os.File{in, out}
	b.check(cmd.Start())
	in.Close()
	out.Close()
	t.Cleanup(func() {
		commands.Close() // which ends the browser
		overdue := time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		overdue.Stop()
		answers.Close()
		if len(b.faults) > 0 {
			t.Errorf("the page had faults:\n%s", strings.Join(b.faults, "\n"))
		}
	})

	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Network", "Log"} {
		b.call(domain+".enable", params{}, nil)
	}
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
	b.resize(1280, 860, 1)
	b.call("Page.navigate", params{"url": url}, nil)
	return b
}

func (b *browser) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *browser) call(method string, p params, result any) {
	b.Helper()
	b.check(b.try(method, p, result))
}

func (b *browser) try(method string, p params, result any) error {
	b.Helper()
	b.sent++
	message := params{"id": b.sent, "method": method, "params": p}
	if b.session != "" {
		message["sessionId"] = b.session
	}
	data, err := json.Marshal(message)
	b.check(err)
	_, err = b.commands.Write(append(data, 0))
	b.check(err)
	b.check(b.answers.SetReadDeadline(time.Now().Add(2 * time.Minute)))
	for {
		data, err := b.reader.ReadBytes(0)
		b.check(err)
		var m struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
			Params        struct {
				Request struct{ URL string }
				Entry   struct{ Source string }
			}
		}
		b.check(json.Unmarshal(data[:len(data)-1], &m))
		switch {
		case m.Method == "Network.requestWillBeSent":
			b.requested = append(b.requested, m.Params.Request.URL)
		case m.Method == "Runtime.exceptionThrown", m.Method == "Page.javascriptDialogOpening", m.Params.Entry.Source == "security":
			b.faults = append(b.faults, string(data))
		case m.ID != b.sent:
		case m.Error != nil:
			return fmt.Errorf("%s: %s", method, m.Error)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
}

// wait returns the value of a JavaScript expression once it is truthy. In it, q is querySelector.
func (b *browser) wait(expression string) any {
	b.Helper()
	var got struct{ Result struct{ Value any } }
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		script := "{ const q = s => document.querySelector(s); (" + expression + ") || null }"
		// It fails while the page is loading.
		if b.try("Runtime.evaluate", params{"expression": script, "returnByValue": true}, &got) == nil && got.Result.Value != nil {
			return got.Result.Value
		}
	}
	b.call("Runtime.evaluate", params{"expression": "document.body.innerText"}, &got)
	b.Fatalf("never true: %s\nthe page says:\n%v", expression, got.Result.Value)
	return nil
}

// see waits until a visible element that matches selector has the text.
func (b *browser) see(selector, text string) {
	b.Helper()
	b.wait(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))", selector, text))
}

// click presses the mouse on an element, once nothing covers it.
func (b *browser) click(selector string) {
	b.Helper()
	at := b.wait(fmt.Sprintf(`(e => {
		e.scrollIntoView({block: 'nearest'});
		const r = e.getBoundingClientRect(), x = r.x + r.width / 2, y = r.y + r.height / 2;
		return e.contains(document.elementFromPoint(x, y)) && [x, y];
	})(q(%q))`, selector)).([]any)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1}, nil)
	}
}

func (b *browser) write(text string) { b.call("Input.insertText", params{"text": text}, nil) }

func (b *browser) press(keys ...string) {
	for _, key := range keys {
		key, control := strings.CutPrefix(key, "Ctrl+")
		p := params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "a": 65, "k": 75}[key]}
		if key == "Enter" {
			p["text"] = "\r"
		}
		if control {
			p["modifiers"] = 2
		}
		b.call("Input.dispatchKeyEvent", p, nil)
		p["type"] = "keyUp"
		b.call("Input.dispatchKeyEvent", p, nil)
	}
}

// tabTo presses Tab until an element has the focus.
func (b *browser) tabTo(selector string) {
	b.Helper()
	for range 12 {
		b.press("Tab")
		if b.wait(fmt.Sprintf("String(document.activeElement.matches(%q))", selector)) == "true" {
			return
		}
	}
	b.Fatalf("Tab does not reach %s", selector)
}

// say sends a message from the keyboard, once the page is ready for one.
func (b *browser) say(text string) {
	b.Helper()
	b.wait("q('.ready #message:focus') && q('#stop').hidden")
	b.write(text)
	b.press("Enter")
	b.wait("!q('#message').value")
}

func (b *browser) reload() {
	b.wait("window.stale = true")
	b.call("Page.reload", params{}, nil)
	b.wait("!window.stale && q('.ready')")
}

func (b *browser) resize(width, height int, scale float64) {
	phone := width < 500
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": scale, "mobile": phone}, nil)
	b.call("Emulation.setTouchEmulationEnabled", params{"enabled": phone}, nil)
}

func (b *browser) prefer(scheme string) {
	b.call("Emulation.setEmulatedMedia", params{"features": []params{
		{"name": "prefers-color-scheme", "value": scheme}, {"name": "prefers-reduced-motion", "value": "reduce"},
	}}, nil)
}

// shoot checks that nothing sticks out sideways, and saves a picture in AGENTICA_SCREENSHOTS.
func (b *browser) shoot(name string) {
	b.Helper()
	b.wait("['body', '#scroller', '#tool'].every(s => q(s).scrollWidth <= q(s).clientWidth)")
	if dir := os.Getenv("AGENTICA_SCREENSHOTS"); dir != "" {
		var picture struct{ Data []byte }
		b.call("Page.captureScreenshot", params{}, &picture)
		b.check(os.WriteFile(filepath.Join(dir, name+".png"), picture.Data, 0o644))
	}
}
