package report

import (
	"context"
	"slices"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
)

// CitedPassage is a passage as an answer cites it.
type CitedPassage struct {
	record.Passage
	cite.Shown

	Outside bool `json:"outside,omitempty"` // a tool brought it from outside the nest's documents
}

// Cited gives the passage that a message cites as [n], unless its document has been replaced or deleted.
func (v View) Cited(ctx context.Context, nest, id string, n int) (CitedPassage, error) {
	var answer *record.Entry
	t, err := access.AtMessage(ctx, v.Viewer, v.Store.Read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (record.Thread, error) {
		answer = entry
		return tx.Thread(room.ID, entry.Root)
	})
	if err != nil {
		return CitedPassage{}, err
	}
	i := slices.IndexFunc(answer.Sources, func(s record.Source) bool { return s.N == n })
	if i < 0 {
		return CitedPassage{}, refusal.New(refusal.NotFound, "the message cites nothing as [%d]; use a number from its citations", n)
	}
	found, err := v.Library.ThreadReader(ctx, t).Named(answer.Sources[i].Passage)
	if err != nil {
		return CitedPassage{}, err
	}
	if len(found) == 0 {
		return CitedPassage{}, refusal.New(refusal.NotFound, "the source of [%d] has been replaced or deleted since this answer; ask again to have it answered from what is there now", n)
	}
	return CitedPassage{found[0], cite.Show(answer.Message, n, found[0].Text), found[0].Name().IsOutside()}, nil
}
