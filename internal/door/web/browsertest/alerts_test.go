package browsertest

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/want"
)

func TestRepeatingAWorkflow(t *testing.T) {
	s, axe := startSite(t), axeSource(t)
	notes := []crows.Upload{{Name: "notes.md", Data: []byte("rye")}}
	s.ask(crows.Post{Body: "The weekly post", Attachments: notes, Steps: []crows.Step{{ID: "draft", Crow: "Hugin", Task: "Write it."}}})
	b := s.open("/nests/general")
	b.click("Repeat this")
	b.see("dialog", "Attached each time: notes.md")
	b.fill("Name", "weekly")
	b.click("Save schedule")
	b.see(".toast", "weekly runs next")
	run, err := s.flock.View().Unattended.RunSchedule(t.Context(), "general", "weekly")
	must(t, err)
	want.Equal(t, "run", []any{run.Message.Body, run.Message.Steps[0].Task, run.Message.Attachments[0].Size}, []any{"The weekly post", "Write it.", 3})
	b.see("article .tag", "Scheduled: weekly")
	b.inspect(axe, "scheduled")
}

func TestFailedNoticesAreSeenAndRetried(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !mended.Load() {
			w.Header().Set("Retry-After", "600")
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer receiver.Close()
	s, axe := newSite(t), axeSource(t)
	s.configure("notify: [{url: '" + receiver.URL + "/the-secret'}]")
	s.start().ask(crows.Post{Body: "@Hugin go"})
	b := s.open("/nests/general")
	b.click("1 failed notice")
	b.see("dialog li", "403 Forbidden")
	b.check("!document.body.innerHTML.includes('the-secret')")
	b.inspect(axe, "failed-notices")
	mended.Store(true)
	b.click("Try now")
	b.see("dialog", "No notice is failing")
	b.until("!seen('nav button', 'failed notice')")
}

func TestAPageInTheBackgroundNotifies(t *testing.T) {
	s := startSite(t)
	token, err := s.flock.AddPerson(t.Context(), "ada")
	must(t, err)
	s.createNest(crows.Nest{Name: "ops", Members: []string{"Hugin"}, People: []string{"ada"}})
	ada, err := s.flock.SignIn(t.Context(), token)
	must(t, err)
	b := s.open("/nests/general")
	// A headless browser shows none, and its tabs are never hidden.
	b.run(`window.shown = [], window.Notification = class {
		static async requestPermission() { return (Notification.permission = "granted") }
		constructor(title) { shown.push(Object.assign(this, {title, close() {}})) }
	}`)
	titles := func(wanted ...string) {
		t.Helper()
		b.run("dispatchEvent(new Event('online'))") // which polls
		b.until("shown.length >= %s", len(wanted))
		want.Equal(t, "titles", eval[[]string](b, "shown.map(({title}) => title)"), wanted)
	}
	b.click("Notify me in the background")
	b.see(".toast", "tells you")
	_, err = ada.Post(t.Context(), "ops", crows.Post{Body: "@owner while you look"})
	must(t, err)
	b.run("dispatchEvent(new Event('online'))")
	b.see(".badge.mentions", "1")

	b.run("Object.defineProperty(document, 'hidden', {value: true})")
	_, err = ada.Post(t.Context(), "ops", crows.Post{Body: "@Hugin not the owner's", Wait: patience})
	must(t, err)
	_, err = ada.Post(t.Context(), "ops", crows.Post{Body: "@owner look"})
	must(t, err)
	titles("ada mentioned you in ops")
	s.post("ops", crows.Post{Body: "@Hugin go", Wait: patience})
	titles("ada mentioned you in ops", "Done in ops: @Hugin go")
	s.post("ops", crows.Post{Body: "A post", Steps: []crows.Step{{ID: "draft", Task: "Write it.", Confirm: true}}})
	titles("ada mentioned you in ops", "Done in ops: @Hugin go", "Hugin needs approval in ops")
	b.run("shown[1].onclick()")
	b.see("h1", "ops")
}
