package browsertest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
)

const (
	firstPost = "## Rye, at midnight\n\nFrom Friday we sell a very good rye loaf. It is baked while you sleep, and it costs 4.80."
	finalPost = "## Rye, at midnight\n\nFrom Friday we pull a dark, sour rye from the oven at twelve sharp. It is baked while the city sleeps, and it costs 4.80."
)

// launchPost is a workflow with two steps at once, and a review.
func launchPost(confirm bool) crows.Post {
	return crows.Post{Body: "A launch post for our rye bread", Steps: []crows.Step{
		{ID: "facts", Crow: "Munin", Task: "List what we know."},
		{ID: "readers", Crow: "Corbie", Task: "Who is it for?"},
		{ID: "post", Crow: "Hugin", Task: "Write the post.", After: []string{"facts", "readers"}, Reviewer: "Soot", Confirm: confirm, File: "post.md"},
	}}
}

// step waits until the map says this of a step.
func (b *tab) step(id, status string) {
	b.t.Helper()
	b.until("all('.node').some((node) => node.title === %s)", id+": "+status)
}

func TestTourOfAWorkflow(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	facts := s.brain.pauses("Munin", "The loaf is all rye, and ", "costs 4.80.")
	s.brain.says("Corbie", "Nurses and cab drivers.")
	s.brain.says("Hugin", firstPost, finalPost, finalPost+" Bring a bag.")
	s.brain.says("Soot", "“Very good” says nothing. Say how it tastes.\n\nREVIEW: revise", "REVIEW: approve", "REVIEW: approve")
	b := s.open("/nests/general")
	root := s.post("general", launchPost(true))
	b.step("facts", "Munin is writing")
	b.step("post", "Waits for facts")
	b.see(".step .draft", "all rye")
	b.check("!seen('.open-turn', 'Quill') && all('.lines path').length === 2")
	b.inspect(axe, "workflow-running")
	b.fill("A note to the crows", "Name the price.")
	b.press("ArrowUp", "Enter")
	b.see("article", "Name the price.")
	if log := s.log("general"); log[len(log)-1].Kind != crows.Say || log[len(log)-1].RefersTo != root.ID {
		t.Errorf("steering posted %+v", log[len(log)-1])
	}

	facts()
	b.see(".approval", "draft 2")
	b.check("!seen('article', 'very good') && !seen('article', 'REVIEW')")
	b.click("1 earlier draft")
	b.see(".earlier", "Asks for changes")
	b.click("Changes from draft 1")
	b.see("del", "very good")
	b.check("seen('ins', 'dark') && !seen('del', 'Friday') && !seen('ins', 'costs')")
	b.inspect(axe, "workflow-confirm")

	b.click("Send back")
	b.see(".toast", "Tell Hugin what should change")
	b.write("Ask them to bring a bag.")
	b.click("Send back")
	b.see(".approval", "draft 3")
	b.see(".earlier .by-person", "Ask them to bring a bag.")
	b.click("Confirm")
	b.see(".flow-result", "Bring a bag.")

	b.goTo("/nests/general")
	b.see(".flow-heading", "Finished in 3 steps")
	b.check("!seen('.step') && !control('Stop') && rect(seen('.flow-result')).bottom <= rect(seen('.flow-map')).top")
	b.check("(await (await fetch(control('post.md').href)).text()).endsWith('Bring a bag.')")
	b.inspect(axe, "workflow-done")

	b.click("Save as a workflow")
	b.fill("Name", "launch")
	b.inspect(axe, "workflow-editor")
	b.click("Save")
	b.see(".saved", "launch")
	b.inspect(axe, "workflows")
	if saved, err := s.flock.View().Catalog.Workflow(t.Context(), "launch"); err != nil || fmt.Sprint(saved.Steps) != fmt.Sprint(root.Steps) {
		t.Errorf("it saved %+v (%v)", saved, err)
	}
}

