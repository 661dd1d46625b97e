package test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

// bakery gives a nest with Hugin, twenty notes on ovens and one on leave.
func bakery(t testing.TB, settings ...any) *rig {
	r := newRig(t, append(settings, "Hugin")...)
	for i := range 20 {
		must(r.addDocument(fmt.Sprintf("kitchen/oven-%d.md", i), fmt.Sprintf("Oven %d is cleaned on Mondays.", i)))
	}
	must(r.addDocument("hr/leave.md", "Parental leave lasts sixteen weeks."))
	r.brain.script("Hugin", "So it is [1].")
	return r
}

func chapters(n int, text string) (book string) {
	for i := range n {
		book += fmt.Sprintf("## Chapter %d\n\nIt begins with zq%dqz. %s\n\n", i, i, strings.Repeat(text, 20))
	}
	return book
}

func (r *rig) askFresh(body string, documents ...string) crows.Message {
	return lastReply(r.run(crows.Post{Body: body, Fresh: true, Documents: documents}))
}

func (r *rig) traceOf(m crows.Message) string {
	return string(must(json.Marshal(must(r.View().Reports.Trace(r.ctx, "n", m.Thread)))))
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q stands in:\n%s", part, text)
		}
	}
}

func offered(call heard) string {
	var names []string
	for _, tool := range call.Tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func TestACrowAndThePlannerKnowWhatThereIs(t *testing.T) {
	r := bakery(t)
	answer := r.askFresh("@Hugin How long is parental leave?")
	want.Holds(t, r.brain.last().prompt, "Documents in this room: 21.", "kitchen/oven-17.md", "Excerpts")
	equal(t, "coverage", *answer.Coverage, record.Coverage{Documents: 21, Whole: 1})

	want.Holds(t, r.traceOf(answer), "kitchen/oven-17.md")
	check(r.View().Library.DeleteDocument(r.ctx, "n", "kitchen/oven-17.md"))
	must(r.addDocument("later.md", "It came afterwards."))
	lacks(t, r.traceOf(answer), "oven-17", "later.md")

	r.brain.script(crows.Quill, "Hello.", `PLAN {"steps":[{"id":"a","crow":"Hugin","task":"Write."}]}`)
	r.askFresh("hello")
	lacks(t, r.brain.last().prompt, "hr/leave.md")
	r.run(crows.Post{Body: "a report", Mode: crows.AsWorkflow, Documents: []string{"hr/*"}})
	want.Holds(t, r.brain.heard(crows.Quill)[1].prompt, "hr/leave.md", `documents="hr/*"`)
}

func TestALongListGivesFolders(t *testing.T) {
	r := bakery(t, func(g *crows.Guardrails) { g.ContextTokens, g.MaxReplyTokens = 2400, 200 })
	r.askFresh("@Hugin hello")
	want.Holds(t, r.brain.last().prompt, "kitchen/ (20 documents)\nhr/leave.md")
}

func TestExcerptsComeFromSeveralDocuments(t *testing.T) {
	r := bakery(t)
	must(r.addDocument("all-about.md", chapters(60, "PostgreSQL is tuned. ")))
	for i := range 6 {
		must(r.addDocument(fmt.Sprintf("other-%d.md", i), strings.Repeat("The dough rests. ", 30)+"It is kept in PostgreSQL."))
	}
	answer := r.askFresh("@Hugin PostgreSQL?")
	equal(t, "coverage", *answer.Coverage, record.Coverage{Documents: 28, Excerpted: 1, Whole: 6})
	want.Holds(t, r.brain.last().prompt, `number="[1]" path="all-about.md"`)
}

func TestANamedDocumentIsGivenWhole(t *testing.T) {
	r := bakery(t)
	must(r.addDocument("legal/NDA.md", chapters(30, "So it is agreed. ")))
	r.brain.script("Hugin", `"It begins with zq29qz" [30].`)
	for _, answer := range []crows.Message{r.askFresh("@Hugin anything odd in nda.md?"), r.askFresh("@Hugin anything odd?", "legal/*")} {
		equal(t, "coverage", *answer.Coverage, record.Coverage{Documents: 22, Whole: 1})
		equal(t, "citations", fmt.Sprint(len(answer.Citations), answer.Citations[0].Path, answer.Citations[0].Quote, answer.Notes), "1legal/NDA.mdfound[]")
		equal(t, "chapters", len(regexp.MustCompile(`zq\d+qz`).FindAllString(r.brain.last().prompt, -1)), 30)
	}
	_, err := r.Post(r.ctx, "n", crows.Post{Body: "@Hugin go", Documents: []string{"nad.md"}})
	want.Holds(t, fmt.Sprint(err), `"nad.md"`, "did you mean legal/NDA.md?")
}

func TestOneThatDoesNotFitGivesItsOutlineAndBestPassages(t *testing.T) {
	r := bakery(t, func(g *crows.Guardrails) { g.ContextTokens, g.MaxReplyTokens = 8000, 500 })
	must(r.addDocument("book.md", chapters(90, "The dough rests. ")+"## End\n\nThe walnuts go in last."))
	answer := r.askFresh("@Hugin by book.md and leave.md, when do the walnuts go in?")
	want.Holds(t, r.brain.last().prompt, "outline of book.md", "\nChapter 71\n", "walnuts go in last", "sixteen weeks", "zq0qz")
	want.Holds(t, fmt.Sprint(answer.Notes), "[book.md did not fit whole")
	equal(t, "coverage", *answer.Coverage, record.Coverage{Documents: 22, Excerpted: 1, Whole: 1})
	check(r.View().Library.DeleteDocument(r.ctx, "n", "book.md"))
	lacks(t, r.traceOf(answer), "Chapter", "outline of book")
}

func TestANamedDocumentGivesWayWhenTheModelHasLessRoom(t *testing.T) {
	r := bakery(t, func(g *crows.Guardrails) { g.ContextTokens, g.MaxReplyTokens = 8000, 500 })
	must(r.addDocument("book.md", chapters(26, "The dough rests. ")))
	r.brain.script("Hugin", &crows.Fault{Kind: brain.FaultOverflow, Message: "too long"}, "In part.")
	want.Holds(t, fmt.Sprint(r.askFresh("@Hugin sum up book.md").Notes), "book.md did not fit")
	want.Holds(t, r.brain.heard()[0].prompt, "each whole")
}

func TestARowIsFoundAmongOtherNumbers(t *testing.T) {
	for _, key := range []string{"Ticket", "ID"} {
		r, table := newRig(t, "Hugin"), key+",Customer,Minutes\n"
		for i := range 2000 {
			table += fmt.Sprintf("%d,c%xq,%d\n", i, i*7919, 40+i%11)
		}
		must(r.addDocument("tickets.csv", table))
		r.brain.script("Hugin", "That one.")
		r.askFresh("@Hugin Who is the customer on ticket 45?")
		_, first, _ := strings.Cut(r.brain.heard()[0].prompt, `number="[1]"`)
		first, _, _ = strings.Cut(first, "</passage>")
		want.Holds(t, first, key+": 45 |")
	}
}

func TestAnItemLeadsTheSearch(t *testing.T) {
	r := bakery(t)
	r.brain.script("Hugin", "- How long is parental leave?", "Done.")
	r.run(crows.Post{Body: "Is every oven cleaned on Mondays?", Steps: []crows.Step{
		{ID: "list", Crow: "Hugin", Task: "List."}, {ID: "one", Crow: "Hugin", Task: "Say if an oven is cleaned on Mondays.", Each: "list"},
	}})
	want.Holds(t, r.brain.last().prompt, `number="[1]" path="hr/leave.md"`)
	equal(t, "a step's tools", offered(r.brain.last()), "find_text list_documents read_document search_documents")
}

func TestToolsWithoutSetUp(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", "Fine.")
	equal(t, "coverage", r.askFresh("@Hugin hello").Coverage, nil)
	equal(t, "with nothing to read", offered(r.brain.last()), "")
	r.run(crows.Post{Body: "@Hugin look", Attachments: notes("Rye.")})
	r.brain.script("Hugin", calling("save_file", "name", "a.txt", "content", "Rye."), "Saved.")
	equal(t, "files", len(lastReply(r.ask("@Hugin save that")).Attachments), 1)
	equal(t, "with a file in the history", offered(r.brain.last()), "edit_file save_file")
	lacks(t, r.brain.last().system, "no tools")

	r = bakery(t, crows.WithTools("files", crows.RunnableTool{Name: "wipe", Run: func(context.Context, crows.ToolInput) (crows.ToolOutput, error) { return crows.ToolOutput{}, nil }}))
	r.askFresh("@Hugin hello")
	equal(t, "beside a server of a built-in's name", offered(r.brain.last()), "find_text list_documents read_document search_documents")
}

func TestToolsThatNobodyAskedForGiveWay(t *testing.T) {
	r := bakery(t, smallContext, func(g *crows.Guardrails) { g.MaxAttempts = 1 })
	equal(t, "to a request that only fits without", r.askFresh("@Hugin"+strings.Repeat(" rye", 3050)).Stall, "")
	equal(t, "its tools", offered(r.brain.last()), "")

	r.brain.script("Hugin", &crows.Fault{Kind: brain.FaultNoTools, Message: "it takes no tools"}, "Sixteen weeks [1].")
	answer := r.askFresh("@Hugin How long is parental leave?")
	equal(t, "to a model that takes none", fmt.Sprint(answer.Body, answer.Notes, offered(r.brain.last())), "Sixteen weeks [1].[]")
	want.Holds(t, r.brain.last().system, "no tools")
}

func TestFindingListingAndReading(t *testing.T) {
	r := bakery(t)
	must(r.addDocument("a/rota.md", "# Nights\n\n"+strings.Repeat("Ask the Night\nPorter. ", 100)))
	must(r.addDocument("b/rota.md", "The night porter's keys."))
	must(r.addDocument("b/press.md", "A night reporter, a fortnight porter, and night porters."))
	result := func(tool string, arguments ...string) (string, crows.Message) {
		r.brain.script("Hugin", calling(tool, arguments...), "Done.")
		answer := r.askFresh("@Hugin go")
		chat := r.brain.last().Chat
		return chat[len(chat)-1].ToolResults[0].Text, answer
	}
	found, answer := result("find_text", "text", "NIGHT porter")
	want.Holds(t, found, "those words: 2. Times in all: 101.", "a/rota.md: 100 times (Nights, lines", "b/rota.md: once (line 1)")
	lacks(t, found, "press.md")
	equal(t, "documents read", answer.Coverage.Whole+answer.Coverage.Excerpted, 2)
	listed, other := result("list_documents", "match", "rota")
	want.Holds(t, listed, "2 of 24", "a/rota.md\nb/rota.md")

	for path, says := range map[string]string{"LEAVE.md": "sixteen weeks", "rota.md": "a/rota.md or b/rota.md", "leaves.txt": "the nearest is hr/leave.md"} {
		read, _ := result("read_document", "path", path)
		want.Holds(t, read, says)
	}
	check(r.View().Library.DeleteDocument(r.ctx, "n", "a/rota.md"))
	lacks(t, r.traceOf(answer)+r.traceOf(other), "a/rota.md", "Nights")
}

func TestAPhraseIsFoundWhereverPassagesAreCut(t *testing.T) {
	r := newRig(t, "Hugin")
	var words []string
	for i := range 400 {
		words = append(words, fmt.Sprintf("w%dx", i))
	}
	doc := must(r.addDocument("words.txt", strings.Join(words, " ")))
	first := strings.Fields(must(r.View().Library.DocumentPassages(r.ctx, "n", doc.Path, 1, 1))[0].Text)
	for from := len(first) - 3; from <= len(first); from++ {
		r.brain.script("Hugin", calling("find_text", "text", strings.Join(words[from:from+3], " ")), "Done.")
		r.askFresh("@Hugin go")
		want.Holds(t, r.brain.last().prompt, "words.txt: once")
	}
}
