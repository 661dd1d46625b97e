package browsertest

import (
	"errors"
	"net/http"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"crows.example/crows"
)

func TestAClickDecidesOnlyTheCardThatWasRead(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t), axeSource(t)
	s.withNotesTool()()
	s.start().grantNotes("Hugin")
	s.brain.add("Hugin", line{tool: `{"text":"first"}` + "\n" + `{"text":"second"}`})
	b := s.open("/nests/general")
	b.send("@Hugin take two notes")
	b.until("seen('nav .asking', 'first') && seen('nav .asking', 'second')")
	b.inspect(axe, "approvals")

	// The second click lands on the next card as soon as that is there.
	b.run(`new MutationObserver((_, observer) => {
		if (!seen(".approval", "second")) return;
		observer.disconnect();
		window.clicked = control("Allow").dispatchEvent(new MouseEvent("click", {detail: 1, bubbles: true})) || true;
	}).observe(log(), {childList: true, subtree: true})`)
	b.click("Allow")
	b.until("window.clicked")
	b.click("Deny")
	b.see("article", "Hugin has answered")
	b.see("article", "Allowed notes/write_note Denied notes/write_note")
	b.photograph("decided")
}

func TestOldMessagesAreQuotedAndTheirRetriesKnown(t *testing.T) {
	s := startSite(t)
	s.brain.add("Hugin", line{err: errors.New("the balance is empty")})
	asked := s.ask(crows.Post{Body: "@Hugin the old question"}).Message
	for i := range 130 {
		s.say("general", "line %d, which is long enough to fill the page\n\nand more", i)
	}
	_, err := s.flock.Retry(t.Context(), "general", asked.ID)
	must(t, err)
	_, err = s.flock.Wait(t.Context(), "general", asked.ID)
	must(t, err)
	middle := s.log("general")[0]
	s.post("general", crows.Post{Kind: crows.Say, Body: "about that", RefersTo: middle.ID})

	b := s.open("/nests/general")
	b.see(".quotation", "which is long enough")
	b.goTo("/nests/general?at=n1m10")
	b.see(".stall", "retried")
	b.check("!control('Retry')")
}

func TestEnterInSearchWaitsForItsOwnResults(t *testing.T) {
	s := startSite(t)
	s.say("general", "about rye")
	s.say("general", "about spelt")
	b := s.open("/usage")
	b.press("Ctrl+k")
	b.fill("Search", "rye")
	b.see("dialog mark", "rye")
	entered := make(chan struct{})
	s.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		<-entered
		next.ServeHTTP(w, r)
	})
	b.fill("Search", "spelt")
	b.press("Enter")
	close(entered)
	b.see(".revealed", "spelt")
}

func TestMathsPicturesAndAPhonesKeyboard(t *testing.T) {
	s, axe := startSite(t), axeSource(t)
	s.brain.says("Hugin", `At $5 or $10, 2*3*4 = 24; see __init__.py in C:\Users\me\_data\*.csv. The roots of $ax^2+bx+c$ are
$$
x = \frac{-b \pm \sqrt{b^2-4ac}}{2a}
$$
\[\begin{aligned} \sum_{i=1}^n i &= \frac{n(n+1)}{2} \\ A &= \begin{pmatrix}1&2\\3&4\end{pmatrix} + \int_0^\infty e^{-x}\,dx + \text{a tail that is too long for a phone} \end{aligned}\]`)
	s.ask(crows.Post{Body: "@Hugin solve it", Attachments: []crows.Upload{{Name: "sky.png", Data: picture(t)}}})
	b := s.open("/nests/general")
	b.see(".prose", `At $5 or $10, 2*3*4 = 24; see __init__.py in C:\Users\me\_data\*.csv.`)
	b.check("all('math').length === 3 && rect(all('mfrac')[0]).height > 30")
	b.check("getComputedStyle(seen('.picture img')).objectFit === 'contain'")
	b.inspect(axe, "maths")
	b.clickOn("seen('.picture')")
	b.until("rect(seen('dialog img')).width === 240")
	b.inspect(axe, "picture")
	b.press("Escape")

	b.resize(360, 740)
	_, err := chromedp.Call(b.ctx, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	must(t, err)
	b.until("matchMedia('(pointer: coarse)').matches")
	b.send("one line")
	b.check("box().value === 'one line\\n'")
	b.check("all('main button').filter(visible).every((button) => rect(button).height >= 44 && rect(button).width >= 44)")
	b.photograph("touch")
}
