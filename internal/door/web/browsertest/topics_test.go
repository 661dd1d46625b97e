package browsertest

import (
	"strings"
	"testing"

	"crows.example/crows"
)

// prompt gives what the model was last sent in a message's thread.
func (s *site) prompt(m crows.Message) string {
	calls, err := s.flock.Trace(s.t.Context(), m.Nest, m.ID)
	must(s.t, err)
	var prompt strings.Builder
	for _, traced := range calls[len(calls)-1].Messages {
		prompt.WriteString(traced.Content)
	}
	return prompt.String()
}

func TestTopicsAndBranches(t *testing.T) {
	axe, s := axeSource(t), startSite(t)
	s.brain.says("Hugin", "Quinces are hard.", "Medlars must blet.", "Bake them.")
	s.ask(crows.Post{Body: "@Hugin about quinces"})
	b := s.open("/nests/general")
	b.fill("Message", "a draft for the main log")

	b.press("Ctrl+Shift+O")
	b.see("h2", "A clean slate")
	b.check("box().value === '' && document.activeElement === box()")
	b.send("@Hugin about medlars")
	b.seqs(3, 4)
	b.see(".topics [aria-current]", "about medlars")
	topic := s.log("general")[2].Topic

	b.click("general")
	b.seqs(1, 2)
	b.check("box().value === 'a draft for the main log'")
	b.act("Quinces are hard.", "Branch from here")
	b.see(".fork", "Hugin Quinces are hard.")
	b.send("@Hugin what then?")
	b.seqs(5, 6)
	if prompt := s.prompt(s.log("general")[4]); !strings.Contains(prompt, "Quinces are hard.") || strings.Contains(prompt, "medlars") {
		t.Errorf("the branch was told %q", prompt)
	}

	s.post("general", crows.Post{Topic: topic, Kind: crows.Say, Body: "bletting takes weeks"})
	b.run("dispatchEvent(new Event('online'))")
	b.see(".topics a.unread", "about medlars 1")
	b.seqs(5, 6)
	b.inspect(axe, "branch")

	b.press("Ctrl+k")
	b.see("dialog[open]", "")
	b.fill("Search", "bletting")
	b.see(".result", "bletting takes weeks")
	b.press("Enter")
	b.seqs(3, 4, 7)
	b.gone(".topics .badge")

	b.click("Rename or delete this topic")
	b.fill("Title", "Orchard")
	b.press("Enter")
	b.see("h1", "general / Orchard")
	stale := b.another("/nests/general?topic=" + topic)
	b.click("Rename or delete this topic")
	b.click("Delete topic")
	b.see("dialog", "erased for good")
	b.click("Delete")
	b.seqs(1, 2)
	b.check("!seen('.topics', 'Orchard')")
	stale.run("dispatchEvent(new Event('online'))")
	stale.seqs(1, 2)
}

func TestEditAndAgain(t *testing.T) {
	axe, s := axeSource(t), startSite(t)
	s.brain.says("Hugin", "A weak answer.", "A strong answer.", "All about medlars.")
	first := s.ask(crows.Post{Body: "@Hugin about quinces", Attachments: []crows.Upload{{Name: "notes.md", Data: []byte("walnut")}}})
	b := s.open("/nests/general")

	b.act("A weak answer.", "Again")
	b.fill("Another model", "larger")
	b.inspect(axe, "again")
	b.click("Ask it")
	b.seqs(1, 3)
	b.see(".versions", "2 of 2 Compare larger")
	b.click("Earlier version")
	b.seqs(1, 2)
	b.check("document.activeElement === control('Earlier version')")
	b.click("Compare")
	b.see(".side-by-side section", "A weak answer.")
	b.see(".side-by-side section", "larger")
	b.inspect(axe, "versions")
	b.press("Escape")

	b.act("about quinces", "Edit")
	b.fill("Your message", "@Hugin about medlars")
	b.inspect(axe, "edit")
	b.click("Save and send")
	b.seqs(4, 5)
	if prompt := s.prompt(s.log("general")[4]); !strings.Contains(prompt, "walnut") || strings.Contains(prompt, "quinces") {
		t.Errorf("the edit was told %q", prompt)
	}
	b.click("Earlier version")
	b.seqs(1, 2)

	for i := range 60 { // so that the first version is not on the newest page
		s.say("general", "note %d", i)
	}
	last := s.ask(crows.Post{Body: "@Hugin about pears", Replaces: first.Message.ID})
	b.goTo("/nests/general?at=" + last.Message.ID)
	b.see(".versions", "3 of 3")
	b.goTo("/nests/general?at=" + first.Replies[0].ID)
	b.see(".revealed", "A weak answer.")
}

