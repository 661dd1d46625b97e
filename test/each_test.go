package test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/files/write"
)

var numbered = regexp.MustCompile(`zq\d+qz`)

func (r *rig) fileOf(m crows.Message) string {
	_, data, err := r.Attachment(r.ctx, "n", m.ID, 0)
	check(err)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n")
}

func itemNames(thread crows.Thread) (names []string) {
	for _, m := range thread.Replies {
		if m.ItemName != "" {
			names = append(names, m.ItemName)
		}
	}
	slices.Sort(names)
	return names
}

// repeating answers with each numbered word of its prompt and the mark that follows it.
var repeating = saying(func(prompt string) string {
	return strings.Join(regexp.MustCompile(`zq\d+qz \[\d+\]\.`).FindAllString(prompt, -1), " ")
})

func TestEveryDocumentReachesTheAnswerThroughAFoldAndACrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const documents = 40
		r := newRig(t, three, smallContext, func(g *crows.Guardrails) { g.TurnTimeout = time.Minute })
		for i := range documents {
			r.put(fmt.Sprintf("%02d.md", i), fmt.Sprintf("This one is about zq%dqz.", i))
		}
		r.brain.script("Munin", saying(func(prompt string) string {
			return numbered.FindString(prompt) + " [1]." + strings.Repeat(" And so on.", 60)
		}))
		slow := crows.BrainFunc(func(ctx context.Context, call crows.Call) (crows.Reply, error) {
			<-time.After(40 * time.Second)
			return repeating(ctx, call)
		})
		r.brain.script("Hugin", repeating, "zq0qz [777].", gated(nil, ""), slow)
		r.brain.script("Soot", "REVIEW: approve")
		message := r.send(job(stepsOf(`[{"id":"one","crow":"Munin","task":"x","each":"documents"},{"id":"all","crow":"Hugin","task":"x","after":["one"],"reviewer":"Soot"}]`)...))
		synctest.Wait()
		r.restart()
		thread := r.wait(message)
		equal(t, "outcomes", []any{outcomes(thread), len(thread.Replies), len(itemNames(thread))}, []any{"all done, one done", documents + 3, documents})
		for _, call := range r.brain.heard("Munin") {
			equal(t, "documents seen", len(numbered.FindAllString(call.prompt, -1)), 1)
		}
		answer, paths := thread.Results()[0], map[int]string{}
		for _, c := range answer.Citations {
			paths[c.N] = c.Path
		}
		for i, sentence := range strings.SplitAfterN(answer.Body, ". ", documents) {
			var word, mark int
			must(fmt.Sscanf(sentence, "zq%dqz [%d]", &word, &mark))
			equal(t, sentence, []any{word, paths[mark]}, []any{i, fmt.Sprintf("%02d.md", i)})
		}
		equal(t, "sources and coverage", []int{len(paths), answer.Coverage.Whole}, []int{documents, documents})
		holds(t, r.brain.heard("Soot")[0].prompt, "your notes on some of the answers")

		calls := r.brain.heard("Hugin")
		traced := slices.DeleteFunc(must(r.Trace(r.ctx, "n", message.ID)), func(c crows.TracedCall) bool { return c.Crow != "Hugin" })
		equal(t, "the traced calls", len(traced), len(calls)-1)
		for i, call := range slices.Delete(calls, 2, 3) {
			var contents []string
			for _, m := range traced[i].Messages {
				contents = append(contents, m.Content)
			}
			equal(t, "a traced prompt", strings.Join(contents, "\n"), call.prompt)
		}
	})
}

func TestAnswersOfWhichNoTwoFitStall(t *testing.T) {
	r := newRig(t, three, smallContext)
	r.brain.script("Munin", "- a\n- b\n- c")
	r.brain.script("Soot", strings.Repeat("word ", 1600))
	thread := r.run(job(stepsOf(`[{"id":"list","crow":"Munin","task":"x"},{"id":"one","crow":"Soot","task":"x","each":"list"},{"id":"all","crow":"Hugin","task":"x","after":["one"]}]`)...))
	equal(t, "the end", []any{outcomes(thread), lastReply(thread).Stall}, []any{"all stalled, list done, one done", crows.StallTooLong})
}

