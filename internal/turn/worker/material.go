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
	if w.inBatch || w.Turn.Work.Item.Part.IsText() {
		return m, nil
	}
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
	m, err = log.Lender().Gather(wish)
	return w.withoutParts(m), err
}

// withoutParts leaves out the documents that a workflow goes through in parts, of which a turn gets only its own.
func (w *Worker) withoutParts(m prompt.Material) prompt.Material {
	cut := map[int64]bool{w.Turn.Work.Item.Part.Version: true}
	for _, part := range w.Thread.Root().Parts {
		cut[part.Version] = true
	}
	m.Named = slices.DeleteFunc(m.Named, func(doc record.Document) bool { return cut[doc.Version] })
	m.Relevant = slices.DeleteFunc(m.Relevant, func(name record.PassageName) bool { return cut[name.Version] })
	return m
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
