package browsertest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"crows.example/crows"
)

func upTo(from, to int) (seqs []int) {
	for seq := from; seq <= to; seq++ {
		seqs = append(seqs, seq)
	}
	return seqs
}

// filledSite gives a started site whose nest general holds n messages.
func filledSite(t testing.TB, n int) *site {
	s := newSite(t).start()
	s.stop()
	s.fill("general", int64(n))
	return s.start()
}

func TestARestartInMidStreamLosesAndDoublesNothing(t *testing.T) {
	s := startSite(t)
	secret := s.say("general", "a secret")
	s.brain.pauses("Hugin", "The lost half", "")
	resume := s.brain.pauses("Hugin", "The new half", " and the rest.")
	b := s.open("/nests/general")
	b.send("@Hugin go")
	b.see(".draft", "The lost half")

	s.stop()
	b.see("[role=status]", "Connection lost")
	// While the page is cut off, the log grows and changes.
	back := s.holdStreams()
	s.start().say("general", "said meanwhile")
	_, err := s.flock.Erase(t.Context(), "general", secret.ID)
	must(t, err)
	back()

	b.see(".draft", "The new half")
	resume()
	b.see("article", "The new half and the rest.")
	b.seqs(1, 2, 4, 3)
	b.until("!/lost half|a secret|Connection lost/.test(document.body.innerText) && !seen('.open-turn')")
}

func TestTwoTabs(t *testing.T) {
	s := startSite(t)
	s.createNest(crows.Nest{Name: "attic"})
	resume := s.brain.pauses("Hugin", "Seen in", " both.")
	first := s.open("/nests/general")
	first.send("@Hugin go")
	first.see(".draft", "Seen in")
	second := first.another("/nests/general")
	second.see(".draft", "Seen in")
	resume()

	second.act("Seen in both.", "Pin")
	first.see("article", "Pinned")
	first.act("Seen in both.", "Erase")
	first.click("Erase")
	second.see("article", "This message was erased")
	second.seqs(1, 2)

	s.say("attic", "one")
	s.say("attic", "two")
	first.see("nav a", "attic 2")
	first.until("document.title.startsWith('(2) ')")
	second.click("attic")
	first.gone(".badge")

	second.click("Sign out")
	first.see("button", "Sign in")
}

func TestMoreTabsThanConnections(t *testing.T) {
	s := startSite(t)
	tabs := []*tab{s.open("/nests/general")}
	for range 7 {
		tabs = append(tabs, tabs[0].another("/nests/general"))
	}
	tabs[0].send("@Hugin go")
	for _, b := range tabs {
		b.seqs(1, 2)
	}
}

func TestItScrollsByItselfOnlyAtTheBottom(t *testing.T) {
	t.Parallel()
	s := filledSite(t, 130)
	b := s.open("/nests/general")
	b.seqs(upTo(81, 130)...)
	s.say("general", "%s", strings.Repeat("tall\n", 20))
	b.until("seqs().at(-1) === 131 && atBottom()")

	b.run("(log().scrollTop -= 600, window.place = log().scrollTop)")
	s.say("general", "while reading")
	b.until("seqs().at(-1) === 132")
	b.check("log().scrollTop === place")

	// Older pages come in above without moving what is being read.
	b.run("(log().scrollTop = 0, window.place = rect(seen('article', 'line 81 ')).top)")
	b.seqs(upTo(31, 132)...)
	b.check("Math.abs(rect(seen('article', 'line 81 ')).top - place) < 2")
	b.run("log().scrollTop = 0")
	b.seqs(upTo(1, 132)...)

	b.click("Jump to the latest")
	b.until("atBottom() && !seen('.to-latest')")
}

func TestFollowingABusyNestKeepsThePageSmall(t *testing.T) {
	s := startSite(t)
	b := s.open("/nests/general")
	for i := range 600 {
		s.say("general", "line %d", i+1)
	}
	b.until("seqs().at(-1) === 600 && atBottom()")
	b.check("seqs().length < 500 && seqs().every((seq, i, all) => seq === all[0] + i)")
}

