package browsertest

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"crows.example/crows"
)

// onPhone gives the tab a phone's width, and a finger in place of the mouse.
func (b *tab) onPhone() *tab {
	b.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateTouch))
	_, err := chromedp.Call(b.ctx, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	must(b.t, err)
	b.until("matchMedia('(pointer: coarse)').matches")
	return b
}

func (b *tab) tap(name string) {
	b.t.Helper()
	b.tapOn("control(%s)", name)
}

func (b *tab) tapOn(element string, args ...any) {
	b.t.Helper()
	b.until(element, args...)
	at := eval[[2]float64](b, "await middle(() => "+element+")", args...)
	for _, touch := range []input.DispatchTouchEventParams{{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: at[0], Y: at[1]}}}, {Type: "touchEnd", TouchPoints: []*input.TouchPoint{}}} {
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, touch)
		must(b.t, err)
	}
}

// fits checks that what a phone shows stays within its width, and photographs it in both themes.
func (b *tab) fits(name string) {
	b.t.Helper()
	if wide := eval[[]string](b, "overflowing()"); len(wide) > 0 {
		b.t.Errorf("%s does not fit: %v", name, wide)
	}
	for _, theme := range []string{"dark", "light"} {
		b.prefer(theme)
		b.photograph(name + "-phone-" + theme)
	}
}

func TestAPhoneShowsATopicsTitleAndLongSumsAndBackClosesTheReader(t *testing.T) {
	s := startSite(t)
	_, err := s.flock.PutDocument(t.Context(), "general", crows.Upload{Name: "leave.md", Data: []byte("Parental leave lasts sixteen weeks.")}, "")
	must(t, err)
	topic, err := s.flock.CreateTopic(t.Context(), "general", crows.NewTopic{Title: "Parental leave for the night shift"})
	must(t, err)
	sum := `$\frac{` + strings.Repeat("a_1 + b_2 + ", 9) + "z}{2}$"
	s.brain.says("Hugin", "## So "+sum+"\n\n- First "+sum+"\n- It \"lasts sixteen weeks\" [1].")
	s.ask(crows.Post{Topic: topic.ID, Body: "@Hugin parental leave?"})
	b := s.open("/usage").onPhone()
	b.goTo("/nests/general?topic=" + topic.ID)
	b.see("h1 bdi", "night shift")
	b.check("seen('h1 bdi').scrollWidth <= seen('h1 bdi').clientWidth && rect(seen('h1 bdi')).width > 250")
	b.check("all('.prose > :is(h2, ul)').filter((block) => (block.scrollLeft = 50, block.scrollLeft === 50)).length === 2")
	b.fits("topic")

	b.tapOn("seen('.cited-source')")
	b.see("dialog .aimed", "sixteen weeks")
	b.run("history.back()")
	b.gone("dialog")
	b.see("article", "parental leave?")
	b.tapOn("seen('.cited-source')")
	b.see("dialog .aimed", "sixteen weeks")
	b.tap("Close")
	b.gone("dialog")
	b.run("history.back()") // a dialog that was closed costs no press
	b.see("h1", "Usage")
}
