package workflow

import (
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
)

// Revising a settled run is the word that a person gives on a draft that waits to be confirmed, only
// later. Its piece goes on as after any such note. What is new is that steps after it may have run:
// their turns so far are outdated, and they start again.

// after gives the ids of the steps that wait for one, also through others.
func after(steps []record.Step, id string) (later []string) {
	for next := []string{id}; len(next) > 0; next = next[1:] {
		for _, step := range steps {
			if !slices.Contains(later, step.ID) && slices.Contains(Needs(steps, step), next[0]) {
				later, next = append(later, step.ID), append(next, step.ID)
			}
		}
	}
	return later
}

// outdate sets aside the turns of the steps after one, if a turn has sent that one's draft back.
func (r Run) outdate(turn *record.Turn) {
	if !r.isNote(turn) {
		return
	}
	for _, id := range after(r.request.Steps, turn.Step) {
		r.outdated[id] = append(r.outdated[id], r.pieces[id]...)
		delete(r.pieces, id)
	}
}

func (r Run) isNote(turn *record.Turn) bool {
	return turn.Purpose == record.ToConfirm && turn.State == record.Closed && r.thread.Entry(turn.Answer).Confirmation == record.Revise
}

// nextRound gives the number of the draft that follows some pieces.
func nextRound(pieces ...piece) int {
	round := 0
	for _, turn := range slices.Concat(pieces...) {
		round = max(round, turn.Round)
	}
	return round + 1
}

// outdatedPiece gives a turn's piece if that is outdated, or else nil.
func (r Run) outdatedPiece(turn record.Turn) piece {
	for _, p := range r.outdated[turn.Step] {
		if slices.ContainsFunc(p, func(own *record.Turn) bool { return own.N == turn.N }) {
			return p
		}
	}
	return nil
}

// Overtaken reports whether the run has gone on without a step's turn, so that nothing depends on it.
func (r Run) Overtaken(turn record.Turn) bool {
	p := r.piece(turn)
	return r.outdatedPiece(turn) != nil || p[len(p)-1].N != turn.N
}

// base gives the draft that a piece's next one is written from: its last, unless a person's note is on an earlier one.
func (r Run) base(p piece) *record.Entry {
	for _, turn := range slices.Backward(p) {
		if r.thread.Answered(*turn) {
			return r.lastDraft(slices.DeleteFunc(slices.Clone(p), func(other *record.Turn) bool { return other.Round > turn.Round }))
		}
	}
	return nil
}

// Revision gives the turn in which a person's note on a draft ends, and the drafts that it outdates.
func (r Run) Revision(draft record.Turn) (note record.Turn, outdated []*record.Entry, err error) {
	switch {
	case r.outdatedPiece(draft) != nil:
		return note, nil, refusal.New(refusal.Conflict, "a step before this one has been revised since; revise this step's newest draft")
	case r.lacksInput(r.Step(draft.Step)):
		return note, nil, refusal.New(refusal.Conflict, "a draft that this step needs has been erased; start the workflow anew")
	}
	for _, id := range after(r.request.Steps, draft.Step) {
		outdated = append(outdated, r.drafts(id)...)
	}
	return record.Turn{Request: draft.Request, Step: draft.Step, Item: draft.Item, Crow: record.Quill, Purpose: record.ToConfirm, Round: draft.Round, Work: record.Work{Item: draft.Work.Item, Folds: draft.Work.Folds}}, outdated, nil
}

// Current gives a thread's replies without those of the steps that a revision has outdated.
func Current(steps []record.Step, replies []record.Message) (current []record.Message) {
	for _, m := range replies {
		if m.Confirmation == record.Revise {
			later := after(steps, m.Step)
			current = slices.DeleteFunc(current, func(earlier record.Message) bool { return slices.Contains(later, earlier.Step) })
		}
		current = append(current, m)
	}
	return current
}

// Replaced gives the run's latest closing message, which the next one will replace. It gives nil unless
// the run has been revised since it first closed.
func (r Run) Replaced() *record.Entry {
	for _, turn := range slices.Backward(r.thread.Turns) {
		if turn.Purpose == record.ToClose && turn.State == record.Closed {
			closing := r.thread.Entry(turn.Answer)
			revised := slices.ContainsFunc(r.thread.Entries, func(e record.Entry) bool { return e.Seq > closing.Seq && e.Confirmation == record.Revise })
			if revised || closing.Replaces != "" {
				return closing
			}
			break
		}
	}
	return nil
}
