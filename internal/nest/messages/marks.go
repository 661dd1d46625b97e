package messages

import (
	"cmp"
	"context"
	"slices"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/mention"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
)

// Mark is how far someone has read a nest.
type Mark struct {
	Nest int64 `json:"nest"` // its ID
	Seq  int64 `json:"seq"`  // in its main log
	// Unread has the main log and the topics that they have not read to the end.
	Unread []Unread `json:"unread,omitempty"`
	// Mentions has the seqs of the unread messages in which another person mentions them, among
	// the nest's newest 200.
	Mentions []int64 `json:"mentions"`
}

// Unread is what someone has yet to read of a topic, or of the main log.
type Unread struct {
	Topic   string `json:"topic,omitempty"`
	After   int64  `json:"after"` // the seq that they have read up to
	LastSeq int64  `json:"last_seq"`
	Count   int    `json:"count"` // at most 100
}

// These keep a nest that nobody reads from making Marks ever slower.
const (
	mentionsWithin = 200
	mostUnread     = 100
)

// Marks gives the caller's mark in each nest that they may see.
func (v View) Marks(ctx context.Context) ([]Mark, error) {
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]Mark, error) {
		rooms, err := v.Rooms(tx)
		if err != nil {
			return nil, err
		}
		seqs, err := tx.Marks(v.Who)
		if err != nil {
			return nil, err
		}
		marks := make([]Mark, len(rooms))
		for i, room := range rooms {
			marks[i] = Mark{Nest: room.ID, Seq: seqs[room.ID], Mentions: []int64{}}
			if marks[i].Unread, err = unreadIn(tx, &room, seqs); err != nil {
				return nil, err
			}
			if err = v.sift(tx, &room, &marks[i]); err != nil {
				return nil, err
			}
		}
		return marks, nil
	})
}

func unreadIn(tx store.Tx, room *record.Room, marks map[int64]int64) (all []Unread, err error) {
	topics, err := tx.Topics(room.ID)
	if err != nil {
		return nil, err
	}
	for _, topic := range append([]record.StoredTopic{{Topic: record.Topic{LastSeq: room.LastSeq}}}, topics...) {
		log := store.LogOf(room.ID, topic.ID)
		unread := Unread{Topic: topic.ID, After: marks[log]}
		if topic.Deleted || unread.After >= topic.LastSeq {
			continue
		}
		if unread.Count, unread.LastSeq, err = tx.Newer(log, unread.After, mostUnread); err != nil {
			return nil, err
		}
		if unread.Count > 0 {
			all = append(all, unread)
		}
	}
	return all, nil
}

// sift looks at the newest of a mark's unread messages. It notes the mentions, and takes off the count what
// is no news: what has been erased or replaced, and edits of what was read.
func (v View) sift(tx store.Tx, room *record.Room, mark *Mark) error {
	if len(mark.Unread) == 0 {
		return nil
	}
	oldest := slices.MinFunc(mark.Unread, func(a, b Unread) int { return cmp.Compare(a.After, b.After) })
	entries, err := tx.Scan(room, store.Span{After: oldest.After, Limit: mentionsWithin, Newest: true})
	names := slices.Concat(room.Members, room.People, []string{record.Owner, record.Quill})
	for _, e := range entries {
		i := slices.IndexFunc(mark.Unread, func(u Unread) bool { return u.Topic == e.Topic && e.Seq > u.After })
		switch {
		case i < 0:
		case e.Erased || e.Until != 0 || !e.ByCrow() && e.FirstVersion() <= mark.Unread[i].After:
			if mark.Unread[i].Count < mostUnread {
				mark.Unread[i].Count--
			}
		case !e.ByCrow() && !e.CreatedAt.Before(v.Since) && e.Author != v.Who && slices.Contains(mention.Find(mention.Prose(e.Body), names).Names, v.Who):
			mark.Mentions = append(mark.Mentions, e.Seq)
		}
	}
	mark.Unread = slices.DeleteFunc(mark.Unread, func(u Unread) bool { return u.Count <= 0 })
	return err
}

// MarkRead notes that the caller has read a topic, or record.MainLog, up to a seq. A mark never moves
// back, so a device that is behind undoes nothing.
func (v View) MarkRead(ctx context.Context, nest, topic string, seq int64) error {
	_, err := access.InRoom(ctx, v.Viewer, v.Store.Write, nest, func(tx store.Tx, room *record.Room) (none struct{}, err error) {
		if seq < 0 || seq > room.LastSeq {
			return none, refusal.New(refusal.Invalid, "seq is %d, and the nest %s has %d messages; give the seq of one that you have read", seq, room.Name, room.LastSeq)
		}
		if record.TopicOf(topic) != "" {
			if _, err := access.FindTopic(tx, room, topic, refusal.Invalid); err != nil {
				return none, err
			}
		}
		return none, tx.AdvanceMark(v.Who, store.LogOf(room.ID, topic), seq)
	})
	return err
}
