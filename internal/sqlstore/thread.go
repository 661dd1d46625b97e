package sqlstore

import (
	"cmp"
	"slices"

	"crows.example/crows/internal/store"
)

// Thread implements store.Turns. Every step of a turn begins with it, so it takes one round trip.
func (tx Tx) Thread(roomID, root int64) (t store.Thread, err error) {
	room, key := &store.Room{}, KeyOf(roomID, root)
	if err := tx.Lock(`rooms WHERE id = $1`, roomID); err != nil {
		return t, err
	}
	if err := tx.Later(func(row Row) error { return readRoom(row, room) }, selectRooms+`WHERE id = $1`, roomID); err != nil {
		return t, err
	}
	if err := tx.lockTurns(key); err != nil {
		return t, err
	}
	if err := tx.Later(appendTo(&t.Turns, ReadTurn), selectThreadTurns, key); err != nil {
		return t, err
	}
	t.Entries, err = tx.entries(room, selectEntries+`WHERE id = $1 UNION ALL `+
		selectEntries+`JOIN turns ON id = $2 + answer WHERE thread = $1 AND state = 2`, key, KeyOf(roomID, 0))
	if err != nil {
		return t, err
	}
	// In a Read, a turn may have closed, or the room gone, between two of the statements.
	seqs := []int64{root}
	for _, turn := range t.Turns {
		if turn.State == store.Closed {
			seqs = append(seqs, turn.Answer)
		}
	}
	t.Entries = slices.DeleteFunc(t.Entries, func(e store.Entry) bool { return !slices.Contains(seqs, e.Seq) })
	if room.ID == 0 || len(t.Entries) < len(seqs) {
		return store.Thread{}, store.ErrNotFound
	}
	slices.SortFunc(t.Entries, func(a, b store.Entry) int { return cmp.Compare(a.Seq, b.Seq) })
	t.Room = room
	return t, nil
}
