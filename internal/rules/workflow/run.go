package workflow

import (
	"slices"

	"crows.example/crows/internal/rules/fields"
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
	// outdated has the pieces that a step had before a step that it waits for was revised.
	outdated map[string][]piece
	states   map[string]State // of the steps that have been looked at
}

type piece []*record.Turn

// State is how far a step, or one of its items, has come. Where it has ended, that is its record.Outcome.
type State string

// The states.
const (
	Waiting State = "waiting" // for other steps
	Due     State = "due"     // it waits for none, and has not started
	Running State = "running"
	Asking  State = "asking"  // it waits for a person's word
	Stopped State = "stopped" // it has stalled by a cancel

	Done        = State(record.StepDone)
	NotApproved = State(record.StepUnapproved)
	Stalled     = State(record.StepStalled)
	Skipped     = State(record.StepSkipped)
	Unneeded    = State(record.StepUnneeded)
)

// A step is as far as the worst of its pieces.
var bestToWorst = []State{Done, NotApproved, Stopped, Stalled, Running, Asking}

// Of reads the run of a request that has steps.
func Of(t record.Thread, request *record.Entry) Run {
	r := Run{thread: t, request: request, steps: make(map[string]*record.Step, len(request.Steps)), pieces: map[string][]piece{}, outdated: map[string][]piece{}, states: map[string]State{}}
	for i := range request.Steps {
		r.steps[request.Steps[i].ID] = &request.Steps[i]
	}
	for i := range t.Turns {
		turn := &t.Turns[i]
		if turn.Request != request.Seq || turn.Step == "" {
			continue
		}
		place := r.place(*turn)
		if place == len(r.pieces[turn.Step]) { // a step's items open together, in order
			r.pieces[turn.Step] = append(r.pieces[turn.Step], nil)
		}
		r.pieces[turn.Step][place] = append(r.pieces[turn.Step][place], turn)
		r.outdate(turn)
	}
	return r
}

// place gives the index of a turn's piece among its step's. A thread that was read for one item has no other.
func (r Run) place(turn record.Turn) int {
	if r.thread.Rest != nil {
		return 0
	}
	return max(turn.Item, 1) - 1
}

// Step gives one of the run's steps.
func (r Run) Step(id string) record.Step { return *r.steps[id] }

// Opens gives the turns that are due and do not exist yet. A step for each opens all of its items, or
// none if maxCalls leaves no room for them.
func (r Run) Opens(maxCalls int) (due []record.Turn) {
	for _, step := range r.request.Steps {
		for _, p := range r.pieces[step.ID] {
			if next, _ := r.next(step, p); next != nil {
				due = append(due, *next)
			}
		}
	}
	if r.thread.Rest != nil { // no step has ended, so none can start
		return due
	}
	room := r.room(maxCalls)
	for _, step := range r.request.Steps {
		if r.state(step.ID) != Due {
			continue
		}
		first := record.Turn{Request: r.request.Seq, Step: step.ID, Crow: step.Crow, Purpose: record.ToDraft, Round: nextRound(r.outdated[step.ID]...)}
		if step.Each == "" {
			due = append(due, first)
		} else if items := r.items(step); (len(items)-1)*leastCalls(step) <= room {
			room -= (len(items) - 1) * leastCalls(step)
			for i, item := range items {
				first.Item, first.Work.Item = i+1, item
				due = append(due, first)
			}
		}
	}
	return due
}

// room gives the calls that are left once each step that may yet start has had those of one item.
func (r Run) room(maxCalls int) int {
	room := maxCalls - r.thread.CallsCommitted()
	for _, step := range r.request.Steps {
		if state := r.state(step.ID); state == Waiting || state == Due {
			room -= leastCalls(step)
		}
	}
	return max(room, 0)
}

