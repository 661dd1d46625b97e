package browsertest

import (
	"errors"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
)

func TestFirstRunToFirstAnswer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	model := s.withoutModel()
	b := s.start().open("/")
	b.see("h2", "Give the crows a voice")
	b.check("!location.href.includes('token') && !document.cookie.includes('crows_session')")

	b.click("Ollama")
	b.fill("Base URL", model.URL)
	b.fill("API key", "sk-a-secret-key")
	b.click("List its models")
	b.see(".success", "1 model")
	b.click("Test")
	b.see(".success", "m answered")
	b.click("Save and use")

	b.click("Try a relay")
	b.check("box().value.startsWith('@Quill get Hugin') && document.activeElement === box()")
	b.press("Enter")
	b.see("[role=log] article", "answer number 3")
	if got := model.Calls()[2].Header.Get("Authorization"); got != "Bearer sk-a-secret-key" {
		t.Errorf("the model got the key %q", got)
	}

	b.click("Model")
	b.see(".rows", "has a key")
	b.click("Edit")
	b.check("!document.body.outerHTML.includes('sk-a-secret') && control('API key').value === ''")
}

func TestARelayReadsAsAHandoff(t *testing.T) {
	s := startSite(t)
	s.brain.says("Quill", `RELAY {"crow":"Hugin","task":"draft the tagline"}`)
	resume := s.brain.pauses("Hugin", "KIND: deliver\n**Black wings**,\n\nbright", " ideas.")
	b := s.open("/nests/general")
	b.send("@Quill get Hugin to draft the tagline")

	b.see(".handoff", "You → Quill → Hugin Hugin is writing draft the tagline")
	b.see(".draft strong", "Black wings")
	resume()
	b.see(".handoff", "answered")
	b.seqs(1, 2, 3)
	b.check("log().innerText.split('Black wings').length === 2 && !/KIND|RELAY/.test(log().innerText)")

	b.click("Reply to Hugin")
	b.see(".plan", "Hugin answers · 1")
	b.write("shorter, please")
	b.press("Enter")
	b.see("article", "Hugin has answered")
	b.see(".quotation", "Hugin Black wings")

	b.act("bright ideas.", "Reply")
	b.press("Escape")
	b.gone(".replying")
}

func TestAConspiracyStreamsSideBySideAndStacksOnAPhone(t *testing.T) {
	s := startSite(t)
	var resumes []func()
	for _, crow := range []string{"Hugin", "Munin", "Soot"} {
		resumes = append(resumes, s.brain.pauses(crow, "The reading of "+crow, " is whole."))
	}
	b := s.open("/nests/general")
	b.click("Conspiracy")
	b.fill("Message", "Well?")
	b.see(".plan", "Hugin Munin Soot answer at once · 3 calls Capped at 3 by MurderSize")
	b.press("Enter")

	b.until("all('.lens .draft').length === 3")
	b.see(".conspiracy-heading", "Capped at 3 by MurderSize")
	b.see(".lens", "Suppose this has failed")
	b.check("new Set(all('.lens').map((lens) => rect(lens).top)).size === 1")
	b.check("!control('Conspiracy').checked")

	// Columns keep the order of invitation, whoever ends first.
	resumes[2]()
	b.seqs(1, 2)
	resumes[1]()
	b.seqs(1, 3, 2)
	resumes[0]()
	b.seqs(1, 4, 3, 2)

	b.resize(360, 740)
	b.until("new Set(all('.lens').map((lens) => rect(lens).left)).size === 1 && !overflowing().length")
	b.gone("nav")
	s.createNest(crows.Nest{Name: "attic"})
	b.click("Menu")
	b.click("attic")
	b.see("h1", "attic")
	b.gone("nav")
	b.fill("Message", "hello")
	b.click("Send")
	b.see("article", "Quill has answered")
}

func TestStopAndRetry(t *testing.T) {
	s := startSite(t)
	s.brain.pauses("Hugin", "Half of a thou", "")
	b := s.open("/nests/general")
	b.send("@Hugin @Munin go")
	b.see(".draft", "Half of a thou")
	b.see(".open-turn", "waits for the others")

	b.click("Stop")
	b.until("all('.stall').length === 2 && !seen('.open-turn') && !control('Stop')")
	b.click("Retry")
	b.see("article", "Munin has answered")
	b.seqs(1, 2, 3, 4, 5)
	b.check("!control('Retry') && all('.retried').length === 2")
}

func TestADebateShowsWhoChangedTheirMindAndWhoDissents(t *testing.T) {
	s := startSite(t)
	s.brain.says("Hugin", "ANSWER: 1,000", "ANSWER: $1000.00")
	s.brain.says("Munin", "ANSWER: 7", "ANSWER: 1000")
	s.brain.says("Soot", "ANSWER: 7", "The *rent* was left out.\n\nANSWER: 7")
	b := s.open("/nests/general")
	b.click("Conspiracy")
	b.choose("Verdict", "vote")
	b.choose("Rounds", "2")
	b.send("How much?")

	b.see(".verdict", "2 of 3 agree")
	b.see(".round", "Round 2 Munin changed its mind")
	b.check("all('.changed').length === 1 && seen('.changed', 'from 7')")
	b.check("String(all('.tally .bar').map((bar) => bar.ariaLabel)) === '2 of 3,1 of 3'")
	b.check("seen('.dissent blockquote').textContent === 'The rent was left out.'")

	b.click("Ask Soot why")
	b.see("article", "Soot has answered")
}