func TestSearchAndPermalinksJumpToTheMessage(t *testing.T) {
	t.Parallel()
	s := filledSite(t, 400)
	b := s.open("/nests/general")
	b.press("Ctrl+k")
	b.fill("Search", "LINE 120")
	b.see("dialog", "1 message found")
	b.press("Enter")
	b.until("inView(seen('.revealed', 'line 120 ')) && !seqs().includes(400)")

	// What is said meanwhile waits its turn, behind the pages between.
	s.say("general", "the newest")
	b.until("(log().scrollTop = log().scrollHeight, seqs().at(-1) === 401)")
	b.check("seqs().every((seq, i, all) => seq === all[0] + i)")

	b.run("navigator.clipboard.writeText = (text) => (window.copied = text)")
	b.act("line 398 ", "Copy text")
	b.until("copied === 'line **398** ends.'")
	b.act("line 398 ", "Copy link")
	b.see(".toast", "Link copied")
	link := eval[string](b, "copied")
	other := s.stranger()
	other.do(chromedp.Navigate(link))
	other.fill("Token", ownerToken)
	other.press("Enter")
	other.until("inView(seen('.revealed', 'line 398 '))")

	other.goTo("/nests/general?at=" + s.log("general")[0].ID)
	other.send("@Hugin from far back")
	other.until("inView(seen('article', 'Hugin has answered')) && atBottom()")

	other.goTo("/nests/general?at=n1m9999")
	other.see(".toast", "not in this nest")
	other.goTo("/nests/nowhere")
	other.see("main", "nowhere")
}

func TestAHugeNestOpensWithTheRequestsOfASmallOne(t *testing.T) {
	t.Parallel()
	var opened [][]string
	for _, size := range []int{100, 100_000} {
		s := filledSite(t, size)
		b := s.open("/nests/general")
		b.seqs(upTo(size-49, size)...)
		b.see(".plan", "Quill")
		s.say("general", "the stream is open")
		b.see("article", "the stream is open")
		// The session is asked for again every few seconds, whatever the nest.
		requests := slices.DeleteFunc(s.takeRequests(), func(r string) bool { return !strings.Contains(r, "/general") })
		slices.Sort(requests)
		opened = append(opened, requests)
	}
	if !slices.Equal(opened[0], opened[1]) {
		t.Errorf("the small one took\n%v\nand the huge one\n%v", opened[0], opened[1])
	}
}

// BenchmarkOpenNest reports the browser's own time from the start of a load until the newest
// message is on the page. The scripts are cached, as on every visit but the first.
func BenchmarkOpenNest(b *testing.B) {
	for _, size := range []int{100, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			s := filledSite(b, size)
			_, err := s.flock.View().Log.Search(b.Context(), "line", "", 1) // waits until the index has caught up
			must(b, err)
			tab := s.open("/nests/general")
			var times []float64
			for b.Loop() {
				tab.goTo("/nests/general")
				times = append(times, eval[float64](tab, "await soon(() => seqs().at(-1) === %s), performance.now()", size))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2], "median-ms")
		})
	}
}

func TestTheLogByKeyboardAlone(t *testing.T) {
	s := startSite(t)
	s.ask(crows.Post{Body: "@Hugin hello"})
	b := s.open("/nests/general")
	focused := func(name string) {
		t.Helper()
		b.until("document.activeElement === (control(%s) ?? seen('article', %s))", name, name)
	}
	b.press("ArrowUp", "ArrowUp", "ArrowDown")
	focused("Hugin has answered")
	b.press("Tab", "Tab", "Tab", "Tab", "Tab")
	focused("Pin")
	b.press("Enter")
	b.see("article", "Pinned")
	focused("Hugin has answered")
	b.press("r")
	b.see(".replying", "Hugin")
	b.check("document.activeElement === box() && !box().value")
}
