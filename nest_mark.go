package crows

import (
	"cmp"
	"context"
	"slices"

	"crows.example/crows/internal/rules/mention"
	"crows.example/crows/internal/rules/record"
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
			if marks[i].Unread, err = unreadIn(tx, &room, seqs); err != nil {
				return nil, err
			}
			if marks[i].Mentions, err = f.mentionsIn(tx, &room, marks[i].Unread); err != nil {
				return nil, err
			}
		}
		return marks, nil
	})
}

func unreadIn(tx store.Tx, room *record.Room, marks map[int64]int64) (all []Unread, err error) {
	tracks, err := tx.Topics(room.ID)
	if err != nil {
		return nil, err
	}
	for _, track := range append([]record.Track{{Topic: Topic{LastSeq: room.LastSeq}}}, tracks...) {
		log := store.LogOf(room.ID, track.ID)
		unread := Unread{Topic: track.ID, After: marks[log]}
		if track.Deleted || unread.After >= track.LastSeq {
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

func (f *Flock) mentionsIn(tx store.Tx, room *record.Room, unread []Unread) ([]int64, error) {
	seqs := []int64{}
	if len(unread) == 0 || len(room.People) == 0 {
		return seqs, nil
	}
	oldest := slices.MinFunc(unread, func(a, b Unread) int { return cmp.Compare(a.After, b.After) })
	entries, err := tx.Scan(room, store.Span{After: oldest.After, Limit: mentionsWithin, Newest: true})
	names := slices.Concat(room.Members, room.People, []string{Owner, Quill})
	for _, e := range entries {
		isUnread := slices.ContainsFunc(unread, func(u Unread) bool { return u.Topic == e.Topic && e.Seq > u.After })
		if isUnread && !e.ByCrow() && e.Author != f.who && slices.Contains(mention.Find(mention.Prose(e.Body), names).Names, f.who) {
			seqs = append(seqs, e.Seq)
		}
	}
	return seqs, err
}

// MarkRead notes that the caller has read a nest's main log up to a seq. A mark never moves back, so
// a device that is behind undoes nothing.
func (f *Flock) MarkRead(ctx context.Context, nest string, seq int64) error {
	return f.MarkTopicRead(ctx, nest, MainLog, seq)
}

// MarkTopicRead is MarkRead for a topic.
func (f *Flock) MarkTopicRead(ctx context.Context, nest, topic string, seq int64) error {
	_, err := inRoom(ctx, f, write, nest, func(tx store.Tx, room *record.Room) (none struct{}, err error) {
		if seq < 0 || seq > room.LastSeq {
			return none, refuse(CodeInvalid, "seq is %d, and the nest %s has %d messages; give the seq of one that you have read", seq, room.Name, room.LastSeq)
		}
		if topicOf(topic) != "" {
			if _, err := findTopic(tx, room, topic, CodeInvalid); err != nil {
				return none, err
			}
		}
		return none, tx.AdvanceMark(f.who, store.LogOf(room.ID, topic), seq)
	})
	return err
}
