package worker

import (
	"context"
	"slices"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
)

// gather finds what a turn is to get of the nest's documents. It runs before the turn waits for a slot,
// as a search by meaning needs one of its own.
func (w *Worker) gather(ctx context.Context) (m prompt.Material, err error) {
	stocked := w.hasDocuments
	if aside := w.Thread.Room.Hidden; aside != nil && aside.Lender != 0 {
		stocked, err = w.Library.ThreadReader(ctx, w.Thread).Lender().Stocked()
	}
	if !stocked || err != nil {
		return m, err
	}
	log, err := w.Library.TurnReader(ctx, w.Thread, w.Turn, w.Named().Crow)
	if err != nil {
		return m, err
	}
	wish, err := prompt.WishOf(log, w.Thread, w.Turn)
	if err != nil {
		return m, err
	}
	w.outdated = true
	return log.Lender().Gather(wish)
}

// withCited puts first, for a reviewer, the passages that the draft cites, which it checks that against.
func (w *Worker) withCited(m prompt.Material) prompt.Material {
	if w.Turn.Purpose != record.ToReview {
		return m
	}
	var cited []record.PassageName
	for _, source := range workflow.Of(w.Thread, w.Request()).Draft(w.Turn).Sources {
		cited = append(cited, source.Passage)
	}
	m.Relevant = slices.Concat(cited, m.Relevant)
	return m
}