func TestTourOfStartingAWorkflow(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	_, err := s.flock.View().Catalog.PutWorkflow(t.Context(), record.Workflow{
		Name: "notice", Description: "A notice for the door.", Inputs: map[string]*string{"topic": nil, "tone": new("warm")},
		Steps: []crows.Step{{ID: "write", Crow: "Hugin", Task: "A {tone} notice on {topic}."}},
	})
	must(t, err)
	b := s.open("/nests/general")
	b.click("Try a workflow")
	b.see(".plan", "3 steps · 4 to")
	b.choose("Run", "review")
	b.see(".refusal", "attach files")
	diff := filepath.Join(t.TempDir(), "till.diff")
	must(t, os.WriteFile(diff, []byte("+cents"), 0o600))
	b.drop(200, diff)
	b.see(".plan", "2 steps · 1 item · 1 to")
	b.click("Remove till.diff")
	b.choose("Run", "notice")
	b.see(".plan", "1 step · 1 call")
	b.send("For the door")
	b.check("document.activeElement === control('topic') && !seen('.outgoing') && !seen('article')")
	b.write("the new hours")
	b.inspect(axe, "workflow-start")
	b.goTo("/nests/general")
	b.until("control('topic').value === 'the new hours'")
	b.click("Send")
	b.see(".flow-result", "Hugin has answered")
	if task := s.log("general")[0].Steps[0].Task; task != "A warm notice on the new hours." {
		t.Errorf("the task is %q", task)
	}

	s.brain.says("Quill", `PLAN {"steps":[{"id":"loaves","crow":"Munin","task":"List them."},{"id":"price","crow":"Onyx","task":"Price it.","each":"loaves"}]}`)
	s.brain.says("Munin", "- Rye\n- Spelt")
	s.brain.pauses("Onyx", "About four", "")
	b.click("Conspiracy")
	b.click("Workflow")
	b.check("!control('Conspiracy').checked")
	b.see(".plan", "plans the steps · 2 to 500 calls")
	b.send("Price our loaves")
	b.step("price", "1 of 2 items done")
	b.see(".step .round", "Spelt")
	b.inspect(axe, "workflow-each")
}

func TestAPersonConfirmsStopsAndResumesOnlyTheirOwnWorkflow(t *testing.T) {
	s := startSite(t)
	guest := s.guest()
	s.createNest(crows.Nest{Name: "lounge", Members: []string{"Hugin"}, People: []string{"guest"}})
	steps := []crows.Step{{ID: "memo", Task: "Write it.", Confirm: true}}
	_, err := s.flock.View().Catalog.PutWorkflow(t.Context(), record.Workflow{Name: "memo", Steps: steps})
	must(t, err)
	s.post("lounge", crows.Post{Body: "The owner's", Steps: steps})
	guest.goTo("/nests/lounge")
	guest.step("memo", "Waits for owner")
	guest.check("!['Confirm', 'Stop'].some((name) => control(name)) && !seen('.asking.quiet, a.asking')")

	s.brain.add("Hugin", line{err: errors.New("the balance is empty")})
	guest.click("Workflow")
	guest.see("option, .flow-options", "memo")
	guest.choose("Run", "memo")
	guest.send("The guest's")
	guest.see(".step .stall", "the balance is empty")
	guest.click("Retry")
	guest.see("a.asking", "Hugin’s draft waits")
	guest.click("Stop")
	guest.step("memo", "Stopped")
	guest.click("Retry")
	guest.click("Leave unapproved")
	guest.see(".flow-result", "not approved")
	guest.check("!control('Save as a workflow') && !control('Retry')")
}

func TestAStaleCardDoesNotConfirmTheNextDraft(t *testing.T) {
	s := startSite(t)
	s.post("general", crows.Post{Body: "A memo", Steps: []crows.Step{{ID: "memo", Task: "Write it.", Confirm: true}}})
	b := s.open("/nests/general")
	b.see(".approval", "draft 1")
	b.run("window.stale = control('Confirm')")
	b.fill("What should change", "Shorter.")
	b.click("Send back")
	b.see(".approval", "draft 2")
	b.run("stale.click()")
	b.see(".toast", "may have been decided")
	if waiting, err := s.flock.Approvals(t.Context()); err != nil || len(waiting) != 1 {
		t.Errorf("%d drafts wait (%v)", len(waiting), err)
	}
}

