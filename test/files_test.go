package test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"crows.example/crows"
	"crows.example/crows/internal/files/extract"
)

// fileText gives what Crows's own reader finds in a message's first file.
func (r *rig) fileText(m crows.Message) string {
	file, data, err := r.View().Log.OpenAttachment(r.ctx, "n", m.ID, 0)
	check(err)
	return must(new(extract.Reader).Read(r.ctx, file.Name, must(io.ReadAll(data)))).Text
}

func oneStep(file string) []crows.Step {
	return []crows.Step{{ID: "a", Crow: "Hugin", Task: "Write.", File: file}}
}

func TestAStepsFileIsWhatItsNameSays(t *testing.T) {
	r := withLeave(t)
	r.brain.script("Hugin", "# Leave\n\n"+trueQuote, falseQuote)
	draft := r.run(crows.Post{Body: askLeave, Steps: oneStep("out/leave.docx")}).Replies[0]
	holds(t, r.fileText(draft), "# Leave", "[footnote: leave.md")
	holds(t, must(r.View().Log.Preview(r.ctx, "n", draft.ID, 0)), "<h1>Leave</h1>", "<sup>[1]</sup>", "leave.md")
	holds(t, string(must(r.View().Log.As(r.ctx, "n", draft.ID, "md")).Data), "- [1] leave.md")

	flawed := r.revise(draft, "longer").Results()[0]
	holds(t, r.fileText(flawed), "Crows found these flaws", "is not in")
	equal(t, "an unknown kind", codeOf(r.View().Log.As(r.ctx, "n", draft.ID, "pdf")), crows.CodeInvalid)
	_, err := r.Post(r.ctx, "n", crows.Post{Body: "go", Workflow: "write", Inputs: map[string]string{"file": "talk.pptx"}})
	holds(t, fmt.Sprint(err), ".pptx", ".docx")
	must(r.Erase(r.ctx, "n", draft.ID))
	equal(t, "an erased draft", codeOf(r.View().Log.As(r.ctx, "n", draft.ID, "md")), crows.CodeNotFound)
}

func TestASavedFileIsInspectedAndEditedWithItsSources(t *testing.T) {
	r := withLeave(t)
	save := func(text string) crows.Reply {
		return calling("save_file", "name", "leave.docx", "content", "Tell us early. "+text)
	}
	r.brain.script("Hugin", calling("save_file", "name", "a.pdf", "content", "x"), save(falseQuote), "Saved.", save(trueQuote), "Mended.")
	answer := lastReply(r.ask("@Hugin " + askLeave))
	holds(t, r.brain.last().prompt, "a .pdf file cannot be made", "is not in [1]")
	equal(t, "its files, flaws and sources", []int{len(answer.Attachments), len(answer.Flaws), len(answer.Citations)}, []int{1, 0, 1})

	// Another passage now has the number that the file cites by.
	must(r.View().Library.PutDocument(r.ctx, "n", crows.Upload{Name: "notice.md", Data: []byte("Give notice promptly.")}, ""))
	edit := func(old, text string) crows.Reply {
		return calling("edit_file", "name", "Leave.docx", "old", old, "new", text)
	}
	for _, refersTo := range []string{answer.ID, ""} {
		r.brain.script("Munin", edit("nowhere", "x"), edit("Tell us", "Tell us all"), edit(" all ", " promptly [1] and "), "Changed.")
		edited := lastReply(r.run(crows.Post{Body: "@Munin notice promptly", RefersTo: refersTo}))
		holds(t, r.brain.last().prompt, "Tell us early", "holds that text 0 times")
		holds(t, r.fileText(edited), "Tell us promptly [footnote: notice.md", `sixteen weeks" [footnote: leave.md`)
		must(r.Erase(r.ctx, "n", edited.ID))
	}
}

func TestAReplyToADraftEditsItsFile(t *testing.T) {
	r := newRig(t, three)
	r.brain.script("Hugin", "We bake thrice a week.", calling("edit_file", "name", "a.docx", "old", "thrice", "new", "twice"), "Changed.")
	draft := r.run(crows.Post{Body: "go", Steps: oneStep("a.docx"), Fresh: true}).Replies[0]
	answer := lastReply(r.run(crows.Post{Body: "twice, please", RefersTo: draft.ID}))
	prompt := r.brain.heard("Hugin")[1].prompt
	equal(t, "how often the prompt has the draft, and its file's name", []int{strings.Count(prompt, "thrice"), strings.Count(prompt, "a.docx")}, []int{1, 1})
	equal(t, "the next version", r.fileText(answer), "We bake twice a week.")
}

func TestAFileThatWasSavedOutlastsAStopButNotItsRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := withLeave(t)
		r.brain.script("Hugin", calling("save_file", "name", "a.md", "content", "Sixteen weeks [1]."), gated(nil, ""))
		request := r.start("@Hugin " + askLeave)
		synctest.Wait()
		stopped := lastReply(must(r.Cancel(r.ctx, "n", request.ID)))
		holds(t, r.fileText(stopped), "Sixteen weeks [1].", "leave.md")
		must(r.Erase(r.ctx, "n", request.ID))
		equal(t, "files after erasing", len(lastReply(r.wait(request)).Attachments), 0)
	})
}

func TestADocumentShowsTheChartsOfTheStepsBeforeIt(t *testing.T) {
	r := newRig(t, three)
	must(r.View().Library.PutDocument(r.ctx, "n", crows.Upload{Name: "sales.csv", Data: []byte("Region,Amount\nNorth,3\nSouth,5\n")}, ""))
	r.brain.script("Munin", calling("draw_chart", "sql", "SELECT Region, Amount FROM sales", "kind", "bar", "title", "By region"), "Drawn.")
	r.brain.script("Hugin", "The south leads.", "The south is ahead.", calling("edit_file", "name", "a.docx", "old", "is ahead", "new", "wins"), "Changed.")
	run := r.run(crows.Post{Body: "go", Steps: stepsOf(`[{"id": "a", "crow": "Munin", "task": "Draw."}, {"id": "b", "crow": "Hugin", "task": "Write.", "after": ["a"], "file": "a.docx"}]`)})
	revised := r.revise(run.Results()[0], "plainer").Results()[0]
	edited := lastReply(r.run(crows.Post{Body: "shorter", RefersTo: revised.ID}))
	for _, m := range []crows.Message{run.Results()[0], revised, edited} {
		equal(t, "charts in the file", strings.Count(r.fileText(m), "By region"), 1)
	}
}

func TestALaterRequestIsToldTheNameOfAStepsFile(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", "A pilot group.")
	for _, post := range []crows.Post{
		{Body: "A briefing", Steps: []crows.Step{{ID: "draft", Task: "Write it.", File: "briefing.docx"}}},
		{Body: "@Hugin change pilot to trial"},
	} {
		must(r.Wait(r.ctx, "n", must(r.Post(r.ctx, "n", post)).Message.ID))
	}
	holds(t, r.brain.last().prompt, `saved_as="briefing.docx"`)
}
