package sqlstore

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

// Posting does not update the index. A search reads the messages that are not indexed yet, the tail, itself.
// A tail is weighed in bytes of text, with a fixed weight for each message.
const (
	textWeight  = 256
	longTail    = 16 << 10
	longestTail = 512 << 10

	indexEvery = 512 // messages, where nobody searches

	// gathering is how long upkeep waits for more changes, so that a rush of them is indexed once.
	gathering = time.Second
	// searchPatience is how long a search waits for a tail that is too long to read.
	searchPatience = 3 * time.Second
)

// Resume takes up the upkeep of every room, such as those of a store that has no index yet, and then
// sweeps garbage until ctx ends.
func (l *Library) Resume(ctx context.Context) {
	l.KeepUp(l.rooms(ctx, `SELECT id FROM rooms WHERE NOT hidden ORDER BY id`)...)
	l.sweepRegularly(ctx)
}

// rooms runs a query for rooms' ids. It gives none on failure, since all upkeep is asked for again.
func (l *Library) rooms(ctx context.Context, query string, args ...any) (rooms []int64) {
	_ = l.read(ctx, func(tx Tx) (err error) {
		rooms, err = All(tx, func(row Row, id *int64) error { return row.Scan(id) }, query, args...)
		return err
	})
	return rooms
}

// upkeep works on one room at a time, which bounds its memory.
type upkeep struct {
	turn chan struct{}

	mu      sync.Mutex
	waiting map[int64]*round
}

// round is a room's upkeep while it waits for its turn.
type round struct {
	hurry func()
	ended <-chan struct{}
}

// KeepUp has the rooms tidied in the background.
func (l *Library) KeepUp(rooms ...int64) {
	for _, room := range rooms {
		l.keepUp(room)
	}
}

func (l *Library) keepUp(room int64) *round {
	u := &l.upkeep
	u.mu.Lock()
	defer u.mu.Unlock()
	if r := u.waiting[room]; r != nil {
		return r
	}
	gathered, hurry := context.WithTimeout(l.background.life, gathering)
	u.waiting[room] = &round{hurry, l.background.Go(func(ctx context.Context) {
		defer hurry()
		<-gathered.Done()
		u.turn <- struct{}{}
		defer func() { <-u.turn }()
		u.mu.Lock()
		delete(u.waiting, room)
		u.mu.Unlock()
		_ = l.tidy(ctx, room) // the next change, search or start tries again
	})}
	return u.waiting[room]
}

func (l *Library) awaitUpkeep(ctx context.Context, room int64) {
	r := l.keepUp(room)
	r.hurry()
	select {
	case <-r.ended:
	case <-ctx.Done():
	case <-time.After(searchPatience):
	}
}

// Tidy implements store.Library.
func (l *Library) Tidy(ctx context.Context, room int64) error {
	l.upkeep.turn <- struct{}{}
	defer func() { <-l.upkeep.turn }()
	return l.tidy(ctx, room)
}

func (l *Library) tidy(ctx context.Context, room int64) error {
	for _, corpus := range []store.Corpus{store.Messages, store.Passages} {
		for due := true; due; {
			err := l.withIndex(ctx, room, corpus, func(s *roomIndex) error {
				r, ok, err := s.due()
				if due = ok; !ok || err != nil {
					return err
				}
				return l.rebuild(ctx, s, r)
			})
			if err != nil {
				return err
			}
		}
	}
	return l.sweep(ctx, room)
}

// due gives the range to index next.
func (s *roomIndex) due() (r search.Range, ok bool, err error) {
	if r, ok = search.Due(s.Segments, s.Stale); ok || s.corpus != store.Messages {
		return r, ok, nil
	}
	// A long tail is taken in parts, so that what is done stays done.
	const part = 50_000
	r.Low = s.End()
	var weight int
	err = s.tx.Query(func(row Row) error { return row.Scan(&r.High, &weight) }, `SELECT coalesce(max(id) - $1 + 1, 0), CAST(coalesce(sum(octet_length(body) + CAST($4 AS BIGINT)), 0) AS BIGINT)
		FROM messages WHERE id >= $2 AND id < $3`, KeyOf(s.room, 0), KeyOf(s.room, r.Low), KeyOf(s.room, r.Low+part), textWeight)
	return r, weight > longTail, err
}

// rebuild replaces the segments of a range. It gives search.ErrMoved if another did so first.
func (l *Library) rebuild(ctx context.Context, s *roomIndex, r search.Range) error {
	w := l.newBulkWrite(ctx, s.room)
	defer w.discard()
	if err := w.addSegments(s.corpus, r, s.scan(ctx, r)); err != nil {
		return err
	}
	old, private := search.Within(s.Segments, r), slices.ContainsFunc(s.Stale, r.Meets)
	return w.commit(func(tx Tx) error {
		now, err := tx.openIndex(s.room, s.corpus)
		if err != nil {
			return err
		}
		if !slices.Equal(search.Within(now.Segments, r), old) {
			return search.ErrMoved
		}
		for _, segment := range old {
			err = errors.Join(err, tx.Exec(`DELETE FROM segments WHERE id = $1`, KeyOf(s.room, segment.Blocks.Low)),
				tx.addGarbage(s.room, garbage{Range: segment.Blocks, private: private}))
		}
		for _, m := range s.marks {
			if r.Has(m.Low) && m.High <= r.High {
				err = errors.Join(err, tx.Exec(`DELETE FROM stale WHERE id = $1 AND corpus = $2 AND times = $3`, KeyOf(s.room, m.Low), int(s.corpus), m.times))
			}
		}
		return err
	})
}
