package prompt

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"crows.example/crows/internal/rules/fit"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

const planRule = `You plan jobs for the crows, and do none of the work. Reply with only one line: PLAN, then a JSON object whose "steps" each have an "id", an "after", a "crow" and a "task".

- Use two to five steps, each for the crow whose strengths fit it. The last one makes the result.
- A crow sees the person's request, its own task, and the work of the steps in "after". Nothing else.
- "after" has the ids of the earlier steps that a step builds on. Steps that need none run at once.
- Add "reviewer" with a crow's name where another crow should check a step until it is good.
- Add "each" with an earlier step's id to run a step once for each item of the list that that one writes.
- A long text, such as a report of many parts, is too much for one step. Have one step list its parts, and write them with "each", "join":true and a "file": code joins the parts.
- Add "file" with a file's name where the person wants a file. Its ending is the kind that they asked for: .docx for Word, and also in place of PDF or slides; .xlsx for Excel; .html; .csv; or else .md.
- Only where the work forks: give the step that decides "fields", such as {"kind":["bug","question"]}, and each branch a "when" with that step's id, such as {"sort.kind":"bug"}.
- Use no other keys.

The messages from "example" only show how; they are not part of the conversation.`

const planMaterialRule = `To go through all of the request's files, or of the room's documents, give a step one of these as its "each":
- "documents", to read them. It runs once for each, and a later step can sum up.
- "sections", to translate or rewrite a long text. Add "join":true and a "file".
- "rows", to answer each row of a table. Add "fields" such as {"answer":"text"}, "join":true and a "file" that ends in .csv or .xlsx.
- "attachments", for each file that a diff changes.`

// planExamples show steps side by side, a step for each item of a list, and a chain with a review.
// Small models copy from them, so their ids and tasks would do little harm in another job, and each
// step has its after, ahead of the free text behind which they forget it.
func planExamples(members []record.Crow) []Example {
	if len(members) == 0 {
		return nil
	}
	best := func(text string) string { return strconv.Quote(fit.Order(members, text, nil)[0].Name) }
	step := func(id, after, task, more string) string {
		return fmt.Sprintf(`{"id":%q,"after":[%s],"crow":%s,"task":%q%s}`, id, after, best(task), task, more)
	}
	plan := func(steps ...string) string { return `PLAN {"steps":[` + strings.Join(steps, ",") + `]}` }
	return []Example{
		{"should we buy a van? Look at the money and the dangers", plan(
			step("numbers", "", "Work out the numbers.", ""),
			step("risks", "", "Name the main risks.", ""),
			step("result", `"numbers","risks"`, "Write the recommendation.", ""),
		)},
		{"name the parts of a bicycle, and describe each", plan(
			step("list", "", "List the facts that are asked for.", ""),
			step("result", `"list"`, "Write about this item.", `,"each":"list"`),
		)},
		{"a handbook for new staff, in eight chapters", plan(
			step("outline", "", "List the parts of the text, each with what it covers.", ""),
			step("result", `"outline"`, "Write this part, under its heading.", `,"each":"outline","join":true,"file":"result.md"`),
		)},
		{"a letter to our tenants about the new heating, as a Word file", plan(
			step("facts", "", "Gather the facts that the readers need.", ""),
			step("result", `"facts"`, "Write the text that is asked for.", `,"reviewer":`+best("review critique")+`,"file":"result.docx"`),
		)},
	}
}

const (
	planClosing    = "Write the PLAN for this request."
	sizesClosing   = "The request's files are %s."
	tooLongClosing = " Together they are too long for one step, so go through them with each."
	unsoundClosing = "Your last plan could not be used: %s. Write the whole PLAN again, with that mended."

	draftRule  = `You are doing one step of a larger job. Do that step's task, in full, and nothing else. Reply with only the work itself: others will use it as it stands.`
	reviewRule = `You are reviewing one step of a larger job. You do not redo the work.`

	inputsClosing  = "The request comes with these inputs:"
	taskClosing    = "Your task, for the request above:\n%s"
	itemClosing    = "You work only on the item above."
	partClosing    = "You work only on the file above. Do not repeat it."
	citeClosing    = "You work only on your item above. End each sentence that is taken from a passage with that one's number, such as [1], and quote only exact words."
	sectionClosing = "You work only on the one section that you are shown. It is one part of a longer text, and others do the rest."
	joinClosing    = "Code joins your reply with the others into the file %s, so write only your part of that, with no preface, no closing words and no remarks."
	fileClosing    = "Your reply is saved as the file %s, so write only what belongs in it."
	reviseClosing  = "Your last draft is above, with the notes on it. Write the whole of it again, with those notes met. Keep word for word all that they do not ask you to change."
	reviewClosing  = `The last message above is a draft for this task:
%s

Check the draft against the task and the request. If the task says when to approve, go by that. Otherwise approve unless something is wrong or missing; taste is no reason to revise. First give your notes, short and specific. Then end with one last line of two words, either "REVIEW: approve" or "REVIEW: revise".`

	// keepMarksClosing follows the task. A small model that reads it earlier drops the marks more often.
	keepMarksClosing = "Keep each source mark, such as [1], at the end of the sentence that it backs. Write no list of sources: code adds that."

	steersNote = "(Said since the job began. It holds for your step too:)"
)

