package workflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Closing writes the message that ends a run which has nothing open. It needs no model. The steps in unsound
// are unapproved, whatever their items are.
func (r Run) Closing(maxCalls int, unsound ...string) record.Message {
	m := record.Message{Kind: record.Deliver, Outcome: make(map[string]record.Outcome, len(r.steps))}
	byOutcome := map[record.Outcome][]string{}
	advice := "Mend what the steps report, then retry: it goes on from there."
	for _, step := range r.request.Steps {
		outcome, code := record.Outcome(r.state(step.ID)), r.stallOf(step.ID)
		switch r.state(step.ID) {
		case Stopped:
			outcome = record.StepStalled
		case Due: // only the number of its items can have kept it from starting
			outcome, code = record.StepStalled, record.StallBudget
			advice = fmt.Sprintf("The step %s has %d items, and MaxCallsPerWorkflow (%d) leaves room for %d. Raise it and retry, or ask for less at once.",
				step.ID, len(r.items(step)), maxCalls, r.room(maxCalls)/leastCalls(step)+1)
		case Waiting, Running:
			outcome = record.StepSkipped
		}
		if slices.Contains(unsound, step.ID) {
			outcome = record.StepUnapproved
		}
		if m.Stall == "" || code == record.StallCancelled {
			m.Stall = code
		}
		m.Outcome[step.ID], byOutcome[outcome] = outcome, append(byOutcome[outcome], step.ID)
	}
	var lines []string
	for _, outcome := range []record.Outcome{record.StepDone, record.StepUnapproved, record.StepStalled, record.StepSkipped, record.StepUnneeded} {
		if ids := byOutcome[outcome]; ids != nil {
			lines = append(lines, "- "+string(outcome)+": "+words.List(ids))
		}
	}
	list := strings.Join(lines, "\n")
	lacksInput := func(step record.Step) bool { return m.Outcome[step.ID] == record.StepStalled && r.lacksInput(step) }
	switch {
	case slices.ContainsFunc(r.request.Steps, lacksInput):
		m.Kind, m.Body = record.Say, words.Paragraphs("The workflow cannot finish, since a draft that it needs was erased. Start it anew.", list)
	case m.Stall == record.StallCancelled:
		m.Kind, m.Body = record.Say, words.Paragraphs("The workflow was stopped. Retry to go on from there.", list)
	case m.Stall != "":
		m.Kind, m.Body = record.Say, words.Paragraphs("The workflow could not finish. "+advice, list)
	case byOutcome[record.StepUnapproved] != nil:
		m.Body = words.Paragraphs("The workflow has ended, but not all of it was approved.", list)
	default:
		m.Body = words.Paragraphs("The workflow is done.", list)
	}
	return m
}

// stallOf gives why a step has stalled, or "". A cancel comes before other reasons.
func (r Run) stallOf(id string) (code record.Stall) {
	for _, p := range r.pieces[id] {
		last := *p[len(p)-1]
		if !r.thread.Stalled(last) {
			continue
		}
		if stall := r.thread.Entry(last.Answer).Stall; code == "" || stall == record.StallCancelled {
			code = stall
		}
	}
	return code
}

// Results gives the newest draft of each step and item among a thread's replies, in the order of
// these steps and of their items.
func Results(replies []record.Message, ids ...string) (drafts []record.Message) {
	for _, id := range ids {
		newest := map[int]record.Message{}
		for _, m := range replies {
			if m.Step == id && m.Kind == record.Deliver && m.Review == "" {
				newest[m.Item] = m
			}
		}
		for _, item := range slices.Sorted(maps.Keys(newest)) {
			drafts = append(drafts, newest[item])
		}
	}
	return drafts
}
