package browsertest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/testkit/want"
)

func (s *site) schedule(name string, post crows.Post) {
	s.t.Helper()
	_, err := s.flock.View().Unattended.PutSchedule(s.t.Context(), "general", unattended.Schedule{Name: name, Cron: "@yearly", Post: post})
	must(s.t, err)
}

func TestFollowedFoldersAndADigestOfTheirChanges(t *testing.T) {
	t.Parallel()
	s, axe, wiki := newSite(t), axeSource(t), t.TempDir()
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(wiki, name), []byte(text), 0o600)) }
	write("ovens.md", "The ovens are fine.")
	write("logo.png", string(picture(t)))
	write("half.docx", "PK\x03\x04\x00\x00")
	s.configure(fmt.Sprintf("folders: [{path: %q, nest: general}]", wiki))
	b := s.start().open("/documents/general")
	b.see(".followed", "Not read yet") // only `crows serve` reads them unasked

	b.click("Back to")
	b.click("Nest settings")
	b.click("New schedule")
	b.see("dialog h2", "New schedule")
	b.fill("Name", "digest")
	b.fill("Post", "@Munin what is new?")
	b.click("Only changes")
	b.inspect(axe, "schedule-changes")
	b.click("Save schedule")
	b.see(".unattended li", "if documents have changed")
	b.click("Run now")
	b.see(".unattended li", "nothing had changed")
	write("ovens.md", "The second deck is broken.")
	b.click("Run now")
	b.see(".unattended li a", "")
	want.Equal(t, "named", s.log("general")[0].Documents, []string{"ovens.md"})

	b.goTo("/documents/general")
	b.until("seen('.followed', '3 files, 1 passed over') && seen('.followed .problem', 'half.docx') && seen('.documents', 'ovens.md')")
	b.inspect(axe, "followed-folders")
}

func TestBreakingAScheduleAsksFirstAndItsFormMendsIt(t *testing.T) {
	s, axe := startSite(t), axeSource(t)
	topic, err := s.flock.CreateTopic(t.Context(), "general", crows.NewTopic{Title: "Reports"})
	must(t, err)
	s.schedule("report", crows.Post{Body: "The week's report", Workflow: "write", Topic: topic.ID})
	s.schedule("own", crows.Post{Body: "The prices", Steps: []crows.Step{{ID: "a", Task: "Check them.", Crow: "Hugin", Reviewer: "Soot"}}})
	_, err = s.flock.View().Unattended.PutHook(t.Context(), "general", unattended.Hook{Name: "repo", Post: crows.Post{Body: "@Soot look at this"}})
	must(t, err)

	b := s.open("/workflows/write")
	b.fill("Description", "Changed here.")
	b.click("Save")
	b.see("dialog", "needed by the schedule report in general")
	b.click("Save anyway")
	b.see("a.card", "Changed here.")
	b.goTo("/workflows/write")
	b.click("Delete workflow")
	b.see("dialog", "needed by the schedule report in general")
	b.inspect(axe, "needed")
	b.click("Delete")
	b.until("control('Bring back the built-in write')")
	b.inspect(axe, "restorable")

	b.goTo("/nests/general?topic=" + topic.ID)
	b.click("Rename or delete this topic")
	b.click("Delete topic")
	b.see("dialog", "needed by the schedule report")
	b.click("Delete")
	b.gone("dialog")
	b.click("Nest settings")
	b.clickOn("seen('.pick', 'Soot')")
	b.click("Save")
	b.see("dialog", "Soot is needed by the schedule own in general and the hook repo")
	b.click("Save anyway")
	b.gone("dialog")

	b.click("Nest settings")
	b.until("all('.unattended .problem').length === 3")
	b.run("control('New hook').scrollIntoView()")
	b.inspect(axe, "cannot-post")
	b.click("Edit own")
	b.choose("In place of Soot", "Munin")
	b.click("Save schedule")
	b.until("all('.unattended .problem').length === 2 && all('dialog').length === 1")
	b.click("Edit report")
	b.see("dialog h2", "Schedule report")
	b.inspect(axe, "mending")
	b.choose("Workflow", "decide")
	b.choose("Topic", "")
	b.click("Save schedule")
	b.until("all('.unattended .problem').length === 1 && all('dialog').length === 1")
	b.click("Edit repo")
	b.see("dialog h2", "Hook repo")
	b.fill("Post", "@Munin look at this")
	b.fill("GitHub events", "issues.opened, push")
	b.click("Answers")
	b.inspect(axe, "hook-form")
	b.click("Save hook")
	b.until("seen('.unattended li', 'For issues.opened and push') && !seen('.unattended .problem')")
	hooks, err := s.flock.View().Unattended.Hooks(t.Context(), "general")
	must(t, err)
	want.Equal(t, "answers", hooks[0].Answers, true)

	b.goTo("/workflows")
	b.click("Bring back the built-in write")
	b.until("seen('a.card', 'write') && !control('Bring back')")
}

func TestRememberingAMessageUntilItIsErased(t *testing.T) {
	s, axe := startSite(t), axeSource(t)
	s.say("general", "We release on Thursdays.")
	b := s.open("/nests/general")
	b.act("Thursdays", "Remember")
	b.see("dialog", "everyone who can ask a crow can read it")
	b.inspect(axe, "remember")
	b.click("Remember for everyone")
	b.see(".toast", "Added")

	stale := b.another("/about")
	stale.until("control('What the crows').value === 'We release on Thursdays.'")
	stale.fill("What the crows", "We bake bread.\nWe release on Thursdays.")
	stale.click("Save")
	stale.see(".toast", "Saved")
	stale.inspect(axe, "about-the-team")

	b.act("Thursdays", "Erase")
	b.click("Erase")
	b.see("article", "was erased")
	stale.click("Save")
	stale.see("dialog", "changed meanwhile")
	stale.click("Drop mine")
	stale.until("control('What the crows').value === 'We bake bread.'")

	s.ask(crows.Post{Body: "@Hugin when?"})
	b.onPhone().tapOn("seen('article .prose', 'Hugin has answered')")
	b.until("control('Remember', seen('article', 'Hugin has answered'))")
	b.fits("actions")

	guest := s.guest()
	s.createNest(crows.Nest{Name: "lounge", People: []string{"guest"}})
	s.say("lounge", "Welcome.")
	guest.goTo("/nests/lounge")
	guest.see("article", "Welcome")
	guest.check("!seen('[aria-label=Remember]') && !control('About the team')")
}
