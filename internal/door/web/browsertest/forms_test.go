package browsertest

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/modeltest"
)

func TestACrowIsSavedWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.env["CROWS_BASE_URL"], s.env["CROWS_MODEL"] = "", ""
	url := modeltest.New(t).URL
	s.configure("providers:\n  a: {preset: openai, base_url: '" + url + "', model: small}\n  b: {preset: openai, base_url: '" + url + "', model: large}\n")
	s.start().createNest(crows.Nest{Name: "ops"})
	b := s.open("/personas/Hugin").onPhone()
	b.choose("Provider", "b")
	b.check("all('.split input').some((input) => input.placeholder === 'large')")
	b.fill("Name", "Wren")
	b.tap("ops")
	b.fill("Single tools", "Files, Web")
	b.tap("Save")
	b.see(".problem", `no tool server "Files"; did you mean files?`)
	b.fits("crow")
	if _, err := s.flock.Crow(t.Context(), "Hugin"); err != nil {
		t.Errorf("a refused save renamed it: %v", err)
	}

	b.goTo("/personas/Hugin")
	b.until("control('ops').checked && control('Name').value === 'Wren'")
	b.fill("Single tools", "documents/find_text")
	b.run("control('Provider').add(new Option('gone', 'gone', true, true))") // as if it was removed meanwhile
	b.tap("Save")
	b.see(".problem", `no provider named "gone"`)
	b.choose("Provider", "b")
	b.tap("files")
	s.takeRequests()
	b.tap("Save")
	b.see(".toast", "Wren is saved.")
	crow, err := s.flock.Crow(t.Context(), "Wren")
	must(t, err)
	ops, err := s.flock.Nest(t.Context(), "ops")
	must(t, err)
	writes := slices.DeleteFunc(s.takeRequests(), func(r string) bool { return strings.HasPrefix(r, "GET") || strings.Contains(r, "preview") })
	if !slices.Equal(crow.Tools, []string{"files", "documents/find_text"}) || !slices.Equal(ops.Members, []string{"Wren"}) || len(writes) != 1 {
		t.Errorf("%q gave %+v in %+v", writes, crow, ops)
	}
}

func TestDialogsHideNoFailureAndDropNoWords(t *testing.T) {
	s := startSite(t)
	s.createNest(crows.Nest{Name: "ops"})
	b := s.open("/people").onPhone()
	b.tap("Add a person")
	b.fill("Name", "ada")
	b.tap("ops")
	must(t, s.flock.DeleteNest(t.Context(), "ops"))
	b.tap("Add")
	b.see("dialog .problem", "nest")
	if people, err := s.flock.View().People.People(t.Context()); err != nil || len(people) > 0 {
		t.Errorf("got %v, %v", people, err)
	}

	_, err := s.flock.View().People.AddPerson(t.Context(), "Bob Müller", "general")
	must(t, err)
	b.goTo("/nests/general")
	b.tap("Nest settings")
	b.fill("Brief", "We bake at night.")
	b.tap("Close")
	b.see("dialog", "Discard what you typed?")
	b.tap("Cancel")
	b.until("all('dialog').length === 1")
	b.run("history.back()")
	b.see("dialog", "Discard what you typed?")
	b.tap("Discard")
	b.gone("dialog")

	b.fill("Message", "@Bob hello")
	b.see(".plan", "did you mean Bob Müller")

	b.goTo("/limits")
	b.fill("Input", "1,500")
	b.tap("Save")
	b.see(".problem", "write 1.500 or 1500")
	b.goTo("/workflows?new")
	b.fill("Name", "..")
	b.fill("Task", "Write.")
	b.tap("Save")
	b.see(".problem", "“..” is reserved")
}