// next gives how far a piece has come, and the turn that it is due, if any.
func (r Run) next(step record.Step, p piece) (*record.Turn, State) {
	last := p[len(p)-1]
	switch {
	case last.Parked:
		return nil, Asking
	case last.State != record.Closed:
		return nil, Running
	}
	then := func(crow string, purpose record.Purpose, round int) (*record.Turn, State) {
		turn := &record.Turn{Request: last.Request, Step: last.Step, Item: last.Item, Crow: crow, Purpose: purpose, Round: round}
		turn.Work.Item, turn.Work.Folds = last.Work.Item, last.Work.Folds
		return turn, Running
	}
	switch said := r.thread.Entry(last.Answer); {
	case said.Stall == record.StallCancelled:
		return nil, Stopped
	case said.Stall != "":
		return nil, Stalled
	case r.flawed(p), said.Confirmation == record.Reject, said.Review == record.Revise && r.sentBack(p) > revisions(step):
		return nil, NotApproved
	case said.Confirmation == record.Revise, said.Review == record.Revise:
		return then(step.Crow, record.ToDraft, nextRound(p))
	case last.Purpose == record.ToDraft && step.Reviewer != "":
		return then(step.Reviewer, record.ToReview, last.Round)
	case last.Purpose != record.ToConfirm && step.Confirm:
		return then(record.Quill, record.ToConfirm, last.Round)
	default:
		return nil, Done
	}
}

// flawed reports whether a piece has ended in a draft that code found fault with.
func (r Run) flawed(p piece) bool {
	last := p[len(p)-1]
	return last.Purpose == record.ToDraft && last.State == record.Closed && r.thread.Entry(last.Answer).Flaws != nil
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

// state gives how far a step has come.
func (r Run) state(id string) State {
	state, known := r.states[id]
	if known {
		return state
	}
	if r.pieces[id] == nil {
		state = r.beforeStart(r.Step(id))
	}
	for _, p := range r.pieces[id] {
		if _, own := r.next(r.Step(id), p); slices.Index(bestToWorst, own) > slices.Index(bestToWorst, state) {
			state = own
		}
	}
	r.states[id] = state
	return state
}

// beforeStart gives the state of a step that has no turn.
func (r Run) beforeStart(step record.Step) State {
	if r.unneeded(step) {
		return Unneeded
	}
	state := Due
	for _, id := range Needs(r.request.Steps, step) {
		switch other := r.state(id); {
		case other == Unneeded || r.passes(id):
		case slices.Contains([]State{Waiting, Due, Running, Asking}, other):
			state = Waiting
		default:
			return Skipped
		}
	}
	if state == Due && step.Each != "" && len(r.items(step)) == 0 { // its list is empty
		return Done
	}
	return state
}

// passes reports whether later steps may build on a step: it is done, but for items that are flawed.
func (r Run) passes(id string) bool {
	step, state := r.Step(id), r.state(id)
	if state != NotApproved || step.Each == "" {
		return state == Done
	}
	return !slices.ContainsFunc(r.pieces[id], func(p piece) bool {
		_, own := r.next(step, p)
		return own != Done && !r.flawed(p)
	})
}

// unneeded reports whether a step lies on a branch that was not taken. A condition on an erased draft
// cannot be told, so there the step starts, and stalls.
func (r Run) unneeded(step record.Step) bool {
	for key, values := range step.When {
		other, field := locate(r.request.Steps, key)
		switch r.state(other.ID) {
		case Unneeded:
			return true
		case Done:
			draft := r.drafts(other.ID)[0]
			has := func(value string) bool { return slices.ContainsFunc(fields.Texts(draft.Data, field), sameValue(value)) }
			if !draft.Erased && !slices.ContainsFunc(wanted(values), has) {
				return true
			}
		}
	}
	if source, _ := lister(r.request.Steps, step); source != nil && r.state(source.ID) == Unneeded {
		return true
	}
	return len(step.After) > 0 && !slices.ContainsFunc(step.After, func(id string) bool { return r.state(id) != Unneeded })
}