// madeFrom says what to write for a kind of file that code makes.
var madeFrom = map[string]string{"docx": fromMarkdown + " A page holds about 300 words; a chart takes the room of 120, and a table's row that of 12.", "html": fromMarkdown, "htm": fromMarkdown, "xlsx": " Write a Markdown table for each sheet, with values and no formulas: code makes the workbook."}

const fromMarkdown = " Write Markdown: code makes the file from it."

// Planning has Quill turn a request into steps. unsound says why its last plan went back, if one did.
// With documents, the nest has some.
func (s Speaker) Planning(request *record.Entry, documents bool, unsound string) Instructions {
	members, filesRule, closing := s.Cast.Members(), "", planClosing
	if len(request.Attachments) > 0 || documents {
		filesRule = planMaterialRule
	}
	if unsound != "" {
		closing = fmt.Sprintf(unsoundClosing, strings.TrimRight(unsound, ".?"))
	}
	return Instructions{Preface: Preface{s.system(planRule, filesRule, s.roster(members, request.Body)), planExamples(members)}, closing: words.Paragraphs(s.sizesOf(request), closing)}
}

// sizesOf tells Quill how large a request's files are, or gives "" if it has none.
func (s Speaker) sizesOf(request *record.Entry) string {
	var files []string
	for _, file := range request.Attachments {
		files = append(files, fmt.Sprintf("%s (%s)", file.Name, humanize.Bytes(uint64(file.Size))))
	}
	switch text := fmt.Sprintf(sizesClosing, words.List(files)); {
	case files == nil:
		return ""
	case request.FileTokens > s.Size.Most()*2/3:
		return text + tooLongClosing
	default:
		return text
	}
}

// Working has a crow write a step's draft, or review one.
func (s Speaker) Working(request *record.Entry, step record.Step, turn record.Turn) Instructions {
	closings := []string{inputsText(request, step)}
	if turn.Purpose == record.ToReview {
		return Instructions{Preface: Preface{System: s.system(s.limits(), reviewRule)}, closing: words.Paragraphs(closings[0], fmt.Sprintf(reviewClosing, step.Task))}
	}
	switch kind := workflow.Material(request.Steps, step); {
	case workflow.FindingsField(step) != "": // its part says what it is
	case kind == record.EachAttachment:
		closings = append(closings, partClosing)
	case kind == record.EachSection:
		closings = append(closings, sectionClosing)
	case kind == record.EachDocument:
		closings = append(closings, citeClosing)
	case step.Each != "":
		closings = append(closings, itemClosing)
	}
	switch {
	case step.File == "" || step.Fields != nil:
	case step.Join && strings.HasPrefix(madeFrom[words.Ending(step.File)], fromMarkdown):
		closings = append(closings, fmt.Sprintf(joinClosing, step.File)+fromMarkdown)
	case step.Join:
		closings = append(closings, fmt.Sprintf(joinClosing, step.File))
	default:
		closings = append(closings, fmt.Sprintf(fileClosing, step.File)+madeFrom[words.Ending(step.File)])
	}
	closings = append(closings, fmt.Sprintf(taskClosing, step.Task)) // near the end, where a small model heeds it
	if step.Fields != nil {
		closings = append(closings, step.Fields.Instruction())
	}
	if turn.Round > 1 {
		closings = append(closings, reviseClosing)
	}
	return Instructions{Preface: Preface{System: s.system(s.limits(), memoryRule, draftRule)}, closing: words.Paragraphs(closings...)}
}

// inputsText tells a step the run's inputs. A long one that stands in its task is not given twice, and
// the name of a step's file is told only to that step, with its task.
func inputsText(request *record.Entry, step record.Step) string {
	const long = 200
	var lines string
	for _, name := range slices.Sorted(maps.Keys(request.Inputs)) {
		value := request.Inputs[name]
		namesFile := slices.ContainsFunc(request.Steps, func(s record.Step) bool { return s.File == value })
		if !words.Blank(value) && !namesFile && (len(value) < long || !strings.Contains(step.Task, value)) {
			lines += "\n- " + name + ": " + words.Storable(value)
		}
	}
	if lines == "" {
		return ""
	}
	return inputsClosing + lines
}
