package browsertest

import (
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
)

func (s *site) again(answer crows.Message) {
	_, err := s.flock.View().Threads.Again(s.t.Context(), "general", answer.ID, record.Choice{})
	must(s.t, err)
	_, err = s.flock.Wait(s.t.Context(), "general", answer.ID)
	must(s.t, err)
}

func TestTheCrowGetsTheVersionThatTheLogShows(t *testing.T) {
	s := startSite(t)
	s.brain.says("Hugin", "Name it Ember.", "Name it Cinder.", "Ember, then.")
	first := s.ask(crows.Post{Body: "@Hugin a name for the rye?"})
	s.again(first.Replies[0])
	b := s.open("/nests/general").onPhone()
	b.tapOn("seen('.prose', 'Cinder')") // its actions are now out
	b.until("getComputedStyle(seen('article', 'Cinder').querySelector('.actions')).opacity === '1'")
	b.fits("actions")
	b.tap("Compare")
	b.see(".side-by-side", "Ember")
	b.tap("Close")
	b.tap("Earlier version")
	b.see(".replaced .notice", "unless you keep this one or write on")
	b.fits("version")
	b.fill("Message", "@Hugin why that?")
	b.tap("Send")
	b.seqs(1, 2, 4, 5)
	b.gone(".replaced")
	log := s.log("general")
	if prompt := s.prompt(log[3]); !strings.Contains(prompt, "Ember") || strings.Contains(prompt, "Cinder") || log[1].Pinned || log[2].Pinned {
		t.Errorf("the crow was told %q", prompt)
	}

	b.tap("Later version")
	b.tap("Keep this version")
	b.gone(".replaced")
	b.goTo("/nests/general")
	b.seqs(1, 3, 4, 5)

	// A branch has what its message saw, and shows that.
	branch, err := s.flock.CreateTopic(t.Context(), "general", crows.NewTopic{From: log[4].ID})
	must(t, err)
	b.goTo("/nests/general?topic=" + branch.ID)
	b.see(".fork", "Name it Ember.")
	b.check("!seen('.fork', 'Cinder')")
	b.fits("branch")

	b.goTo("/nests/general?at=" + log[1].ID)
	b.see(".revealed.replaced", "Ember")
	b.tapOn("control('Branch from here', seen('.revealed'))")
	b.see(".fork", "Name it Ember.")
	b.fill("Message", "@Hugin and for the spelt?")
	b.tap("Send")
	b.seqs(6, 7)
	if prompt := s.prompt(s.log("general")[5]); !strings.Contains(prompt, "Ember") || strings.Contains(prompt, "Cinder") {
		t.Errorf("in a branch from a replaced answer, the crow was told %q", prompt)
	}
}

func TestAnEditSaysWhoAnswersAndWhatItReplacedIsMarked(t *testing.T) {
	s := startSite(t)
	topic, err := s.flock.CreateTopic(t.Context(), "general", crows.NewTopic{Title: "Orchard"})
	must(t, err)
	asked := s.ask(crows.Post{Topic: topic.ID, Body: "@all about quinces"})
	_, err = s.flock.Pin(t.Context(), "general", asked.Replies[0].ID, true)
	must(t, err)
	b := s.open("/nests/general")
	b.goTo("/nests/general?topic=" + topic.ID)
	b.act("about quinces", "Edit")
	b.see("dialog .plan", "answer at once")
	b.fill("Your message", "@Munin about medlars")
	b.see("dialog .plan", "Munin answers · 1 call")
	b.click("Save and send")
	b.seqs(5, 6)
	b.see("article[data-seq='6'] .pinned", "Pinned")
	b.until("document.activeElement === box()")
	b.act("Munin has answered", "Again")
	b.click("The crow’s own model")
	b.seqs(5, 7)
	b.until("document.activeElement === box()")

	b.onPhone().press("Ctrl+k")
	b.see("dialog[open]", "")
	b.fill("Search", "quinces")
	b.see(".result", "general / Orchard · Today replaced")
	b.fits("search")
	b.press("Enter")
	b.see(".revealed.replaced", "Keep this version")
	b.run("middle(() => seen('.revealed .tag', 'replaced'))") // the actions do not cover it
	b.fits("replaced")
	b.fill("Message", "@Munin go on") // a link is no choice, so the log goes back to what the crow gets
	b.tap("Send")
	b.seqs(5, 7, 8, 9)
}

func TestAReplacedVerdictIsMarked(t *testing.T) {
	s := startSite(t)
	s.brain.says("Hugin", "ANSWER: rye")
	s.brain.add("Munin", line{text: "KIND: deliver"}, line{text: "ANSWER: rye"})
	g := s.flock.Guardrails()
	g.MaxAttempts = 1
	must(t, s.flock.Configure(crows.Settings{Guardrails: g, Providers: []crows.Provider{{Brain: s.brain, Model: "scripted"}}}))
	s.ask(crows.Post{Body: "@all @Hugin @Munin which?", Invited: new(2), Verdict: "vote"})
	b := s.open("/nests/general")
	b.click("Retry")
	b.see(".verdict:not(.replaced)", "Unanimous")
	b.see(".verdict.replaced .tag", "replaced")
}

func TestANestOpensAtItsFirstUnreadMessage(t *testing.T) {
	s := startSite(t)
	token, err := s.flock.View().People.AddPerson(t.Context(), "ada", "general")
	must(t, err)
	var mention crows.Message
	for i := range 130 {
		if s.say("general", "a note"); i == 20 {
			mention = s.say("general", "@ada the oven is cold")
		}
	}
	b := s.stranger().onPhone().signIn("/nests/general", token)
	b.until("inView(seen('article', 'the oven is cold')) && inView(seen('.rule.new'))")
	b.fits("unread")
	b.check("document.title.startsWith('(')")
	b.tap("Jump to the latest")
	b.until("atBottom() && !document.title.startsWith('(')")

	b.tap("Documents")
	b.see("h1", "Documents")
	s.post("general", crows.Post{Kind: crows.Say, Body: "@ada the oven is warm", Replaces: mention.ID})
	_, err = s.flock.Erase(t.Context(), "general", s.say("general", "@ada never mind").ID)
	must(t, err)
	s.say("general", "one piece of news")
	b.until("document.title.startsWith('(1)') && !all('.badge').some((badge) => badge.textContent.includes('@'))")
}
