package topics

import (
	"cmp"
	"context"
	"slices"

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

// quotedBy gives the message that a post replies to, and the chain of fresh messages behind it. Each comes with
// the question of its thread.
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

// mostInherited is how many messages Inherited gives.
const mostInherited = 20

// Inherited gives the newest of the messages that a branch's crows remember from before it, oldest first.
func (v View) Inherited(ctx context.Context, nest, id string) ([]record.Message, error) {
	return access.InRoom(ctx, v.Viewer, v.Store.Read, nest, func(tx store.Tx, room *record.Room) ([]record.Message, error) {
		topic, err := access.FindTopic(tx, room, id, refusal.NotFound)
		if err != nil {
			return nil, err
		}
		seen, err := tx.Entries(room, topic.Base.Also...)
		for i := 0; i < len(topic.Base.Prefixes) && err == nil; i++ {
			var page []record.Entry
			in := topic.Base.Prefixes[i]
			page, err = tx.Scan(room, store.Span{Topic: in.Topic, Before: in.Before, Limit: 2 * mostInherited, Newest: true, History: true, MaxBytes: store.MaxPageBytes})
			seen = append(seen, page...)
		}
		seen = slices.DeleteFunc(seen, func(e record.Entry) bool { return !topic.Base.Remembers(&e) })
		slices.SortFunc(seen, func(a, b record.Entry) int { return cmp.Or(cmp.Compare(a.Root, b.Root), cmp.Compare(a.Seq, b.Seq)) })
		seen = slices.CompactFunc(seen, func(a, b record.Entry) bool { return a.Seq == b.Seq })
		return record.MessagesOf(seen[max(len(seen)-mostInherited, 0):]), err
	})
}

// BaseOf gives what a thread's topic sees besides itself.
func BaseOf(tx store.Tx, t record.Thread) (record.Sight, error) {
	if t.Root().Topic == "" {
		return record.Sight{}, nil
	}
	stored, err := tx.Topic(t.Room.ID, t.Root().Topic)
	if err != nil {
		return record.Sight{}, store.UnlessGone(err) // it may have been deleted
	}
	return stored.Base, nil
}
