package workflow

import (
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Yield gives what a run has to show, in the steps' order: the last steps' newest drafts, and each
// draft that ended unapproved, followed by the review that says why.
func Yield(steps []record.Step, replies []record.Message) (parts []record.Message) {
	if ending := Ending(replies); steps == nil && len(replies) == 1 && ending.Stall == "" { // a dry run's plan
		return replies
	}
	replies = Current(steps, replies)
	last, outcome := Last(steps, replies), Ending(replies).Outcome
	for _, step := range steps {
		drafts := Results(replies, step.ID)
		if step.Join && step.Fields == nil && outcome[step.ID] == record.StepDone && len(drafts) > 0 && slices.Contains(last, step.ID) {
			parts = append(parts, Join(step, drafts, nil))
			continue
		}
		for _, draft := range drafts {
			verdict := draft // the last message about it
			for _, m := range replies {
				if m.Step == draft.Step && m.Item == draft.Item {
					verdict = m
				}
			}
			switch unapproved := outcome[step.ID] == record.StepUnapproved; {
			case unapproved && verdict.Review == record.Revise:
				parts = append(parts, draft, verdict)
			case unapproved && verdict.Confirmation == record.Reject, draft.Flaws != nil, slices.Contains(last, step.ID):
				parts = append(parts, draft)
			}
		}
	}
	return WithReport(steps, replies, parts)
}

// Last gives the ids of the steps that no other waits for, branches that were not taken aside. Their
// drafts are the workflow's result.
func Last(steps []record.Step, replies []record.Message) (ids []string) {
	outcome, needed := Ending(replies).Outcome, map[string]bool{}
	taken := slices.DeleteFunc(slices.Clone(steps), func(step record.Step) bool { return outcome[step.ID] == record.StepUnneeded })
	for _, step := range taken {
		for _, id := range Needs(steps, step) {
			needed[id] = true
		}
	}
	for _, step := range taken {
		if !needed[step.ID] {
			ids = append(ids, step.ID)
		}
	}
	return ids
}

// Ending gives the last of a settled run's replies: its closing message, or the stall of its plan.
func Ending(replies []record.Message) (m record.Message) {
	if len(replies) > 0 {
		m = replies[len(replies)-1]
	}
	return m
}

// Unapproved gives the steps that a closing message has as unapproved, by name.
func Unapproved(closing record.Message) (ids []string) {
	for id, outcome := range closing.Outcome {
		if outcome == record.StepUnapproved {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Stalls gives the stalls of a run's steps that no retry has made up for, or else its ending if that is one.
func Stalls(replies []record.Message) (stalls []record.Message) {
	for _, m := range replies {
		stalls = slices.DeleteFunc(stalls, func(earlier record.Message) bool { return earlier.Step == m.Step && earlier.Item == m.Item })
		if m.Stall != "" && m.Step != "" {
			stalls = append(stalls, m)
		}
	}
	if ending := Ending(replies); len(stalls) == 0 && ending.Stall != "" {
		return []record.Message{ending}
	}
	return stalls
}

// Report puts a settled run's Yield into one Markdown text. A lone draft that passed stands bare.
func Report(steps []record.Step, replies []record.Message) string {
	parts, ending := Yield(steps, replies), Ending(replies)
	passed := ending.Stall == "" && Unapproved(ending) == nil
	if len(parts) == 1 && (passed || parts[0].ID == ending.ID) {
		return inspect.Told(parts[0])
	}
	var texts []string
	for _, m := range parts {
		texts = append(texts, "## "+Heading(m), inspect.Told(m))
	}
	if passed {
		return strings.Join(texts, "\n\n")
	}
	return strings.TrimPrefix(strings.Join(append(texts, "---", ending.Body), "\n\n"), "---\n\n")
}

// Label names a step, or one of its items.
func Label(step string, item int) string {
	if item > 0 {
		return fmt.Sprintf("%s #%d", step, item)
	}
	return step
}

// Heading says in a line whose a step's message is, and what it does.
func Heading(m record.Message) string {
	return strings.TrimPrefix(Label(m.Step, m.Item)+": ", ": ") + m.Author + " " + Deed(m)
}

// Deed says what the author of a step's message did, and for which of the request's parts.
func Deed(m record.Message) string {
	if m.ItemName != "" {
		return deed(m) + " (" + words.OneLine(m.ItemName) + ")"
	}
	return deed(m)
}

func deed(m record.Message) string {
	switch {
	case m.Stall != "":
		return fmt.Sprintf("stalled (%s)", m.Stall)
	case m.Outcome != nil:
		return "reports"
	case m.Review == record.Approve:
		return "approved it"
	case m.Review == record.Revise:
		return "did not approve it"
	case m.Confirmation == record.Approve:
		return "confirmed it"
	case m.Confirmation == record.Revise:
		return "sent it back"
	case m.Confirmation == record.Reject:
		return "did not confirm it"
	case m.Round > 1:
		return fmt.Sprintf("wrote draft %d", m.Round)
	default:
		return "answered"
	}
}

// Doing says what a turn of a run does while its model thinks.
func Doing(t record.TurnStatus) string {
	switch {
	case t.Purpose == string(record.ToPlan):
		return "is planning"
	case t.Purpose == string(record.ToReview):
		return "is reviewing"
	case t.Round > 1:
		return "is revising"
	default:
		return "is writing"
	}
}
