package report

import (
	"context"
	"slices"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/tables"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
)

// CitedPassage is a passage as an answer cites it.
type CitedPassage struct {
	record.Passage
	cite.Shown

	Outside bool           `json:"outside,omitempty"` // a tool brought it from outside the nest's documents
	Result  *tables.Result `json:"result,omitempty"`  // of its query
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
	log := v.Library.ThreadReader(ctx, t)
	if a, isResult, err := log.Result(answer.Sources[i].Passage); isResult || err != nil {
		p := a.Passage()
		return CitedPassage{Passage: p, Shown: cite.Show(answer.Message, n, p.Text), Result: &a.Result}, err
	}
	found, err := log.Named(answer.Sources[i].Passage)
	if err != nil {
		return CitedPassage{}, err
	}
	if len(found) == 0 {
		return CitedPassage{}, refusal.New(refusal.NotFound, "the source of [%d] has been replaced or deleted since this answer; ask again to have it answered from what is there now", n)
	}
	return CitedPassage{Passage: found[0], Shown: cite.Show(answer.Message, n, found[0].Text), Outside: found[0].Name().IsOutside()}, nil
}

// LostSources gives, by each message's seq, the numbers that it cites whose documents have been replaced or deleted.
func (v View) LostSources(ctx context.Context, nest string, messages []record.Message) (map[int64][]int, error) {
	var citing []int64
	for _, m := range messages {
		if len(m.Citations) > 0 {
			citing = append(citing, m.Seq)
		}
	}
	if citing == nil {
		return nil, nil
	}
	return access.InRoom(ctx, v.Viewer, v.Store.Read, nest, func(tx store.Tx, room *record.Room) (map[int64][]int, error) {
		lost := map[int64][]int{}
		entries, err := tx.Entries(room, citing...)
		for _, e := range entries {
			for _, source := range e.Sources {
				if source.Passage.IsOutside() {
					continue
				}
				found, err := tx.Passages(room.ID, source.Passage.Number())
				if err != nil {
					return nil, err
				}
				if !slices.ContainsFunc(found, func(p record.Passage) bool { return p.Name() == source.Passage }) {
					lost[e.Seq] = append(lost[e.Seq], source.N)
				}
			}
		}
		return lost, err
	})
}
