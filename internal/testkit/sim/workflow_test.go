package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"crows.example/crows"
)

// randomSteps gives a graph in which each step waits for some of those before it, in any order.
func randomSteps(rng *rand.Rand) []crows.Step {
	steps := make([]crows.Step, 1+rng.IntN(5))
	for i := range steps {
		step := crows.Step{ID: fmt.Sprint("s", i), Task: "go", Crow: members[rng.IntN(len(members))], Confirm: rng.IntN(6) == 0}
		for _, earlier := range steps[:i] {
			switch rng.IntN(6) {
			case 0, 1:
				step.After = append(step.After, earlier.ID)
			case 2:
				step.Each = earlier.ID
			}
		}
		if rng.IntN(3) == 0 {
			step.Reviewer, step.Revisions = "any", new(rng.IntN(3))
		}
		steps[i] = step
	}
	rng.Shuffle(len(steps), func(a, b int) { steps[a], steps[b] = steps[b], steps[a] })
	return steps
}

// checkWorkflow looks at the log alone: nothing that delivered is asked again, no step starts before
// its inputs are done, and the last word is a closing that agrees with all this.
func (s *schedule) checkWorkflow(request crows.Message, replies []crows.Message) {
	type debt struct {
		step, purpose string
		item, round   int
	}
	type piece struct {
		step string
		item int
	}
	steps := map[string]crows.Step{}
	for _, step := range request.Steps {
		steps[step.ID] = step
	}
	delivered, finished, started := map[debt]bool{}, map[piece]bool{}, map[string]bool{}
	done := func(id string) bool {
		for p, finished := range finished {
			if p.step == id && !finished {
				return false
			}
		}
		return started[id]
	}
	for _, m := range replies {
		if m.Step == "" {
			continue
		}
		step, d := steps[m.Step], debt{m.Step, "draft", m.Item, m.Round}
		for _, id := range append(slices.Clone(step.After), step.Each) {
			if _, isStep := steps[id]; isStep && !done(id) {
				s.fail("%s came before the step %s was done", m.ID, id)
			}
		}
		for _, later := range request.Steps {
			if started[later.ID] && (later.Each == m.Step || slices.Contains(later.After, m.Step)) {
				s.fail("%s came after the step %s had started", m.ID, later.ID)
			}
		}
		approved := step.Reviewer == "" && !step.Confirm
		switch {
		case m.Confirmation != "":
			d.purpose, approved = "confirm", m.Confirmation == crows.Approve
		case m.Review != "":
			d.purpose, approved = "review", m.Review == crows.Approve && !step.Confirm
		}
		if m.Stall == "" && delivered[d] {
			s.fail("%s repeats %+v", m.ID, d)
		}
		delivered[d] = delivered[d] || m.Stall == ""
		started[m.Step], finished[piece{m.Step, m.Item}] = true, approved && m.Stall == "" && m.Flaws == nil
	}
	closing := replies[len(replies)-1]
	if closing.Author != crows.Quill || closing.Step != "" {
		s.fail("the workflow %s never closed", request.ID)
	}
	for id, outcome := range closing.Outcome {
		if (outcome == crows.StepDone) != done(id) || outcome == crows.StepSkipped && started[id] || outcome == crows.StepStalled && closing.Stall == "" {
			s.fail("%s calls the step %s %s", closing.ID, id, outcome)
		}
	}
}
