package crows

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// MainLog stands in a Page or a Post for the messages that are in no topic.
const MainLog = "main"

const (
	maxTitle       = 200 // characters
	takenTitle     = 60  // characters of a title that is taken from a message
	maxBranchDepth = 100
)

// NewTopic says how a topic begins. Both fields may be empty.
type NewTopic struct {
	Title string `json:"title,omitempty"`
	// From is a message's ID. It makes the topic a branch, which also sees what that message saw,
	// and that message.
	From string `json:"from,omitempty"`
}

// Topics gives a nest's topics, the last used first.
func (f *Flock) Topics(ctx context.Context, nest string) ([]Topic, error) {
	tracks, err := inRoom(ctx, f, read, nest, func(tx store.Tx, room *record.Room) ([]record.Track, error) { return tx.Topics(room.ID) })
	used := func(t record.Track) int64 { return max(2*t.LastSeq, 2*t.MadeAt+1) } // it was made between two messages
	slices.SortStableFunc(tracks, func(a, b record.Track) int { return cmp.Compare(used(a), used(b)) })
	topics := []Topic{}
	for _, track := range slices.Backward(tracks) {
		if !track.Deleted {
			topics = append(topics, track.Topic)
		}
	}
	return topics, err
}

// Topic gives one topic.
func (f *Flock) Topic(ctx context.Context, nest, id string) (Topic, error) {
	return atTopic(ctx, f, read, nest, id, func(store.Tx, *record.Room, *record.Track) error { return nil })
}

// CreateTopic begins a conversation with a history of its own. The brief and the pins hold in all.
func (f *Flock) CreateTopic(ctx context.Context, nest string, topic NewTopic) (Topic, error) {
	title, err := checkTitle(topic.Title)
	if err != nil {
		return Topic{}, err
	}
	return inRoom(ctx, f, write, nest, func(tx store.Tx, room *record.Room) (_ Topic, err error) {
		track := record.Track{Topic: Topic{Title: title, From: topic.From, CreatedAt: now()}, MadeAt: room.LastSeq}
		if topic.From != "" {
			if track.Base, err = branch(tx, room, topic.From); err != nil {
				return Topic{}, err
			}
		}
		err = tx.PutTopic(room.ID, &track)
		return track.Topic, err
	})
}

// RenameTopic gives a topic a title.
func (f *Flock) RenameTopic(ctx context.Context, nest, id, title string) (Topic, error) {
	title, err := checkTitle(title)
	if err != nil {
		return Topic{}, err
	}
	if title == "" {
		return Topic{}, refuse(CodeInvalid, "the title is blank; write a few words")
	}
	return atTopic(ctx, f, write, nest, id, func(tx store.Tx, room *record.Room, track *record.Track) error {
		if title == track.Title { // one that was taken from a message still goes with it
			return nil
		}
		track.Title, track.TitledBy = title, 0
		return tx.PutTopic(room.ID, track)
	})
}

func checkTitle(title string) (string, error) {
	title = strings.TrimFunc(words.OneLine(words.Storable(title)), words.Invisible)
	if n := utf8.RuneCountInString(title); n > maxTitle {
		return "", refuse(CodeInvalid, "the title has %d characters; use at most %d", n, maxTitle)
	}
	return title, nil
}

// branch gives what a topic sees that leaves from a message.
func branch(tx store.Tx, room *record.Room, from string) (record.Sight, error) {
	entry, err := findEntry(tx, room, from, CodeInvalid)
	if err != nil {
		return record.Sight{}, err
	}
	t, err := tx.Thread(room.ID, entry.Root)
	if err != nil {
		return record.Sight{}, err
	}
	base, err := baseOf(tx, t)
	if err != nil {
		return record.Sight{}, err
	}
	if len(base.Stretches) >= maxBranchDepth {
		return record.Sight{}, refuse(CodeTooLarge, "branches go at most %d deep; branch from an earlier topic, or begin a new one", maxBranchDepth)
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

// baseOf gives what a thread's topic sees besides itself.
func baseOf(tx store.Tx, t record.Thread) (record.Sight, error) {
	if t.Root().Topic == "" {
		return record.Sight{}, nil
	}
	track, err := tx.Topic(t.Room.ID, t.Root().Topic)
	switch {
	case errors.Is(err, store.ErrNotFound): // it was deleted
		return record.Sight{}, nil
	case err != nil:
		return record.Sight{}, err
	}
	return track.Base, nil
}

// noteInTopic keeps who has written in a topic, and titles it by its first message or the edit of that.
func noteInTopic(tx store.Tx, room *record.Room, track *record.Track, post, replaced *record.Entry) error {
	titles := track.Title == "" || replaced != nil && replaced.Seq == track.TitledBy
	if titles {
		track.Title, track.TitledBy = firstWords(post.Body), post.Seq
	} else if slices.Contains(track.Writers, post.Author) {
		return nil
	}
	track.Writers = words.AppendNew(track.Writers, post.Author)
	return tx.PutTopic(room.ID, track)
}

// firstWords makes a title of a message, without the mentions that it opens with.
func firstWords(body string) string {
	fields := strings.Fields(words.OneLine(words.Clip(strings.TrimSpace(body), 4*takenTitle)))
	for len(fields) > 1 && strings.HasPrefix(fields[0], "@") {
		fields = fields[1:]
	}
	whole := strings.Join(fields, " ")
	title := words.Clip(whole, takenTitle)
	if end := strings.LastIndex(title, " "); title != whole && end > len(title)/2 {
		return title[:end] + "…"
	}
	return title
}

// untitle takes a title that was made of an erased message.
func untitle(tx store.Tx, room *record.Room, erased *record.Entry) error {
	track, err := tx.Topic(room.ID, erased.Topic)
	if errors.Is(err, store.ErrNotFound) || err == nil && track.TitledBy != erased.Seq {
		return nil
	}
	if err != nil {
		return err
	}
	track.Title, track.TitledBy = "", 0
	return tx.PutTopic(room.ID, track)
}

// atTopic runs fn on a topic of a nest that the caller may see, and gives the topic as fn left it.
func atTopic(ctx context.Context, f *Flock, run transaction[Topic], nest, id string, fn func(store.Tx, *record.Room, *record.Track) error) (Topic, error) {
	return inRoom(ctx, f, run, nest, func(tx store.Tx, room *record.Room) (Topic, error) {
		track, err := findTopic(tx, room, id, CodeNotFound)
		if err != nil {
			return Topic{}, err
		}
		err = fn(tx, room, track)
		return track.Topic, err
	})
}

// findTopic gives a topic of this room, or an error with this code.
func findTopic(tx store.Tx, room *record.Room, id string, code Code) (*record.Track, error) {
	track, err := tx.Topic(room.ID, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && track.Deleted {
		return nil, refuse(code, "the nest %s has no topic %q; it may have been deleted, so use an id from the list of its topics", room.Name, words.Brief(id))
	}
	return track, err
}

// topicOf gives the Topic of a message that is posted to a topic or to MainLog.
func topicOf(id string) string {
	if id == MainLog {
		return ""
	}
	return id
}
