package report

import (
	"context"
	"slices"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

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