func TestALongWorkflowIsWholeFromAnyPageAndAfterErasing(t *testing.T) {
	s := startSite(t)
	steps := []crows.Step{{ID: "s1", Crow: "Munin", Task: "A secret task.", File: "secret.md"}}
	for n := 2; n <= 50; n++ {
		steps = append(steps, crows.Step{ID: fmt.Sprint("s", n), Crow: "Hugin", Task: "Go on.", After: []string{steps[n-2].ID}})
	}
	before := s.say("general", "Before it.")
	run := s.ask(crows.Post{Body: "Fifty steps", Steps: steps})

	b := s.open("/nests/general")
	for _, query := range []string{"", "?at=" + before.ID, "?at=" + run.Replies[0].ID} {
		b.goTo("/nests/general" + query)
		b.see(".flow-heading", "Finished in 50 steps")
	}
	b.see(".step .revealed", "Munin has answered")
	b.resize(360, 740)
	b.clickOn("all('.node')[1]")
	b.until("inView(seen('.step-heading', 's2')) && !overflowing().length")

	b.check("document.body.innerHTML.includes('secret')")
	_, err := s.flock.Erase(t.Context(), "general", run.Message.ID)
	must(t, err)
	for range 2 { // as it is told, and after a reload
		b.see(".flow-heading", "erased")
		b.until("!document.body.innerHTML.includes('secret') && all('.node.done').length === 50 && !control('Save as a workflow')")
		b.goTo("/nests/general")
	}
}

func TestTheWorkflowEditorBlamesTheStepAndUndoesNoOtherChange(t *testing.T) {
	s := startSite(t)
	b := s.open("/workflows/write")
	b.fill("After", "reserch")
	b.click("Save")
	b.see(".step-fields:last-child .problem", `did you mean "research"`)
	b.check("document.activeElement === control('After') && control('After').ariaInvalid")
	b.fill("After", "research")
	b.gone(".problem")
	b.run("(all('.step-fields input')[0].focus(), document.activeElement.select())")
	b.write("notes")
	b.press("Tab")
	b.until("all('.step-fields select').some((one) => one.selectedOptions[0].text === 'For each item of notes')")

	theirs, err := s.flock.View().Catalog.Workflow(t.Context(), "write")
	must(t, err)
	theirs.Description = "Changed elsewhere."
	_, err = s.flock.View().Catalog.PutWorkflow(t.Context(), theirs)
	must(t, err)
	b.goTo("/workflows/write") // the unsaved changes come back, and still know what they were made to
	b.click("Save")
	b.see("dialog", "write has been changed")
	if now, _ := s.flock.View().Catalog.Workflow(t.Context(), "write"); now.Description != theirs.Description {
		t.Errorf("it became %q unasked", now.Description)
	}
	b.click("Drop mine")
	b.until("control('Description').value === 'Changed elsewhere.' && control('After').value === 'research'")
	b.fill("Description", "Changed here.")
	must(t, s.flock.View().Catalog.DeleteWorkflow(t.Context(), "write"))
	b.click("Save")
	b.see("dialog", "write has been deleted")
	b.click("Save mine anyway")
	b.see(".saved", "Changed here.")

	b.click("New workflow")
	b.fill("Name", "DECIDE")
	b.fill("Task", "Toss a coin.")
	b.click("Save")
	b.see("dialog", "has that name already")
}

func TestTourOfAWorkflowInTrouble(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	b := s.open("/nests/general")
	s.brain.says("Quill", "No plan.", "Still none.", `PLAN {"steps":[
		{"id":"costs","crow":"Munin","task":"List them."},
		{"id":"check","crow":"Onyx","task":"Check them.","after":["costs"]},
		{"id":"sum","crow":"Rook","task":"Add them up.","after":["costs","check"]},
		{"id":"motto","crow":"Hugin","task":"Write one.","reviewer":"Soot","revisions":1}]}`)
	s.brain.add("Onyx", line{err: errors.New("the balance is empty")})
	s.brain.says("Hugin", "Bread, secretly.", "Bread, at night.")
	s.brain.says("Soot", "Dull.\n\nREVIEW: revise", "Still dull.\n\nREVIEW: revise")
	s.post("general", crows.Post{Body: "A budget and a motto", Mode: crows.AsWorkflow})
	b.click("Retry")
	b.see(".flow-heading", "Stalled with 1 of 4 steps done")
	b.step("sum", "Skipped")
	b.step("motto", "Not approved")
	b.see(".step", "Still dull.")
	b.resize(1280, 1200)
	b.inspect(axe, "workflow-stalled")

	b.click("Changes from draft 1")
	b.see("del", "secretly")
	for _, m := range s.log("general") {
		if m.Body == "Bread, secretly." {
			_, err := s.flock.Erase(t.Context(), "general", m.ID)
			must(t, err)
		}
	}
	b.until("!document.body.innerHTML.includes('secretly') && !control('Changes')")
	b.until("(control('Retry').click(), true)") // not by its place, which may still move as the erased draft is drawn
	b.see(".flow-heading", "Ended with 3 of 4 steps done")
	b.check("!seen('.stall') && seen('.flow-result', 'Rook has answered')")
}
