package browsertest

import (
	"encoding/json"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
)

func TestTourOfAReview(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	s.brain.says("Rook", `{"findings": [
		{"path": "src/till.js", "line": 3, "severity": "serious", "problem": "The change comes out <b>negative</b> whenever the customer pays more than the price.", "fix": "Return paid - price."},
		{"path": "src/till.js", "line": 2, "severity": "minor", "problem": "A price of 0 is refused too.", "fix": "Compare with undefined."}]}`)
	s.brain.says("Soot", `{"reason": "With a price of 3 and 5 paid, it gives -2.", "upheld": true}`)
	const diff = "--- a/src/till.js\n+++ b/src/till.js\n@@ -1,4 +1,4 @@\n function change(price, paid) {\n   if (!price) throw new Error('Every loaf on the shelf must have a price before it is sold');\n" +
		"-  return paid - price;\n+  return price - paid;\n }\n--- a/yarn.lock\n+++ b/yarn.lock\n@@ -1 +1 @@\n-a\n+b\n"
	b := s.open("/nests/general")
	s.post("general", crows.Post{Body: "Review the till", Workflow: "review", Attachments: []crows.Upload{{Name: "till.diff", Data: []byte(diff)}}})
	b.see(".ruling.fails", "1 serious and 1 minor finding in 1 file")
	b.see(".finding.serious .at", "return price - paid")
	b.see(".finding.serious", "<b>negative</b>")
	b.see(".review summary", "1 file passed over")
	b.check("(await (await fetch(control('review.md').href)).text()).includes('Line 3, serious') && !seen('.flow-result article')")
	b.run("seen('.review').scrollIntoView()")
	b.inspect(axe, "review")
}

func TestTourOfFieldsAndBranches(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	b := s.open("/workflows")
	b.click("New workflow")
	b.fill("Name", "triage")
	b.fill("Task", "Sort it.")
	b.click("Add a field")
	b.write("kind")
	b.choose("Kind", "words")
	b.fill("Allowed words", "bug, question")
	b.click("Add a step")
	b.write("fix")
	b.clickOn("all('.step-fields textarea').at(-1)")
	b.write("Fix it.")
	b.clickOn("all('.step-fields button').at(-1)")
	b.fill("Is one of", "bugs")
	b.click("Save")
	b.see(".problem", `Step "fix" waits for draft.kind to be "bugs", which it never is; use one of bug, question`)
	b.check("document.activeElement === control('Only when')")
	b.inspect(axe, "workflow-branches")
	b.fill("Is one of", "bug")
	b.run("all('.step-fields input')[0].select()")
	b.run("all('.step-fields input')[0].focus()")
	b.write("sort")
	b.click("Save")
	b.see(".saved", "triage")
	saved, err := s.flock.View().Catalog.Workflow(t.Context(), "triage")
	must(t, err)
	const want = `[{"id":"sort","task":"Sort it.","fields":{"kind":["bug","question"]}},{"id":"fix","task":"Fix it.","after":["sort"],"when":{"sort.kind":["bug"]}}]`
	if steps, _ := json.Marshal(saved.Steps); string(steps) != want {
		t.Fatalf("it saved %s", steps)
	}

	saved.Steps[0].Crow = "Munin"
	s.brain.says("Munin", `{"kind": "Question"}`)
	b.goTo("/nests/general")
	s.post("general", crows.Post{Body: "When do you open?", Steps: saved.Steps})
	b.step("fix", "Not needed")
	b.see("table.data tr", "kind question")
	b.check("!seen('.prose', '{') && !seen('.lines .done')")
	b.click("fix")
	b.see(".step-heading", "only when sort.kind is bug")
	b.inspect(axe, "branch-not-taken")
}

func TestTheEditorLosesNothingOfAWorkflow(t *testing.T) {
	s := startSite(t)
	var written record.Workflow
	must(t, json.Unmarshal([]byte(`{"name": "every", "description": "Every key.", "inputs": {"who": null, "tone": "", "file": "out.xlsx"}, "steps": [
		{"id": "sort", "crow": "Munin", "task": "Sort it for {who}.\n\nBe {tone}.", "reviewer": "any", "revisions": 0, "confirm": true, "fields": {
			"kind": ["bug, old", "new"], "urgent": "boolean", "size": "number", "names": "list", "why": "text", "rank": {"type": "integer", "minimum": 1}}},
		{"id": "greet", "task": "Greet.", "each": "sort.names", "when": {"sort.urgent": true, "sort.size": [1, 2], "sort.kind": "bug, old"}},
		{"id": "fill", "task": "Answer.", "after": ["greet"], "each": "rows", "fields": {"answer": "text"}, "join": true, "file": "{file}"},
		{"id": "notes", "task": "Note.", "each": "documents"}]}`), &written))
	catalog := s.flock.View().Catalog
	stored := func() string {
		saved, err := catalog.Workflow(t.Context(), "every")
		must(t, err)
		text, _ := json.Marshal(saved)
		return string(text)
	}
	_, err := catalog.PutWorkflow(t.Context(), written)
	must(t, err)
	before := stored()

	b := s.open("/workflows/every")
	b.until("String([...control('Runs').options].map(({value}) => value)) === ',attachments,documents,sections,rows,sort.names,greet'")
	b.choose("Runs", "sections")
	b.fill("Save as file", "notes.md")
	b.click("Join the items")
	b.photograph("workflow-join")
	b.click("Save")
	b.see(".saved", "every")
	if want := strings.Replace(before, `"each":"documents"`, `"each":"sections","file":"notes.md","join":true`, 1); stored() != want {
		t.Errorf("it saved\n%s\nand not\n%s", stored(), want)
	}
}

func (s *site) addDocument(path, text string) {
	s.t.Helper()
	_, err := s.flock.PutDocument(s.t.Context(), "general", crows.Upload{Name: path, Data: []byte(text)}, "")
	must(s.t, err)
}

func TestTourOfFlawsAndData(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	s.addDocument("ovens.md", "The ovens are cleaned on Mondays, unless it is a holiday, by the night shift.")
	const answer = `“The ovens are cleaned on Mondays … by the night shift” [1]. Flour is <b>free</b> [7].`
	s.brain.says("Munin", answer, answer)
	b := s.open("/nests/general")
	b.send("@Munin when are the ovens cleaned?")
	b.see(".flaws", "[7]")
	b.inspect(axe, "flaws")

	var post crows.Post
	must(t, json.Unmarshal([]byte(`{"body": "@Munin the ovens?", "fields": {"when": "text", "weekly": "boolean", "who": "list"}}`), &post))
	s.brain.says("Munin", `Here it is: {"when": "On <i>Mondays</i> [1]", "weekly": true, "who": ["Ann", "Bo"]}`)
	s.ask(post)
	b.see("table.data", "when On <i>Mondays</i> [1] weekly yes who Ann Bo")
	b.check("seen('table.data .cite') && !seen('.prose', 'Here it is')")
	b.inspect(axe, "data")
	b.clickOn("seen('summary', 'As written')")
	b.see(".prose", `"weekly"`)
}
