package workflow

import (
	"cmp"
	"slices"

	"crows.example/crows/internal/rules/record"
)

// Sees gives the run's messages that a turn is shown: the last drafts of the steps that it comes after,
// its own last draft with the objections to that, and every change that a person has asked for.
func (r Run) Sees(turn record.Turn) (seen []*record.Entry) {
	step := r.Step(turn.Step)
	for _, id := range inputs(r.request.Steps, step) {
		seen = append(seen, r.drafts(id)...)
	}
	own := r.piece(turn)
	draft := r.base(own)
	if step.Each == "" && r.outdatedPiece(turn) == nil { // an item may be another by now
		for _, earlier := range slices.Concat(r.outdated[step.ID]...) {
			if r.isNote(earlier) {
				seen = append(seen, r.thread.Entry(earlier.Answer))
			}
		}
	}
	for _, earlier := range own {
		if !r.thread.Answered(*earlier) {
			continue
		}
		if said := r.thread.Entry(earlier.Answer); said.Round == draft.Round && cmp.Or(said.Review, said.Confirmation) != record.Approve || said.Confirmation == record.Revise {
			seen = append(seen, said)
		}
	}
	return seen
}

// Lacks reports whether a turn needs a draft that has been erased.
func (r Run) Lacks(turn record.Turn) bool {
	listed := turn.Work.Item.Draft
	return listed != 0 && r.thread.Entry(listed).Erased || turn.Purpose == record.ToReview && r.Draft(turn).Erased || r.lacksInput(r.Step(turn.Step))
}

func (r Run) lacksInput(step record.Step) bool {
	return slices.ContainsFunc(Needs(r.request.Steps, step), func(id string) bool {
		return slices.ContainsFunc(r.drafts(id), func(draft *record.Entry) bool { return draft.Erased })
	})
}

// Draft gives the last draft of a turn's own piece, or nil.
func (r Run) Draft(turn record.Turn) *record.Entry { return r.lastDraft(r.piece(turn)) }

func (r Run) piece(turn record.Turn) piece {
	if p := r.outdatedPiece(turn); p != nil {
		return p
	}
	return r.pieces[turn.Step][r.place(turn)]
}

// drafts gives the last draft of each of a step's pieces, in the items' order.
func (r Run) drafts(id string) (drafts []*record.Entry) {
	for _, p := range r.pieces[id] {
		if draft := r.lastDraft(p); draft != nil {
			drafts = append(drafts, draft)
		}
	}
	return drafts
}

func (r Run) lastDraft(p piece) *record.Entry {
	for _, turn := range slices.Backward(p) {
		if turn.Purpose == record.ToDraft && r.thread.Answered(*turn) {
			return r.thread.Entry(turn.Answer)
		}
	}
	return nil
}
