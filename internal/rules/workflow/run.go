package workflow

import (
	"slices"

	"crows.example/crows/internal/rules/record"
)

// Run is a workflow as far as it has come.
type Run struct {
	thread  record.Thread
	request *record.Entry
	steps   map[string]*record.Step
	// pieces has, by step, the turns of each of its items, oldest first. A step that does not run
	// for each has one; a step that has not started has none.
	pieces map[string][]piece
}

type piece []*record.Turn

// Of reads the run of a request that has steps.
func Of(t record.Thread, request *record.Entry) Run {
	r := Run{thread: t, request: request, steps: make(map[string]*record.Step, len(request.Steps)), pieces: map[string][]piece{}}
	for i := range request.Steps {
		r.steps[request.Steps[i].ID] = &request.Steps[i]
	}
	for i := range t.Turns {
		turn := &t.Turns[i]
		if turn.Request != request.Seq || turn.Step == "" {
			continue
		}
		place := max(turn.Item, 1) - 1
		if place == len(r.pieces[turn.Step]) { // a step's items open together, in order
			r.pieces[turn.Step] = append(r.pieces[turn.Step], nil)
		}
		r.pieces[turn.Step][place] = append(r.pieces[turn.Step][place], turn)
	}
	return r
}

// Step gives one of the run's steps.
func (r Run) Step(id string) record.Step { return *r.steps[id] }

// Opens gives the turns that are due and do not exist yet. A step for each opens all of its items, or
// none if maxCalls leaves no room for them.
func (r Run) Opens(maxCalls int) (due []record.Turn) {
	room := r.room(maxCalls)
	for _, step := range r.request.Steps {
		for _, p := range r.pieces[step.ID] {
			if next, _ := r.next(step, p); next != nil {
				due = append(due, *next)
			}
		}
		if !r.due(step) {
			continue
		}
		first := record.Turn{Request: r.request.Seq, Step: step.ID, Crow: step.Crow, Purpose: record.ToDraft, Round: 1}
		if step.Each == "" {
			due = append(due, first)
		} else if items := r.count(step); (items-1)*leastCalls(step) <= room {
			room -= (items - 1) * leastCalls(step)
			for first.Item = 1; first.Item <= items; first.Item++ {
				due = append(due, first)
			}
		}
	}
	return due
}

// room gives the calls that are left once each step that has not started has had those of one item.
func (r Run) room(maxCalls int) int {
	room := maxCalls - r.thread.CallsCommitted()
	for _, step := range r.request.Steps {
		if r.pieces[step.ID] == nil {
			room -= leastCalls(step)
		}
	}
	return max(room, 0)
}

// due reports whether a step has not started, though all that it waits for is done.
func (r Run) due(step record.Step) bool {
	return r.pieces[step.ID] == nil && !slices.ContainsFunc(Needs(step), func(id string) bool { return r.outcome(id) != record.StepDone })
}

func (r Run) count(step record.Step) int {
	if step.Each == EachAttachment {
		return len(r.thread.Root().Parts)
	}
	return len(r.items(step))
}

// next gives the turn that a piece is due, or else how it has ended, or neither while it is running.
func (r Run) next(step record.Step, p piece) (*record.Turn, record.Outcome) {
	last := p[len(p)-1]
	if last.State != record.Closed {
		return nil, ""
	}
	then := func(crow string, purpose record.Purpose, round int) (*record.Turn, record.Outcome) {
		return &record.Turn{Request: last.Request, Step: last.Step, Item: last.Item, Crow: crow, Purpose: purpose, Round: round}, ""
	}
	switch said := r.thread.Entry(last.Answer); {
	case said.Stall != "":
		return nil, record.StepStalled
	case said.Confirmation == record.Reject, said.Review == record.Revise && r.sentBack(p) > revisions(step):
		return nil, record.StepUnapproved
	case said.Confirmation == record.Revise, said.Review == record.Revise:
		return then(step.Crow, record.ToDraft, last.Round+1)
	case last.Purpose == record.ToDraft && step.Reviewer != "":
		return then(step.Reviewer, record.ToReview, last.Round)
	case last.Purpose != record.ToConfirm && step.Confirm:
		return then(record.Quill, record.ToConfirm, last.Round)
	default:
		return nil, record.StepDone
	}
}

// sentBack counts how often the reviewer has asked for a revision since a person last did.
func (r Run) sentBack(p piece) (n int) {
	for _, turn := range p {
		switch {
		case turn.Purpose == record.ToConfirm:
			n = 0
		case r.thread.Answered(*turn) && r.thread.Entry(turn.Answer).Review == record.Revise:
			n++
		}
	}
	return n
}

// outcome gives how a step has ended: as the worst of its pieces. It is "" until it has.
func (r Run) outcome(id string) (worst record.Outcome) {
	order := []record.Outcome{record.StepDone, record.StepUnapproved, record.StepStalled}
	for _, p := range r.pieces[id] {
		_, outcome := r.next(*r.steps[id], p)
		if outcome == "" {
			return ""
		}
		if slices.Index(order, outcome) > slices.Index(order, worst) {
			worst = outcome
		}
	}
	return worst
}
