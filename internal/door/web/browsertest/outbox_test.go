package browsertest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"crows.example/crows"
)

// onPosts has a handler take the posts of messages in the server's place.
func (s *site) onPosts(take func(http.ResponseWriter, *http.Request, http.Handler)) {
	s.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/messages") {
			take(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// cutOff turns away all but the page's files, as a proxy would whose server is down.
func (s *site) cutOff() {
	s.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/assets/") {
			next.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
}

// poll has the tab look at the server now.
func (b *tab) poll() { b.run("dispatchEvent(new Event('online'))") }

func (s *site) wantLog(nest, want string) {
	s.t.Helper()
	var bodies []string
	for _, message := range s.log(nest) {
		bodies = append(bodies, message.Body)
	}
	if got := strings.Join(bodies, " "); got != want {
		s.t.Errorf("the log reads %q, want %q", got, want)
	}
}

const outboxIsEmpty = "!Object.keys(localStorage).some((key) => key.includes('outbox'))"

func TestEachSendIsStoredOnce(t *testing.T) {
	s := startSite(t)
	s.createNest(crows.Nest{Name: "quiet", Quiet: true})
	b := s.open("/nests/quiet")

	// Time is up only when the test says so.
	const stopTime = "(window.timers = []), (AbortSignal.timeout = () => timers[timers.push(new AbortController()) - 1].signal)"
	b.run(stopTime)

	// Sent twice, and the nest is left meanwhile.
	slow := make(chan struct{})
	s.onPosts(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		<-slow
		next.ServeHTTP(w, r)
	})
	b.send("first")
	b.press("Enter")
	b.click("Send")
	b.send("second")
	b.click("general")
	b.see("h1", "general")
	b.click("quiet")
	b.until("all('.outgoing').length === 2 && box().value === ''")
	close(slow)
	b.seqs(1, 2)

	// Stored, but the reply is lost.
	s.onPosts(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	})
	b.send("third")
	b.until("Object.values(localStorage).some((letter) => letter.includes('failedAt'))")
	b.seqs(1, 2, 3)
	b.gone(".outgoing, [role=alert]")
	b.run("Object.keys(localStorage).forEach((key) => (localStorage[key] = localStorage[key].replace(/(failedAt.:)\\d+/, '$11')))")
	s.intercept(nil)
	b.do(chromedp.Reload())
	b.until("box() && " + outboxIsEmpty)

	// One hangs twice, and is passed over.
	hung, hangs := make(chan struct{}), atomic.Int32{}
	s.onPosts(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		if hangs.Add(1) == 2 {
			s.intercept(nil)
		}
		_, _ = io.Copy(io.Discard, r.Body)
		hung <- struct{}{}
		<-r.Context().Done()
	})
	b.run(stopTime)
	b.send("hung")
	b.send("later")
	for range 2 {
		<-hung
		b.run("timers.forEach((timer) => timer.abort(new DOMException('', 'TimeoutError')))")
	}
	b.see("article", "later")
	b.see("article", "hung")
	b.until(outboxIsEmpty)
	s.wantLog("quiet", "first second third later hung")
}

func TestAnOutageLosesNothing(t *testing.T) {
	s := startSite(t)
	s.createNest(crows.Nest{Name: "quiet", Quiet: true})
	b := s.open("/nests/quiet")
	b.send("@Nobody hello")
	b.see(".outgoing", "Not sent")
	s.cutOff()
	b.send("one")
	b.send("two")
	b.write("a draft")
	b.see(".outgoing", "trying again")
	b.inspect(axeSource(t), "outbox")

	b.click("Sign out")
	b.see("dialog", "3 messages not yet sent")
	b.click("Sign out")
	b.see("dialog [role=alert]", "cannot be reached")
	b.click("Cancel")
	b.click("general")
	b.see("main", "did not open")

	s.intercept(nil)
	b.poll()
	b.see("h1", "general")
	b.click("quiet")
	b.seqs(1, 2)
	b.check("box().value === 'a draft'")
	s.wantLog("quiet", "one two")
}

func TestTabsShareADraftThatQuotesNothingErased(t *testing.T) {
	s := startSite(t)
	answer := s.ask(crows.Post{Body: "@Hugin hello"}).Replies[0]
	first := s.open("/nests/general")
	second := first.another("/nests/general")
	first.click("Reply to Hugin")
	first.write("begun here")
	second.until("box().value === 'begun here' && seen('.replying', 'has answered')")
	second.fill("Message", "begun here, ended there")
	first.until("box().value === 'begun here, ended there'")

	first.act("Hugin has answered", "Erase")
	first.click("Erase")
	first.until("document.activeElement.dataset.id === %s", answer.ID)
	for _, b := range []*tab{first, second} {
		b.gone(".replying")
		b.check("box().value === 'begun here, ended there'")
	}
}