func TestALongTextIsRewrittenWhole(t *testing.T) {
	var prose string
	for i := range 30 {
		prose += fmt.Sprintf("## Chapter %d\n\n%s\n\n- a list\n- of two [3]\n\n", i, strings.TrimSpace(strings.Repeat("The dough rests and rises. ", 15)))
	}
	section := regexp.MustCompile(`(?s)<attachment[^>]*>\n(.*)\n</attachment>`)
	for name, post := range map[string]crows.Post{
		"attached":     {Body: "Copy it.", Attachments: []crows.Upload{{Name: "book.md", Data: []byte(prose)}}},
		"named":        {Body: "Copy book.md."},
		"with a table": {Body: "Copy book.md."},
	} {
		r, book := newRig(t, "Hugin", smallContext), prose
		r.put("other.md", "Not this one.")
		if name == "with a table" {
			book += "| Loaf | Hours |\n|---|---|\n| rye | 3 |\n| oat | 2 |\n"
		}
		if name != "attached" {
			r.put("book.md", book)
		}
		r.brain.script("Hugin", saying(func(prompt string) string { return section.FindStringSubmatch(prompt)[1] }))
		post.Workflow = "rewrite"
		plan, thread := must(r.View().Posts.Plan(r.ctx, "n", post)), r.run(post)
		equal(t, name, strings.TrimSpace(r.fileOf(lastReply(thread))), strings.TrimSpace(book))
		calls := len(r.brain.heard())
		equal(t, "the plan", []int{plan.Items, plan.Calls, plan.MaxCalls}, []int{calls, calls, calls})
		equal(t, "the first part", itemNames(thread)[0], "book.md, Chapter 0")
	}
}

func TestWhatIsLongerThanASectionIsJoinedAsItWas(t *testing.T) {
	section := regexp.MustCompile(`(?s)<attachment name="book[^>]*>\n(.*)\n</attachment>`)
	for name, block := range map[string]string{
		"code":        "```ini\n" + strings.Repeat("[oven]\n  heat=220\n\n", 200) + "end\n```\n",
		"a list":      strings.Repeat("- The dough rests, and\n  then it rises\n", 150),
		"a paragraph": strings.Repeat("The dough rests and\nrises for an hour.\n", 150),
	} {
		r, book := newRig(t, "Hugin", smallContext), "# Bread\n\n"+block+"\nThe end.\n"
		r.brain.script("Hugin", saying(func(prompt string) string {
			text := section.FindStringSubmatch(prompt)[1]
			if strings.Count(text, "```")%2 == 1 || strings.HasSuffix(text, " and") {
				t.Errorf("a section of %s is not whole:\n%s", name, text)
			}
			return text
		}))
		thread := r.run(crows.Post{Body: "Copy it.", Workflow: "rewrite", Attachments: []crows.Upload{{Name: "book.md", Data: []byte(book)}}})
		equal(t, name, r.fileOf(lastReply(thread)), book)
		equal(t, name+" is cut", len(thread.Results()) > 2, true)
	}
}

func TestAnOfficeFileIsRewrittenWithItsForm(t *testing.T) {
	table := "| Loaf | Hours | Note |\n|---|---|---|\n" + strings.Repeat("| rye | | rests \\| rises |\n", 60)
	word := "# Bread\n\nIt is **good**, *cheap* and `ready`; see [the shop](https://example.com/a).\n\n- rye\n    - dark\n- oat\n\n" +
		"```\nbake:\n  # for an hour\n\n  hot: true\n```\n\n```\ncool\nslice\n```\n\n" + table + "\n1. Knead.\n2. Wait.\n"
	section := regexp.MustCompile(`(?s)<attachment name="a\.[^>]*>\n(.*)\n</attachment>`)
	for name, text := range map[string]string{"a.docx": word, "a.xlsx": "# Loaves\n\n" + table} {
		file := must(write.File(name, write.Content{Text: text}))
		for _, attached := range [][]crows.Upload{{{Name: name, Data: file.Data}}, nil} {
			r := newRig(t, "Hugin", smallContext)
			if attached == nil {
				r.put(name, string(file.Data))
			}
			r.brain.script("Hugin", saying(func(prompt string) string { return section.FindStringSubmatch(prompt)[1] }))
			thread := r.run(crows.Post{Body: "Copy it.", Workflow: "rewrite", Attachments: attached})
			equal(t, name, r.fileOf(lastReply(thread)), text)
			equal(t, "the table is cut", len(thread.Results()) > 1, true)
		}
	}
}

func TestTheSectionsOfADocumentGoWithIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin")
		r.put("a.md", "| Loaf |\n|---|\n| secret-text |\n")
		r.brain.script("Hugin", "Done.")
		answer := r.run(crows.Post{Body: "Copy it.", Workflow: "rewrite"}).Results()[0]
		holds(t, r.traceOf(answer), "secret-text")
		check(r.View().Library.DeleteDocument(r.ctx, "n", "a.md"))
		holds(t, r.traceOf(answer), "!secret-text")
		<-time.After(time.Hour)
		equal(t, "kept in the store's files", r.keeps("secret-text"), false)
	})
}

func TestWhatHasNoTextIsNamed(t *testing.T) {
	for _, workflow := range []string{"read", "rewrite"} {
		r := newRig(t, "Hugin")
		r.put("blank.md", "")
		r.put("full.md", "The dough rests.")
		r.brain.script("Hugin", "Done.")
		equal(t, workflow, r.run(crows.Post{Body: "Go.", Workflow: workflow}).Message.Notes, []string{"There is no text to go through in blank.md."})
	}
}

func TestTheLabelsThatAModelCopiesStayOutOfAJoinedFile(t *testing.T) {
	section := regexp.MustCompile(`(?s)<attachment[-0-9]* name="book.md.*</attachment[-0-9]*>`)
	for _, book := range []string{"The dough rests.", "<attachment name=\"mine\">\nThe dough rests.\n</attachment>"} {
		r := newRig(t, "Hugin")
		r.brain.script("Hugin", saying(section.FindString))
		thread := r.run(crows.Post{Body: "Copy it.", Workflow: "rewrite", Attachments: []crows.Upload{{Name: "book.md", Data: []byte(book)}}})
		equal(t, "the file", strings.TrimSpace(r.fileOf(lastReply(thread))), book)
	}

	r := newRig(t, "Hugin")
	r.brain.script("Hugin", "<attachment name=\"book.md\" translated>\nDer Teig\n</attachment>\n<message>\nruht.\n</message>")
	thread := r.run(crows.Post{Body: "Translate it.", Workflow: "rewrite", Attachments: []crows.Upload{{Name: "book.md", Data: []byte("The dough rests.")}}})
	equal(t, "with labels that it has made up", r.fileOf(lastReply(thread)), "Der Teig\nruht.\n")
}

func TestAFenceThatOneAnswerLeavesOpenDoesNotSwallowTheNext(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", saying(func(prompt string) string {
		switch {
		case strings.Contains(prompt, "zq1qz"):
			return "A stray one.\n```"
		case strings.Contains(prompt, "zq2qz"):
			return "```sh\nbake"
		default:
			return "A title\n~~~~~~~"
		}
	}))
	files := []crows.Upload{{Name: "a.md", Data: []byte("zq1qz")}, {Name: "b.md", Data: []byte("zq2qz")}, {Name: "c.md", Data: []byte("zq3qz")}}
	thread := r.run(crows.Post{Body: "Go.", Workflow: "rewrite", Attachments: files})
	equal(t, "the file", r.fileOf(lastReply(thread)), "A stray one.\n\n```sh\nbake\n```\n\nA title\n~~~~~~~\n")
}

func TestEverySectionFitsATinyContext(t *testing.T) {
	r := newRig(t, "Hugin", func(g *crows.Guardrails) { g.ContextTokens, g.MaxReplyTokens = 1024, 400 })
	r.brain.script("Hugin", "Der Teig ruht.")
	book := crows.Upload{Name: "book.md", Data: []byte(strings.Repeat("The dough rests and rises. ", 100))}
	equal(t, "the outcome", outcomes(r.run(crows.Post{Body: "Translate it.", Workflow: "rewrite", Attachments: []crows.Upload{book}})), "rewrite done")
}

const form = "No,Question\n1,When is the oven cleaned?\n2,How long is parental leave?\n3,=1+1\n"