func TestVerdictsThatAreNoClearWin(t *testing.T) {
	s := startSite(t)
	b := s.open("/nests/general")
	conspire := func(verdict crows.Verdict) {
		s.ask(crows.Post{Body: "Well?", Mode: crows.Conspiracy, Verdict: verdict})
	}

	s.brain.says("Hugin", "ANSWER: yes")
	s.brain.says("Munin", "ANSWER: no")
	s.brain.add("Soot", line{err: errors.New("no credit")})
	conspire(crows.Vote)
	b.see(".verdict", "A tie")
	b.see(".verdict", "Soot stalled")
	b.check("all('.dissent').length === 2")

	conspire(crows.Vote)
	b.see(".verdict", "No crow gave an answer that could be counted")

	s.brain.says("Hugin", "ANSWER: $1,000")
	s.brain.says("Munin", "ANSWER: 1000")
	s.brain.says("Soot", "My answer: it is worth more.\n\nANSWER: $2,500")
	s.ask(crows.Post{Body: "@all well?", Verdict: crows.Vote, Choices: []string{"$1,000, $2,500"}})
	b.see(".dissent", "My answer: it is worth more.")

	s.brain.says("Hugin", "ANSWER: yes")
	conspire(crows.Vote)
	b.see(".verdict", "No majority")

	s.ask(crows.Post{Body: "@Hugin @Soot @Hugin go"})
	b.see(".note", "Hugin is named more than once")

	s.brain.says("Quill", "[A] and [B] agree.")
	conspire(crows.Merge)
	b.see(".verdict", "Not cited above")
	b.check("all('.buttons button', seen('.verdict')).length === 3")

	for _, crow := range []string{"Hugin", "Munin", "Soot"} {
		s.brain.says(crow, "A view.", "RANKING: A, B")
	}
	conspire(crows.Rank)
	b.see(".verdict .tally", "point")
}

func TestApprovalsAndToolSteps(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	finish := s.withNotesTool()
	s.start().grantNotes("Hugin")
	s.brain.add("Hugin", line{tool: `{"text":"first"}`}, line{tool: `{"text":"second"}`})
	b := s.open("/nests/general")
	b.send("@Hugin take a note")

	b.see(".approval", `"text": "first"`)
	b.click("Usage")
	b.see("h1", "Usage") // or the card of the screen that is being left is found
	b.click("Hugin needs approval")
	b.click("Allow")
	b.see(".open-turn", "is using notes/write_note")
	finish()
	b.see(".open-turn", "Used notes/write_note")
	b.see(".approval", `"text": "second"`)
	b.click("Deny")

	b.act("Hugin has answered", "Trace")
	b.see("dialog", "the note is written")
	b.see("dialog", "Your name is Hugin")
	b.gone("nav .asking")
}

func TestAnApprovalShowsTheDigitsThatTheToolWillGet(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.withNotesTool()
	s.start().grantNotes("Hugin")
	s.brain.add("Hugin", line{tool: `{"id":1234567890123456789}`})
	b := s.open("/nests/general")
	b.send("@Hugin take a note")
	b.see(".approval", `"id": 1234567890123456789`)
}

func TestACallFromOutsideTheNestsCanBeApproved(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	finish := s.withNotesTool()
	finish()
	s.start().grantNotes("Hugin")
	s.brain.add("Hugin", line{tool: `{"text":"from a client"}`})
	settled := make(chan error, 1)
	go func() {
		_, err := s.flock.View().Asides.Aside(t.Context(), asides.Aside{Nest: "general", Post: crows.Post{To: "Hugin", Body: "take a note"}})
		settled <- err
	}()

	b := s.open("/usage")
	b.click("Hugin needs approval")
	b.see(".approval", "from a client")
	b.photograph("approval-aside")
	b.click("Allow")
	must(t, <-settled)
	b.gone("dialog, nav .asking")
}

func TestTextStaysText(t *testing.T) {
	s := startSite(t)
	const markup = `<img src=x onerror="ran=1">`
	hostile := markup + " <script>ran=1</script> [click](javascript:ran=1) ![pixel](" + s.url + "/pixel)\n\n```<b>\n</pre><iframe>\n```"
	_, err := s.flock.PutCrow(t.Context(), crows.Crow{Name: markup, Prompt: markup, Lens: markup, Strengths: []string{markup}})
	must(t, err)
	s.createNest(crows.Nest{Name: markup, Members: []string{markup}, Brief: markup})
	resume := s.brain.pauses(markup, hostile, "\n\nANSWER: "+markup)
	s.post(markup, crows.Post{Body: hostile, Mode: crows.Conspiracy, Verdict: crows.Vote, Attachments: []crows.Upload{{Name: markup, Data: []byte(markup)}}})

	b := s.open("/nests/general")
	inert := func() {
		t.Helper()
		b.check(`!window.ran && !all("body :is(script, iframe, [onerror], [href^=javascript], img:not([src$='crow.svg']))").length`)
	}
	b.click(markup)
	b.see(".draft", "<script>ran=1</script>")
	inert()
	resume()
	b.see(".outcome", "onerror")
	b.fill("Message", "@")
	b.see("[role=option]", markup)
	inert()
	b.press("Escape", "Ctrl+k")
	b.fill("Search", "onerror")
	b.see("dialog mark", "onerror")
	inert()
	b.press("Escape")
	b.act("Votes", "Trace")
	b.see("dialog", "<iframe>")
	inert()
	b.press("Escape")
	b.click("Crows")
	b.see(".crow", markup)
	b.click("Usage")
	b.see(".shares", markup)
	inert()

	for _, request := range s.takeRequests() {
		if strings.HasSuffix(request, "/pixel") || request == "GET /x" {
			t.Errorf("the page loaded %s", request)
		}
	}
}
