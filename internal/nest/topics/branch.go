package topics

import (
	"errors"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/store"
)

// branch gives what a topic sees that leaves from a message.
func branch(tx store.Tx, room *record.Room, from string) (record.Sight, error) {
	entry, err := access.FindEntry(tx, room, from, refusal.Invalid)
	if err != nil {
		return record.Sight{}, err
	}
	t, err := tx.Thread(room.ID, entry.Root)
	if err != nil {
		return record.Sight{}, err
	}
	base, err := BaseOf(tx, t)
	if err != nil {
		return record.Sight{}, err
	}
	if len(base.Prefixes) >= maxBranchDepth {
		return record.Sight{}, refusal.New(refusal.TooLarge, "branches go at most %d deep; branch from an earlier topic, or begin a new one", maxBranchDepth)
	}
	sight := turns.Branch(t, entry, base)
	quoted, err := quotedBy(tx, room, t.Root())
	sight.Also = append(sight.Also, quoted...)
	return sight, err
}

// quotedBy gives the message that a post replies to and the fresh ones that that follows, each with
// its thread's question.
func quotedBy(tx store.Tx, room *record.Room, post *record.Entry) (seqs []int64, err error) {
	for seq, n := record.SeqOf(room.ID, post.RefersTo), 0; seq != 0 && n < prompt.MaxFollowed; n++ {
		found, err := tx.Entries(room, seq)
		if err != nil || len(found) == 0 {
			return seqs, err
		}
		if target := found[0]; target.Stall == "" {
			seqs = append(seqs, target.Seq)
		}
		seqs, seq = append(seqs, found[0].Root), found[0].Follows
	}
	return seqs, nil
}

// BaseOf gives what a thread's topic sees besides itself.
func BaseOf(tx store.Tx, t record.Thread) (record.Sight, error) {
	if t.Root().Topic == "" {
		return record.Sight{}, nil
	}
	stored, err := tx.Topic(t.Room.ID, t.Root().Topic)
	switch {
	case errors.Is(err, store.ErrNotFound): // it was deleted
		return record.Sight{}, nil
	case err != nil:
		return record.Sight{}, err
	}
	return stored.Base, nil
}
