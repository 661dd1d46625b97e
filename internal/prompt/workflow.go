package prompt

import (
	"encoding/json"
	"fmt"
	"strings"

	"crows.example/crows/internal/fit"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/words"
	"crows.example/crows/internal/workflow"
)

const planRule = `You plan jobs for the crows, and do none of the work. Reply with only this, on one line:
PLAN {"steps":[{"id":"NAME","crow":"CROW","task":"what to do","after":["ID"]}]}

- Use two to five steps, each for the crow whose strengths fit it. The last one makes the result.
- A crow sees the person's request, its own task, and the work of the steps in "after". Nothing else.
- "after" names only ids of earlier steps. Steps that need nothing leave it out, and run at once.
- Add "reviewer":"CROW" where another crow should check a step until it is good.
- Add "each":"ID" to run a step once for each item of the list that an earlier step writes.
- Add "file":"name.md" where the person wants a file.

The messages from "example" only show how; they are not part of the conversation.`

const planFilesRule = `The request has files. To run a step once for each of them, add "each":"attachments".`

// planExamples show a chain with a review, and steps side by side with a list.
func planExamples(members []record.Crow) []Example {
	if len(members) == 0 {
		return nil
	}
	plan := func(steps ...record.Step) string {
		for i := range steps {
			steps[i].Crow = fit.Order(members, steps[i].Task, nil)[0].Name
		}
		encoded, _ := json.Marshal(map[string]any{"steps": steps}) // text always encodes
		return "PLAN " + string(encoded)
	}
	reviewer := fit.Order(members, "review critique", nil)[0].Name
	return []Example{
		{"find three venues for the summer party, cost them, and choose one", plan(
			record.Step{ID: "venues", Task: "Give three ideas for a venue, as a list."},
			record.Step{ID: "costs", Task: "Put numbers on what this venue would cost.", Each: "venues"},
			record.Step{ID: "choice", Task: "Choose one venue, and give the facts that decide it.", After: []string{"costs"}},
		)},
		{"a letter to our tenants about the new heating, saved as a file", plan(
			record.Step{ID: "facts", Task: "List the facts that the tenants need."},
			record.Step{ID: "letter", Task: "Write the letter.", After: []string{"facts"}, Reviewer: reviewer, File: "letter.md"},
		)},
	}
}

const (
	planClosing    = "Write the PLAN for this request."
	unsoundClosing = "Your last plan could not be used: %s. Write the whole PLAN again, with that mended."

	draftRule  = `You are doing one step of a larger job. Do that step's task, in full, and nothing else. Reply with only the work itself: others will use it as it stands.`
	reviewRule = `You are reviewing one step of a larger job. You do not redo the work.`

	taskClosing   = "Your task, for the request above:\n%s"
	itemClosing   = "Do it only for the item above."
	partClosing   = "Do it only for the attachment above."
	fileClosing   = "Your reply is saved as the file %s, so write only what belongs in it."
	reviseClosing = "Your last draft is above, with the notes on it. Write the whole of it again, with those notes met."
	reviewClosing = `The last message above is a draft for this task:
%s

Check the draft against the task and the request. If the task says when to approve, go by that. Otherwise approve unless something is wrong or missing; taste is no reason to revise. First give your notes, short and specific. Then end with one last line, "REVIEW: " followed by approve or revise.`

	steersNote    = "(Said since the job began. It holds for your step too:)"
	fileNamesNote = "(The request has these files, which other steps read: %s)"
)

// Planning has Quill turn a request into steps. unsound says why its last plan went back, if one did.
func (s Speaker) Planning(request record.Message, unsound string) Instructions {
	members, filesRule, closing := s.Cast.Members(), "", planClosing
	if len(request.Attachments) > 0 {
		filesRule = planFilesRule
	}
	if unsound != "" {
		closing = fmt.Sprintf(unsoundClosing, strings.TrimRight(unsound, ".?"))
	}
	return Instructions{Preface: Preface{s.system(planRule, filesRule, s.roster(members, request.Body)), planExamples(members)}, closing: closing}
}

// Working has a crow write a step's draft, or review one.
func (s Speaker) Working(step record.Step, turn record.Turn) Instructions {
	if turn.Purpose == record.ToReview {
		return Instructions{Preface: Preface{System: s.system(s.limits(), reviewRule)}, closing: fmt.Sprintf(reviewClosing, step.Task)}
	}
	closings := []string{fmt.Sprintf(taskClosing, step.Task)}
	if step.Each == workflow.EachAttachment {
		closings = append(closings, partClosing)
	} else if step.Each != "" {
		closings = append(closings, itemClosing)
	}
	if step.File != "" {
		closings = append(closings, fmt.Sprintf(fileClosing, step.File))
	}
	if turn.Round > 1 {
		closings = append(closings, reviseClosing)
	}
	return Instructions{Preface: Preface{System: s.system(s.limits(), draftRule)}, closing: words.Paragraphs(closings...)}
}
