package workflow

import (
	"encoding/json"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/review"
	"crows.example/crows/internal/rules/words"
)

// A review of code is known by its steps' fields, not by its name, so a copy of it works the same. Its
// finder runs for each attachment and has a field of the kind findings. Its judge runs for each of
// those, and has the field upheld.

const upheldField, reasonField = "upheld", "reason"

func reviewSteps() []record.Step {
	return []record.Step{
		{ID: "find", Task: findTask, Each: record.EachAttachment, Fields: fields.Fields{{Name: "findings", Spec: `"findings"`}}},
		{ID: "judge", Task: judgeTask, Each: "find.findings", Fields: fields.Fields{{Name: reasonField, Spec: `"text"`}, {Name: upheldField, Spec: `"boolean"`}}},
	}
}

const findTask = `Debug this code as an engineer would: look for wrong logic, unhandled errors, races and ways in for an attacker. In a diff, judge only what the + and - lines change, and whether they do what the commit's message says. Code that you cannot see is not a fault. Leave out style and praise.

A finding is serious only if it gives a wrong result, a crash, a loss or a way in. Most changes have one finding or none, so give only what you are sure of.`

const judgeTask = `Another crow claims the finding above, and may be mistaken. Read its line and the code around it. In your reason, say in two sentences what that code does, and for which input it goes wrong, if any.

Uphold the finding only if the code shows that it gives a wrong result, a crash, a loss or a way in. Do not uphold a guess about code that you cannot see, a matter of style, or a fault that the change has removed.`

// FindingsField gives the field in which a step gives findings on the parts of a change, or "".
func FindingsField(step record.Step) string {
	if i := slices.IndexFunc(step.Fields, fields.Field.IsFindings); i >= 0 && step.Each == record.EachAttachment {
		return step.Fields[i].Name
	}
	return ""
}

// ReviewsCode reports whether some steps take their request's files as a change to review.
func ReviewsCode(steps []record.Step) bool {
	return slices.ContainsFunc(steps, func(step record.Step) bool { return FindingsField(step) != "" })
}

// finderOf gives the step whose findings a step judges, or nil.
func finderOf(steps []record.Step, step record.Step) *record.Step {
	source, field := lister(steps, step)
	if _, judges := step.Fields.Find(upheldField); !judges || source == nil || field == "" || field != FindingsField(*source) {
		return nil
	}
	return source
}

// claimsOf gives a judge's items from one of its finder's drafts: the serious findings.
func claimsOf(draft *record.Entry, finder record.Step) (items []string) {
	for _, f := range review.Findings(draft.Data, FindingsField(finder)) {
		if f.Serious() {
			items = append(items, f.Claim())
		}
	}
	return items
}

// JudgedPart gives the part, from 1, that holds the finding which a turn judges; or 0.
func (r Run) JudgedPart(turn record.Turn) int {
	if item := r.ItemOf(turn); item.Draft != 0 && finderOf(r.request.Steps, r.Step(turn.Step)) != nil {
		return r.thread.Entry(item.Draft).Item
	}
	return 0
}

// OwesReport reports whether the run is a review of code that models have answered. In a dry run a
// finder's draft is its prompt, with neither findings nor flaws, and approves nothing.
func (r Run) OwesReport() bool {
	rehearsed := func(m *record.Entry) bool { return m.Data == nil && len(m.Flaws) == 0 && !m.Erased }
	return slices.ContainsFunc(r.request.Steps, func(step record.Step) bool {
		return FindingsField(step) != "" && !slices.ContainsFunc(r.drafts(step.ID), rehearsed)
	})
}

// Reviewed makes the closing message of a review that has not stalled into its report, given its
// request's files. It gives the report's file.
func (r Run) Reviewed(closing *record.Message, files []record.File) record.File {
	change := review.Read(files)
	report := review.NewReport(change)
	for _, step := range r.request.Steps {
		if FindingsField(step) != "" {
			r.addFindings(report, closing, step, change)
		}
	}
	closing.Data, _ = json.Marshal(report) // which cannot fail
	text := report.Markdown()
	if others := Unapproved(*closing); report.Passes() && others != nil {
		text = words.Paragraphs(text, closing.Body)
	}
	closing.Body = text
	data := []byte(text + "\n")
	return record.File{Attachment: record.Attachment{Name: review.FileName, Type: "text/plain", Size: len(data)}, Data: data}
}

// addFindings adds a finder's findings with their judgements, and leaves the step that has the last word on
// them unapproved if a serious one stands.
func (r Run) addFindings(report *review.Report, closing *record.Message, finder record.Step, change review.Change) {
	gate, parts := finder.ID, r.thread.Root().Parts
	var judgements []*record.Entry
	for _, step := range r.request.Steps {
		if judged := finderOf(r.request.Steps, step); judged != nil && judged.ID == finder.ID && r.pieces[step.ID] != nil {
			gate, judgements = step.ID, r.drafts(step.ID)
		}
	}
	if judgements != nil && len(r.items(r.Step(gate))) != len(judgements) || r.lacksInput(r.Step(gate)) { // there is no telling which is whose
		judgements = nil
	}
	sound := func(name string, m *record.Entry) bool {
		reason := record.FlawsText(m.Flaws, " ")
		if m.Erased {
			reason = "The answer was erased."
		}
		if reason != "" {
			report.Unchecked, closing.Outcome[m.Step] = append(report.Unchecked, review.Left{Name: name, Reason: reason}), record.StepUnapproved
		}
		return reason == ""
	}
	for _, draft := range r.drafts(finder.ID) {
		part := parts[draft.Item-1]
		sound(part.Name, draft)
		for _, f := range review.Findings(draft.Data, FindingsField(finder)) {
			if f.Code = change.Around(part, f); f.Serious() && len(judgements) > 0 {
				if said := judgements[0]; sound(f.Place(), said) {
					upheld, _ := r.Step(gate).Fields.Find(upheldField)
					f.Upheld = new(!slices.Contains(fields.Texts(said.Data, upheld.Name), "false"))
					f.Reason = strings.Join(fields.Texts(said.Data, reasonField), " ")
				}
				judgements = judgements[1:]
			}
			if report.Add(f); f.Serious() && !f.Dismissed() {
				closing.Outcome[gate] = record.StepUnapproved
			}
		}
	}
}

// WithReport puts a review's report in the place of the findings and judgements that it was made from,
// among some of a run's drafts.
func WithReport(steps []record.Step, replies, drafts []record.Message) []record.Message {
	closing := Ending(replies)
	if review.ReportOf(closing) == nil {
		return drafts
	}
	return append([]record.Message{closing}, slices.DeleteFunc(drafts, func(m record.Message) bool {
		step, _ := locate(steps, m.Step)
		return m.ID == closing.ID || step != nil && (FindingsField(*step) != "" || finderOf(steps, *step) != nil)
	})...)
}