func TestARunKeepsItsInputsAndANoteOnItsDraft(t *testing.T) {
	s := startSite(t)
	_, err := s.flock.View().Catalog.PutWorkflow(t.Context(), record.Workflow{Name: "post", Inputs: map[string]*string{"loaf": nil},
		Steps: []crows.Step{{ID: "draft", Crow: "Hugin", Task: "Praise {loaf}.", Confirm: true, File: "post.md"}}})
	must(t, err)
	const loaf = "rye,\nand spelt"
	s.post("general", crows.Post{Body: "A post", Workflow: "post", Inputs: map[string]string{"loaf": loaf}})
	b := s.open("/nests/general")
	b.see(".run-inputs", "loaf rye, and spelt")
	b.fill("What should change", "Too sweet.")
	b.goTo("/nests/general")
	b.until("control('What should change').value === 'Too sweet.'")
	b.click("Leave unapproved")
	b.see(".judgement", "Too sweet.")
	b.see(".flow-result .unapproved", "not approved")

	b.click("Repeat this")
	b.fill("Name", "daily")
	b.click("Save schedule")
	b.see("body > .toasts", "daily runs next") // it outlasts the dialog
	b.check("(await (await fetch('api/v1/nests/general/schedules/daily')).json()).post.inputs.loaf === %s", loaf)
	b.click("Save as a workflow")
	b.until("control('Task').value === 'Praise {loaf}.' && all('textarea, input').some(({value}) => value === %s)", loaf)
	b.goTo("/nests/general")
	b.act("A post", "Edit")
	b.until("control('loaf').value === %s", loaf)
	b.fill("loaf", "barley")
	b.click("Save and send")
	b.see(".run-inputs", "barley")
	b.onPhone().tap("Earlier version")
	b.see(".flow-result .unapproved", "post.md")
	b.fits("run")
	b.tap("Workflow")
	b.tap("Send")
	b.see(".composer .problem", "Say what the job is.")
}

func TestCrowsThatExistAreAddedToANestByAnImport(t *testing.T) {
	s, dir := startSite(t), t.TempDir()
	s.createNest(crows.Nest{Name: "ops"})
	_, err := s.flock.AddPerson(t.Context(), "ada")
	must(t, err)
	b := s.open("/nests/ops")
	b.drop(700, writeFile(t, dir, "Hugin.txt", []byte("You bake.")), writeFile(t, dir, "ada.txt", []byte("You count.")))
	b.see("dialog .problem", "ada is a person's name")
	b.onPhone().fits("import")
	b.tap("Add to the nest")
	b.see("dialog", "They answer in ops")
	if ops, err := s.flock.Nest(t.Context(), "ops"); err != nil || !slices.Equal(ops.Members, []string{"Hugin"}) {
		t.Errorf("got %+v, %v", ops, err)
	}
}

func TestAnApprovalBreaksLinesAndUsageShowsWhatIsReserved(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.env["CROWS_DAILY_TOKENS"] = "100000"
	s.withNotesTool()
	s.start().grantNotes("Hugin")
	s.brain.add("Hugin", line{tool: `{"text": "one\ntwo C:\\new"}`})
	s.brain.pauses("Munin", "Still writing", "")
	b := s.open("/nests/general").onPhone()
	s.post("general", crows.Post{Body: "@Hugin note it"})
	s.post("general", crows.Post{Body: "@Munin go on"})
	b.see(".approval pre", `"one two C:\\new"`)
	b.see(".draft", "Still writing")
	b.fits("approval")
	b.goTo("/usage")
	b.see(".today", "more is reserved by calls that are in flight")
	b.fits("usage")
}

func TestUsageFollowsARenameAndABudgetOwnsUpToStoppingATest(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	model := s.withoutModel()
	model.Script(modeltest.Anyone, modeltest.Reply{Status: http.StatusUnauthorized}, modeltest.Reply{Text: "One."}, modeltest.Reply{Text: "Two."}, modeltest.Reply{Text: "OK"})
	s.configure("provider: vllm\nbase_url: " + model.URL + "\nmodel: m\n")
	s.start().ask(crows.Post{Body: "@Hugin fail"})
	s.ask(crows.Post{Body: "@Hugin one"})
	_, err := s.flock.View().Catalog.RenameCrow(t.Context(), "Hugin", "Wren")
	must(t, err)
	s.ask(crows.Post{Body: "@Wren two"})
	b := s.open("/model").onPhone()
	b.tap("Test: vllm")
	b.see(".success", "m answered")

	b.goTo("/usage")
	b.see(".notice", "3 calls in this period had no price")
	b.choose("Measure", "calls")
	b.see(".shares", "Wren 3 (tests) 1")
	b.check("!seen('main', 'Hugin') && !seen('main', 'Quill')")

	b.goTo("/limits")
	b.fill("Daily tokens", "1")
	b.tap("Save")
	b.see(".toast", "Saved")
	b.goTo("/model")
	b.tap("Test: vllm")
	b.see(".problem", "the provider was not asked")
	b.fits("budget")
}