func TestAFormIsFilledInRowByRow(t *testing.T) {
	for _, where := range []string{"attached", "named"} {
		r := withLeave(t)
		r.put("oven.md", "The oven is cleaned on Mondays.")
		r.brain.script("Hugin", saying(func(prompt string) string {
			switch {
			case strings.Contains(prompt, "sixteen weeks") && !strings.Contains(prompt, "Mondays"):
				return `{"answer": "Sixteen weeks [2]."}`
			case strings.Contains(prompt, "Mondays") && !strings.Contains(prompt, "sixteen weeks"):
				return `{"answer": "Mondays, as asked in [1]."}`
			default:
				return "No idea."
			}
		}))
		post := crows.Post{Body: "Fill in form.csv.", Attachments: notes("the-brief"), Steps: stepsOf(`[{"id":"a","crow":"Hugin","task":"x","each":"rows","fields":{"answer":"text"},"join":true,"file":"filled.csv"}]`)}
		if where == "named" {
			r.put("form.csv", form)
		} else {
			post.Attachments = append(post.Attachments, crows.Upload{Name: "form.csv", Data: []byte(form)})
		}
		thread := r.run(post)
		equal(t, where, []any{outcomes(thread), itemNames(thread)}, []any{"a unapproved", []string{"form.csv, row 2", "form.csv, row 3", "form.csv, row 4"}})
		holds(t, r.fileOf(lastReply(thread)), "No,Question,answer,flaws\n1,When is the oven cleaned?,\"Mondays, as asked in [form.csv, row 2].\",\n2,How long is parental leave?,\"Sixteen weeks [leave.md", "3,'=1+1,,")
		for _, call := range r.brain.heard() {
			holds(t, call.prompt, "the-brief")
			equal(t, "rows seen", strings.Count(call.prompt, "Question: "), 1)
		}
		first := thread.Replies[slices.IndexFunc(thread.Replies, func(m crows.Message) bool { return m.Item == 1 })]
		equal(t, "the cited row", must(r.View().Reports.Cited(r.ctx, "n", first.ID, 1)).Text, "No: 1\nQuestion: When is the oven cleaned?")
	}
}

func TestAFormsOwnEmptyColumnIsFilledIn(t *testing.T) {
	r := newRig(t, "Hugin")
	r.brain.script("Hugin", `{"your_answer": "Yes.", "note": "Sure."}`)
	thread := r.run(crows.Post{
		Body: "Fill it in.", Attachments: []crows.Upload{{Name: "form.csv", Data: []byte("No,Question,Your answer,Note\n1,Rye?,,\n2,Oats?,,Urgent\n")}},
		Steps: stepsOf(`[{"id":"a","task":"x","each":"rows","fields":{"your_answer":"text","note":"text"},"join":true,"file":"filled.csv"}]`),
	})
	equal(t, "the form", r.fileOf(lastReply(thread)), "No,Question,Your answer,Note,note\n1,Rye?,Yes.,,Sure.\n2,Oats?,Yes.,Urgent,Sure.\n")
	holds(t, r.brain.last().prompt, "!such as [1]") // which is the row itself
}

func TestADocumentThatGoesDuringARunIsSaidToBeUnread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, gate := newRig(t, three), make(chan struct{})
		for _, name := range []string{"kept", "replaced", "deleted"} {
			r.put(name+".md", "The text of "+name+".")
		}
		r.brain.script("Soot", gated(gate, "go"))
		r.answers(three[:2], "done")
		message := r.send(job(stepsOf(`[{"id":"wait","crow":"Soot","task":"x"},{"id":"one","crow":"Munin","task":"x","each":"documents","after":["wait"]},{"id":"all","crow":"Hugin","task":"x","after":["one"]}]`)...))
		synctest.Wait()
		r.put("replaced.md", "Another text.")
		check(r.View().Library.DeleteDocument(r.ctx, "n", "deleted.md"))
		close(gate)
		thread := r.wait(message)
		equal(t, "the end", []any{outcomes(thread), len(r.brain.heard("Munin")), thread.Results()[0].Coverage.Whole}, []any{"all done, one unapproved, wait done", 1, 1})
		equal(t, "what the last step is told", strings.Count(r.brain.last().prompt, `flaws="This part was not read`), 2)
		holds(t, r.brain.heard("Soot")[0].prompt, "kept.md", "!The text of")
	})
}

func TestErasingReachesPartsAndJoinedFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "Hugin")
		r.brain.script("Hugin", "secret-answer [1]", "plain [1]")
		post := job(stepsOf(`[{"id":"a","task":"x","each":"documents","join":true,"file":"all.md"}]`)...)
		post.Attachments = []crows.Upload{{Name: "secret-name.md", Data: []byte("secret-text")}, {Name: "b.md", Data: []byte("more")}}
		thread := r.run(post)
		holds(t, r.fileOf(lastReply(thread)), "secret-answer", "plain", "secret-name.md", "b.md")
		must(r.Erase(r.ctx, "n", thread.Replies[slices.IndexFunc(thread.Replies, func(m crows.Message) bool { return strings.HasPrefix(m.Body, "secret") })].ID))
		equal(t, "the joined file", []any{lastReply(r.wait(thread.Message)).Attachments, outcomes(r.wait(thread.Message))}, []any{[]crows.Attachment(nil), "a done"})
		r.run(post)
		for _, m := range r.log() {
			if m.Thread == "" {
				must(r.Erase(r.ctx, "n", m.ID))
			}
		}
		<-time.After(time.Hour)
		for _, text := range []string{"secret-answer", "secret-name", "secret-text"} {
			equal(t, text, r.keeps(text), false)
		}
	})
}

func TestWhatCannotBeGoneThroughIsRefusedOrStallsUnpaid(t *testing.T) {
	r := newRig(t, "Hugin", func(g *crows.Guardrails) { g.MaxCallsPerWorkflow = 2 })
	for steps, says := range map[string]string{
		`[{"id":"a","task":"x","each":"documents"}]`:         `step "a" runs for each of the documents, and there is none`,
		`[{"id":"a","task":"x","each":"rows"}]`:              "CSV",
		`[{"id":"a","task":"x","each":"row"}]`:               `did you mean "rows"?`,
		`[{"id":"a","task":"x","each":"rows","join":true}]`:  `step "a" has join but no file`,
		`[{"id":"a","task":"x","join":true,"file":"a.csv"}]`: `step "a" has join but no each`,
	} {
		_, err := r.Post(r.ctx, "n", job(stepsOf(steps)...))
		holds(t, fmt.Sprint(err), says)
	}
	post := job(stepsOf(`[{"id":"a","task":"x","each":"rows"}]`)...)
	post.Attachments = []crows.Upload{{Name: "form.csv", Data: []byte(form)}}
	holds(t, fmt.Sprint(must(r.View().Posts.Plan(r.ctx, "n", post)).Notes), "3 items", "MaxCallsPerWorkflow")
	equal(t, "too many rows", []any{lastReply(r.run(post)).Stall, len(r.brain.heard())}, []any{crows.StallBudget, 0})

	r.brain.script("Hugin", "- one")
	equal(t, "a step of that id wins", outcomes(r.run(job(stepsOf(`[{"id":"rows","task":"x"},{"id":"b","task":"x","each":"rows"}]`)...))), "b done, rows done")
}

func TestQuillPlansALongFileInParts(t *testing.T) {
	r := newRig(t, "Hugin", smallContext)
	r.brain.script("Hugin", "done")
	r.brain.script("Quill", `PLAN [{"id":"a","task":"x","each":"rows"}]`, `PLAN [{"id":"a","task":"x","each":"sections","join":true,"file":"out.md"}]`)
	thread := r.run(crows.Post{Body: "Translate it.", Mode: crows.AsWorkflow, Attachments: notes(strings.Repeat("Some words stand here.\n\n", 700))})
	holds(t, r.brain.heard("Quill")[0].text(), "notes.md (17 kB)", "too long for one step", `"sections"`)
	holds(t, r.brain.heard("Quill")[1].prompt, "no row")
	equal(t, "the file", strings.Count(r.fileOf(lastReply(thread)), "done"), len(r.brain.heard("Hugin")))
}