func TestReasoningAndStopping(t *testing.T) {
	axe, s := axeSource(t), startSite(t)
	resume := s.brain.pauses("Hugin", "<think>Let me weigh <b>this", " well.</think>Plums.")
	s.brain.pauses("Hugin", "The **opening** words", "")
	b := s.open("/nests/general")
	b.send("@Hugin which fruit?")
	b.clickOn("seen('.open-turn summary')")
	b.see(".open-turn .reasoning", "Let me weigh <b>this")
	resume()
	b.see("article", "Plums.")
	b.clickOn("seen('article summary')")
	b.see("article .reasoning", "Let me weigh <b>this well.")

	b.send("@Hugin go on")
	b.see(".draft", "The opening words")
	b.click("Stop")
	b.see(".stall .partial strong", "opening")
	b.inspect(axe, "stopped")
	b.act("opening", "Erase")
	b.click("Erase")
	b.gone(".partial")
}

func TestRenamingACrowAndSettingItsEffort(t *testing.T) {
	s := startSite(t)
	b := s.open("/personas/Hugin")
	b.choose("Effort", "high")
	b.fill("Name", "Munin")
	b.click("Save")
	b.see(".problem", "Munin is a crow's name")
	b.fill("Name", "Wren")
	b.click("Save")
	b.see(".toast", "Wren is saved.")
	if crow, err := s.flock.Crow(t.Context(), "Wren"); err != nil || crow.Effort != "high" {
		t.Errorf("got %+v, %v", crow, err)
	}
}

func TestALongTopicAmongOthers(t *testing.T) {
	s := startSite(t)
	topic, err := s.flock.CreateTopic(t.Context(), "general", crows.NewTopic{})
	must(t, err)
	var first crows.Message
	for i := range 120 {
		m := s.post("general", crows.Post{Topic: topic.ID, Kind: crows.Say, Body: "in the topic"})
		if s.say("general", "in the main log"); i == 0 {
			first = m
		}
	}
	b := s.open("/usage")
	b.goTo("/nests/general?at=" + first.ID)
	b.until("(log().scrollTop = log().scrollHeight, seqs().length === 120)")
	b.check("seqs().every((seq, i) => seq === 2 * i + 1)")

	b.goTo("/nests/general")
	b.until("(log().scrollTop = 0, seqs().length === 120)")
	b.check("seqs().every((seq, i) => seq === 2 * i + 2)")
}

func TestAPersonsTopic(t *testing.T) {
	s := startSite(t)
	token, err := s.flock.AddPerson(t.Context(), "ada")
	must(t, err)
	_, err = s.flock.UpdateNest(t.Context(), "general", crows.NestPatch{People: &[]string{"ada"}})
	must(t, err)
	b := s.stranger().signIn("/nests/general", token)
	b.click("New topic")
	b.see("h2", "A clean slate")
	b.press("Ctrl+Shift+O") // the empty one will do
	b.until("!seen('h2', 'A clean slate') || document.activeElement === box()")
	if topics, err := s.flock.View().Topics.Topics(t.Context(), "general"); len(topics) != 1 {
		t.Fatalf("got %v, %v", topics, err)
	}
	topic := s.ask(crows.Post{Topic: "t1", Body: "@Munin the owner's question"}).Message.Topic
	b.goTo("/nests/general?topic=" + topic)
	b.send("@Hugin mine")
	b.act("Hugin has answered", "Again") // with no choice of model
	b.seqs(1, 2, 3, 5)
	b.check("!control('Again', seen('article', 'Munin has answered')) && !control('Edit', seen('article', 'question'))")
	b.click("Rename or delete this topic")
	b.click("Delete topic")
	b.see("dialog", "erased for good")
	b.click("Delete")
	b.see(".problem", "Only the owner may delete a topic that others began or wrote in")
}

func TestNothingOfAnothersIsTakenForOnesOwn(t *testing.T) {
	s := startSite(t)
	add := func() string {
		token, err := s.flock.AddPerson(t.Context(), "ada")
		must(t, err)
		_, err = s.flock.UpdateNest(t.Context(), "general", crows.NestPatch{People: &[]string{"ada"}})
		must(t, err)
		return token
	}
	b := s.stranger().signIn("/nests/general", add())
	b.send("@Hugin the first")
	b.seqs(1, 2)
	must(t, s.flock.RemovePerson(t.Context(), "ada"))
	_, err := s.flock.CreateTopic(t.Context(), "general", crows.NewTopic{})
	must(t, err)

	b = s.stranger().signIn("/nests/general", add())
	b.see("article .author", "ada")
	b.check("!control('Edit') && !control('Erase') && !control('Again')")
	b.click("New topic")
	b.until("new URLSearchParams(location.search).get('topic') === 't2'")
	for _, request := range s.takeRequests() {
		if strings.Contains(request, "approvals") {
			t.Errorf("with nothing waiting, the page asked for %s", request)
		}
	}
}
