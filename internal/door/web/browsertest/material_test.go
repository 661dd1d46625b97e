package browsertest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crows.example/crows"
)

func TestTourOfReadingAllDocuments(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	s.addDocument("ovens.md", "The ovens are cleaned on Mondays.")
	for n := range 7 {
		s.addDocument(fmt.Sprintf("recipes/loaf-%d.md", n), "Flour, water, salt.")
	}
	s.brain.says("Munin", "On Mondays [1].")
	b := s.open("/nests/general")
	b.send("@Munin which cleaning does ovens.md ask for?")
	b.see(".coverage", "Of 8 documents: 1 read whole, 7 not read.")
	b.see(".offer", "Read it all 8 items · 9 to")
	b.inspect(axe, "coverage")
	b.click("Read it all")
	b.see(".flow-heading", "Finished in 2 steps")
	b.see(".flow-result .coverage", "Of 8 documents: 8 read whole.")
	b.check("!seen('.offer')")
	b.click("notes")
	b.clickOn("seen('.item button', 'recipes/loaf-3.md')")
	b.see(".item article", "has answered")
	b.check("!seen('.item .coverage')")
	b.inspect(axe, "read")
}

func TestTourOfAFileThatIsTooLong(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	must(t, s.flock.Configure(crows.Settings{Guardrails: s.flock.Guardrails(), Providers: []crows.Provider{{Brain: s.brain, Model: "scripted", ContextTokens: 4000, MaxReplyTokens: 1000}}}))
	var text strings.Builder
	for n := range 20 {
		fmt.Fprintf(&text, "# Chapter %d\n\n%s\n\n", n+1, strings.Repeat("The dough rests until it has doubled. ", 30))
	}
	book := filepath.Join(t.TempDir(), "book.md")
	must(t, os.WriteFile(book, []byte(text.String()), 0o600))

	b := s.open("/nests/general")
	b.click("A translation")
	b.see(".refusal", "attach files")
	b.drop(200, book)
	b.see(".plan", "1 step · 20 items · 20 calls")
	b.inspect(axe, "count-of-items")
	b.click("Workflow")
	b.send("@Hugin translate this into German.")
	b.see(".stall .offer", "Rewrite it section by section 20 items · 20 calls")
	b.until("/Read it all, then answer\\s*\\d+ items · \\d+/.test(seen('.stall').innerText)")
	b.inspect(axe, "too-long")
	b.click("Rewrite it")
	b.see(".flow-result", "rewritten.md")
	b.check("(await (await fetch(control('rewritten.md').href)).text()).split('has answered').length === 21 && !seen('.flow article')")
	b.inspect(axe, "rewritten")
}

func TestTourOfTheJobsInAnEmptyNest(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	b := s.open("/nests/general")
	b.see(".jobs", "Review a commit")
	b.inspect(axe, "jobs")
	for job, plan := range map[string]string{"Review a commit": "attach files", "A sourced briefing": "3 steps", "Totals and a chart": "answers", "A questionnaire": "plans the steps"} {
		b.click(job)
		b.see(".plan", plan)
	}
	b.click("A sourced briefing")
	b.until("control('file').value === 'briefing.docx'")
	b.click("A weekly digest")
	b.fill("Name", "digest")
	b.click("Save schedule")
	b.see(".toast", "digest runs next")
}