func TestAStallOverALargeFileOffersWorkflowsAtTheirCost(t *testing.T) {
	r := newRig(t, "Hugin", smallContext)
	r.brain.script("Hugin", "done")
	large := notes(strings.Repeat("Some words stand here.\n\n", 1400))
	stalled := lastReply(r.run(crows.Post{Body: "@Hugin Translate it.", Attachments: large}))
	r.run(crows.Post{Body: "@Hugin Translate it.", Attachments: large, Workflow: "rewrite"})
	holds(t, stalled.Body, "`read` answers", fmt.Sprintf("as in translating (%d model calls for %[1]d items)", len(r.brain.heard())))

	check(r.View().Catalog.DeleteWorkflow(r.ctx, "read"))
	holds(t, r.run(crows.Post{Body: "Sum it up.", Attachments: large, Workflow: "write"}).Replies[0].Body, "`rewrite`", "!`read`")
	holds(t, lastReply(r.run(crows.Post{Body: "@Hugin " + string(large[0].Data)})).Body, "Shorten it", "!workflow")

	r.brain.script("Hugin", crows.Reply{Text: "Row after row", Truncated: true})
	table := []crows.Upload{{Name: "sales.csv", Data: []byte("Region,Sum\n" + strings.Repeat("North,12\n", 4000))}}
	holds(t, r.run(crows.Post{Body: "List them.", Attachments: table, Fresh: true, Steps: []crows.Step{{ID: "list", Task: "List them."}}}).Replies[0].Body, "cut off", "!`rewrite`")
}

func TestAJoinedFileIsWhatItsNameSaysAndFollowsARevision(t *testing.T) {
	for name, steps := range map[string]string{
		"all.docx": `[{"id":"a","task":"x","each":"rows","join":true,"file":"all.docx"}]`,
		"all.xlsx": `[{"id":"a","task":"x","each":"rows","fields":{"answer":"text"},"join":true,"file":"all.xlsx"}]`,
	} {
		r := newRig(t, "Hugin")
		r.brain.script("Hugin", `{"answer": "first"}`, `{"answer": "first"}`, `{"answer": "first"}`, `{"answer": "revised"}`)
		post := job(stepsOf(steps)...)
		post.Attachments = []crows.Upload{{Name: "form.csv", Data: []byte(form)}}
		closing := lastReply(r.revise(r.run(post).Results()[1], "again"))
		holds(t, r.brain.last().prompt, "parental leave", "!oven")
		file, data, err := r.Attachment(r.ctx, "n", closing.ID, 0)
		check(err)
		r.run(crows.Post{Body: "@Hugin read", Fresh: true, Attachments: []crows.Upload{{Name: file.Name, Data: data}}})
		equal(t, name, []any{file.Name, string(data[:2]), regexp.MustCompile(`first|revised`).FindAllString(r.brain.last().prompt, -1)[:3]}, []any{name, "PK", []string{"first", "revised", "first"}})
	}
}

func TestAJoinedFileOfDataIsSoundOrUnapproved(t *testing.T) {
	for _, c := range []struct{ keys, first, second, outcome, file string }{
		{`"file":"a.csv"`, "a,b\n1,2", "a,b\n1,2,secret", "a unapproved", ""},
		{`"file":"a.yaml"`, "a: 1", "b: [1", "a unapproved", ""},
		{`"file":"a.csv"`, "| a | b |\n|---|---|\n| 1 | 2 |", "| a | b |\n|---|---|\n| 1 | 2 |", "a done", "a,b\n1,2\n1,2\n"},
		{`"file":"a.jsonl","fields":{"n":"number"}`, `{"n": 1}`, `{"n": 1}`, "a done", "{\"n\":1}\n{\"n\":1}\n"},
	} {
		r := newRig(t, "Hugin")
		r.brain.script("Hugin", c.first, c.second)
		post := job(stepsOf(`[{"id":"a","task":"x","each":"documents","join":true,` + c.keys + `}]`)...)
		post.Attachments = []crows.Upload{{Name: "a.md", Data: []byte("one")}, {Name: "b.md", Data: []byte("two")}}
		thread := r.run(post)
		closing := lastReply(thread)
		if equal(t, c.keys, outcomes(thread), c.outcome); c.file != "" {
			equal(t, c.keys, r.fileOf(closing), c.file)
			continue
		}
		holds(t, closing.Body+fmt.Sprint(closing.Notes), "unapproved: a", "is not sound")
		must(r.Erase(r.ctx, "n", thread.Replies[1].ID))
		equal(t, "a note that quotes an erased draft", lastReply(r.wait(thread.Message)).Notes, []string(nil))
	}
}
