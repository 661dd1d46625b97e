package browsertest

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience only ends a test that would hang: nothing is measured by it.
const patience = 2 * time.Minute

//go:embed probe.js
var probe string

// tab is a browser tab, used as a person uses one: with the mouse and keys, by what things are called.
type tab struct {
	t    testing.TB
	ctx  context.Context
	site *site
}

// stranger opens a tab in a browser profile of its own.
func (s *site) stranger() *tab {
	root, err := browser()
	must(s.t, err)
	return s.newTab(root, chromedp.WithNewBrowserContext())
}

// open signs the owner in, at an address of the site.
func (s *site) open(path string) *tab {
	return s.stranger().signIn(path, ownerToken)
}

// another opens one more tab in the same profile.
func (b *tab) another(path string) *tab {
	other := b.site.newTab(b.ctx)
	other.goTo(path)
	other.see("main h1", "")
	return other
}

func (s *site) newTab(parent context.Context, options ...chromedp.ContextOption) *tab {
	// Any uncaught exception, or breach of the page's policy, fails the test.
	ctx, cancel := chromedp.NewContext(parent, append(options, chromedp.WithListener(func(event any) {
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			s.t.Errorf("the page threw: %v", e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			if e.Entry.Source == "security" {
				s.t.Errorf("the browser reports: %s", e.Entry.Text)
			}
		}
	}))...)
	s.t.Cleanup(cancel)
	b := &tab{t: s.t, ctx: ctx, site: s}
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	must(s.t, err)
	b.resize(1280, 800)
	b.prefer("light")
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) resize(width, height int64) {
	b.do(chromedp.EmulateViewport(width, height))
}

// prefer sets the system's theme. It also stills the animations, which are costly without a GPU.
func (b *tab) prefer(scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	must(b.t, err)
}

func (b *tab) goTo(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.site.url + path))
}

func (b *tab) signIn(path, token string) *tab {
	b.t.Helper()
	b.goTo(path + "?token=" + token)
	b.see("main h1", "")
	return b
}

// eval gives an expression's value. It may use probe.js, and its %s stand for args as JSON.
func eval[T any](b *tab, expression string, args ...any) T {
	b.t.Helper()
	value, err := tryEval[T](b, expression, args)
	must(b.t, err)
	return value
}

func tryEval[T any](b *tab, expression string, args []any) (T, error) {
	script := fmt.Sprintf("(async () => { %s\nreturn (%s) })()", strings.ReplaceAll(probe, "export ", ""), withArgs(expression, args))
	return chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

func withArgs(expression string, args []any) string {
	for _, arg := range args {
		text, _ := json.Marshal(arg)
		expression = strings.Replace(expression, "%s", string(text), 1)
	}
	return expression
}

// run runs an expression for its effect.
func (b *tab) run(expression string, args ...any) {
	b.t.Helper()
	eval[bool](b, "await ("+expression+"), true", args...)
}

// until waits for a condition, across reloads of the page.
func (b *tab) until(condition string, args ...any) {
	b.t.Helper()
	var err error
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		var met bool
		if met, err = tryEval[bool](b, "await soon(() => "+condition+")", args); met {
			return
		}
	}
	b.t.Fatalf("waited in vain for %s (%v); the page reads:\n%s", withArgs(condition, args), err, eval[string](b, "document.body.innerText.slice(-3000)"))
}

// check fails unless a condition holds now.
func (b *tab) check(condition string, args ...any) {
	b.t.Helper()
	if !eval[bool](b, "Boolean("+condition+")", args...) {
		b.t.Fatalf("not so: %s; the page reads:\n%s", withArgs(condition, args), eval[string](b, "document.body.innerText.slice(-3000)"))
	}
}

// see waits until a visible element that matches a selector holds a text.
func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until("seen(%s, %s)", selector, text)
}

func (b *tab) gone(selector string) {
	b.t.Helper()
	b.until("!seen(%s)", selector)
}

// click clicks the control with this name: the last, if there are several.
func (b *tab) click(name string) {
	b.t.Helper()
	b.clickOn("control(%s)", name)
}

// act uses one of the actions of the message that holds a text.
func (b *tab) act(text, action string) {
	b.t.Helper()
	b.see("article", text)
	at := eval[[2]float64](b, "await middle(() => seen('article', %s).querySelector('.byline'))", text)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[0], at[1]))
	b.clickOn("control(%s, seen('article', %s))", action, text)
}

func (b *tab) clickOn(element string, args ...any) {
	b.t.Helper()
	b.until(element, args...)
	at := eval[[2]float64](b, "await middle(() => "+element+")", args...)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// fill replaces the text of the field with this name.
func (b *tab) fill(name, text string) {
	b.t.Helper()
	b.until("control(%s).select", name)
	b.run("(control(%s).focus(), control(%s).select())", name, name)
	b.write(text)
}

func (b *tab) choose(name, value string) {
	b.t.Helper()
	b.until("control(%s)", name)
	b.run("Object.assign(control(%s), {value: %s}).dispatchEvent(new Event('input', {bubbles: true}))", name, value)
}

// write types into whatever has the focus.
func (b *tab) write(text string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	must(b.t, err)
}

var keyCodes = map[string]int64{"Tab": 9, "Enter": 13, "Escape": 27, "ArrowUp": 38, "ArrowDown": 40, "k": 75, "r": 82}

// press presses keys, such as "Enter" or "Ctrl+k".
func (b *tab) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		parts := strings.Split(key, "+")
		event := input.DispatchKeyEventParams{Key: parts[len(parts)-1]}
		for _, modifier := range parts[:len(parts)-1] {
			event.Modifiers |= map[string]int64{"Ctrl": 2, "Shift": 8}[modifier]
		}
		event.WindowsVirtualKeyCode = keyCodes[event.Key]
		if event.Key == "Enter" {
			event.Text = "\r"
		}
		for _, event.Type = range []input.DispatchKeyEventType{"keyDown", "keyUp"} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
			must(b.t, err)
		}
	}
}

func (b *tab) send(text string) {
	b.t.Helper()
	b.fill("Message", text)
	b.press("Enter")
}

// drop drags files from the desktop to the middle of the page, at a height.
func (b *tab) drop(y float64, paths ...string) {
	b.t.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "dragOver", "dragOver", "drop"} {
		_, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 640, Y: y, Data: data})
		must(b.t, err)
	}
}

// seqs waits until the log shows just these messages, in this order.
func (b *tab) seqs(want ...int) {
	b.t.Helper()
	b.until("String(seqs()) === String(%s)", want)
}
