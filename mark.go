package crows

import (
	"context"
	"slices"

	"crows.example/crows/internal/mention"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// Mark is how far someone has read a nest.
type Mark struct {
	Nest int64 `json:"nest"` // its ID
	Seq  int64 `json:"seq"`
	// Mentions has the seqs of the unread messages in which another person mentions them, among
	// the nest's newest 200.
	Mentions []int64 `json:"mentions"`
}

// mentionsWithin keeps a nest that nobody reads from making Marks ever slower.
const mentionsWithin = 200

// Marks gives the caller's mark in each nest that they may see.
func (f *Flock) Marks(ctx context.Context) ([]Mark, error) {
	return read(ctx, f, func(tx store.Tx) ([]Mark, error) {
		rooms, err := f.rooms(tx)
		if err != nil {
			return nil, err
		}
		seqs, err := tx.Marks(f.who)
		if err != nil {
			return nil, err
		}
		marks := make([]Mark, len(rooms))
		for i, room := range rooms {
			marks[i] = Mark{Nest: room.ID, Seq: seqs[room.ID]}
			if marks[i].Mentions, err = f.mentionsAfter(tx, &room, seqs[room.ID]); err != nil {
				return nil, err
			}
		}
		return marks, nil
	})
}

func (f *Flock) mentionsAfter(tx store.Tx, room *record.Room, seq int64) ([]int64, error) {
	seqs := []int64{}
	if seq >= room.LastSeq || len(room.People) == 0 {
		return seqs, nil
	}
	entries, err := tx.Scan(room, store.Span{After: seq, Limit: mentionsWithin, Newest: true})
	names := slices.Concat(room.Members, room.People, []string{Owner, Quill})
	for _, e := range entries {
		if !e.ByCrow() && e.Author != f.who && slices.Contains(mention.Find(mention.Prose(e.Body), names).Names, f.who) {
			seqs = append(seqs, e.Seq)
		}
	}
	return seqs, err
}

// MarkRead notes that the caller has read a nest up to a seq. A mark never moves back, so a device
// that is behind undoes nothing.
func (f *Flock) MarkRead(ctx context.Context, nest string, seq int64) error {
	_, err := inRoom(ctx, f, write, nest, func(tx store.Tx, room *record.Room) (none struct{}, err error) {
		if seq < 0 || seq > room.LastSeq {
			return none, refuse(CodeInvalid, "seq is %d, and the nest %s has %d messages; give the seq of one that you have read", seq, room.Name, room.LastSeq)
		}
		return none, tx.AdvanceMark(f.who, room.ID, seq)
	})
	return err
}
