package sqlstore

import (
	"cmp"
	"context"
	"slices"

	"crows.example/crows/internal/store"
)

// Search implements store.Library. It searches room by room, and merges what it finds by time.
func (l *Library) Search(ctx context.Context, q store.Query) ([]store.Hit, error) {
	if len(q.Needles) == 0 || q.Limit <= 0 {
		return nil, nil
	}
	var newest []message
	for _, room := range q.Rooms {
		var more []message
		err := l.withIndex(ctx, room, store.Messages, func(s *roomIndex) (err error) {
			more, err = l.find(ctx, s, q)
			return err
		})
		if err != nil {
			return nil, err
		}
		// Within a room seq decides, even where a clock was set back.
		for i := 1; i < len(more); i++ {
			more[i].at = min(more[i].at, more[i-1].at)
		}
		newest = append(newest, more...)
		slices.SortFunc(newest, func(a, b message) int { return cmp.Or(cmp.Compare(b.at, a.at), cmp.Compare(b.key, a.key)) })
		newest = newest[:min(len(newest), q.Limit)]
	}
	var hits []store.Hit
	for _, m := range newest {
		room, seq := Split(m.key)
		hits = append(hits, store.Hit{Room: room, Seq: seq})
	}
	return hits, nil
}

// find gives a room's newest hits. It reads the unindexed messages first, and then those that each segment suggests.
func (l *Library) find(ctx context.Context, s *roomIndex, q store.Query) (found []message, err error) {
	keep := func(messages []message) {
		for _, m := range messages {
			if len(found) < q.Limit && q.Needles.In(m.Body) {
				found = append(found, message{key: m.key, at: m.at})
			}
		}
	}
	for before, weight := KeyOf(s.room, maxSeq), 0; len(found) < q.Limit; {
		page, err := All(s.tx, readMessage, selectMessages+`id >= $1 AND id < $2 ORDER BY id DESC LIMIT 64`, KeyOf(s.room, s.End()), before)
		if err != nil {
			return nil, err
		}
		for _, m := range page {
			before, weight = m.key, weight+textWeight+len(m.Body)
		}
		if weight > longTail {
			l.KeepUp(s.room)
		}
		if keep(page); len(page) < pageSize || ctx.Err() != nil {
			break
		}
	}
	for i := len(s.Segments) - 1; i >= 0 && len(found) < q.Limit; i-- {
		suspects, err := s.Suspects(s.Segments[i], q.Needles)
		if err != nil {
			return nil, err
		}
		for len(suspects) > 0 && len(found) < q.Limit && ctx.Err() == nil {
			n := min(len(suspects), max(q.Limit-len(found), keysAtOnce), pageSize)
			page, err := among(s.tx, readMessage, selectMessages+`id`, s.room, suspects[:n])
			if err != nil {
				return nil, err
			}
			slices.SortFunc(page, func(a, b message) int { return cmp.Compare(b.key, a.key) })
			keep(page)
			suspects = suspects[n:]
		}
	}
	return found, ctx.Err()
}
