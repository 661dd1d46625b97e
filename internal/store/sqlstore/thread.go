package sqlstore

import (
	"cmp"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// Every step of a turn begins with one of these reads, so each takes one round trip.

// Thread implements store.Turns.
func (tx Tx) Thread(room, root int64) (t record.Thread, err error) {
	if err := tx.askThread(&t, room, root); err != nil {
		return t, err
	}
	if err := tx.Flush(); err != nil {
		return t, err
	}
	return consistent(t, root)
}

// Snapshot implements store.Turns.
func (tx Tx) Snapshot(turn record.Turn) (s store.Snapshot, err error) {
	err = tx.Together(func() (err error) {
		s, err = tx.snapshot(turn)
		return err
	})
	return s, err
}

func (tx Tx) snapshot(turn record.Turn) (s store.Snapshot, err error) {
	var version int64
	room, root := turn.Room, turn.Root
	low, high := Bounds(room, 0)
	if s.Thread, err = tx.itemThread(turn); err == nil && s.Rest == nil {
		err = tx.askThread(&s.Thread, room, root)
	}
	if err != nil {
		return s, err
	}
	if err := tx.Later(appendTo(&s.Pins, entryReader(s.Room)), selectPins, low, high); err != nil {
		return s, err
	}
	if err := tx.Later(appendTo(&s.About, readAboutPart), selectAbout); err != nil {
		return s, err
	}
	err = tx.Query(func(row Row) error { return row.Scan(&version, &s.HasDocuments) },
		`SELECT (`+selectVersion+`), EXISTS (SELECT 1 FROM documents WHERE id > $1 AND id < $2)`, low, high)
	if err != nil {
		return s, err
	}
	if s.Rest == nil {
		if s.Thread, err = consistent(s.Thread, root); err != nil {
			return s, err
		}
	}
	s.Crows, err = tx.crowsAt(version)
	return s, err
}

// askThread queues the statements that read a thread. t is filled once they are flushed.
func (tx Tx) askThread(t *record.Thread, room, root int64) error {
	t.Room = &record.Room{}
	key := KeyOf(room, root)
	if err := tx.askRoom(t.Room, room); err != nil {
		return err
	}
	if err := tx.lockTurns(key); err != nil {
		return err
	}
	if err := tx.Later(appendTo(&t.Turns, ReadTurn), selectThreadTurns, key); err != nil {
		return err
	}
	t.Entries = make([]record.Entry, 0, len(t.Turns)+2) // the person's, one for each turn that is read by now, and the next
	return tx.Later(appendTo(&t.Entries, entryReader(t.Room)), selectEntries+`WHERE id = $1 UNION ALL `+
		selectEntries+`JOIN turns ON id = $2 + answer WHERE thread = $1 AND state = 2`, key, KeyOf(room, 0))
}

func (tx Tx) askRoom(room *record.Room, id int64) error {
	if err := tx.Lock(`rooms WHERE id = $1`, id); err != nil {
		return err
	}
	return tx.Later(func(row Row) error { return readRoom(row, room) }, selectRooms+`WHERE id = $1`, id)
}

// consistent makes a thread's parts agree. In a Read, a turn may have closed, or the room gone, between
// two of the statements.
// Besides the turns' messages, it is to have those at some seqs.
func consistent(t record.Thread, seqs ...int64) (record.Thread, error) {
	for _, turn := range t.Turns {
		if turn.State == record.Closed {
			seqs = append(seqs, turn.Answer)
		}
	}
	slices.Sort(seqs)
	seqs = slices.Compact(seqs)
	t.Entries = slices.DeleteFunc(t.Entries, func(e record.Entry) bool { _, wanted := slices.BinarySearch(seqs, e.Seq); return !wanted })
	slices.SortFunc(t.Entries, func(a, b record.Entry) int { return cmp.Compare(a.Seq, b.Seq) })
	t.Entries = slices.CompactFunc(t.Entries, func(a, b record.Entry) bool { return a.Seq == b.Seq })
	if t.Room.ID == 0 || len(t.Entries) < len(seqs) {
		return record.Thread{}, store.ErrNotFound
	}
	return t, nil
}
