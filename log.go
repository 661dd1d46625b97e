package crows

import (
	"cmp"
	"context"
	"slices"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/words"
)

const (
	pageSize       = 100
	maxPageSize    = 1000
	maxSearchTerms = 64
)

// Page chooses messages of a log: the first ones after a seq, or else the last ones, before a seq
// if that is set. A Limit of 0 means 100; the most is 1,000.
type Page struct {
	After  *int64
	Before *int64
	Limit  int
}

func checkLimit(limit int) (int, error) {
	if limit < 0 || limit > maxPageSize {
		return 0, refuse(CodeInvalid, "limit is %d; ask for 1 to %d messages", limit, maxPageSize)
	}
	return cmp.Or(limit, pageSize), nil
}

// Messages gives a page of a nest's log, oldest first, and whether there is more in its direction.
func (f *Flock) Messages(ctx context.Context, nest string, page Page) (messages []Message, more bool, err error) {
	limit, err := checkLimit(page.Limit)
	if err != nil {
		return nil, false, err
	}
	span := store.Span{Limit: limit + 1, Newest: page.After == nil}
	if page.After != nil {
		span.After = max(*page.After, 0)
	}
	if page.Before != nil {
		span.Before = max(*page.Before, 1)
	}
	entries, err := inRoom(ctx, f, read, nest, func(tx store.Tx, room *record.Room) ([]record.Entry, error) {
		span.After, span.Before = min(span.After, room.LastSeq), min(span.Before, room.LastSeq+1)
		return tx.Scan(room, span)
	})
	more = len(entries) > limit
	if more && span.Newest {
		entries = entries[1:]
	} else if more {
		entries = entries[:limit]
	}
	return messagesOf(entries), more, err
}

// Attachment gives a message's n-th file, from 0.
func (f *Flock) Attachment(ctx context.Context, nest, id string, n int) (Attachment, []byte, error) {
	file, err := atMessage(ctx, f, read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (record.File, error) {
		files, err := tx.Files(room, entry.Seq)
		if err == nil && (n < 0 || n >= len(files)) {
			err = refuse(CodeNotFound, "the message has %d attachments, numbered from 0, so there is no number %d", len(files), n)
		}
		if err != nil {
			return record.File{}, err
		}
		return files[n], nil
	})
	return file.Attachment, file.Data, err
}

// Pins gives a nest's pinned messages.
func (f *Flock) Pins(ctx context.Context, nest string) ([]Message, error) {
	pins, err := inRoom(ctx, f, read, nest, store.Tx.Pins)
	return messagesOf(pins), err
}

// Pin puts a message into every later prompt of its nest, or takes it out again.
func (f *Flock) Pin(ctx context.Context, nest, id string, pinned bool) (Message, error) {
	return atMessage(ctx, f, write, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (Message, error) {
		if pinned && entry.Erased {
			return Message{}, refuse(CodeInvalid, "the message is erased, so there is nothing to pin; post it again")
		}
		entry.Pinned = pinned
		tx.Announce(store.News{Subject: store.Changed, Room: room.ID, Seq: entry.Seq})
		return entry.Message, tx.SetPinned(room, entry.Seq, pinned)
	})
}

// Erase removes a message's text and attachments from the log, search, traces and later prompts.
// It keeps its seq. Erasing a request that is still being answered cancels its thread.
func (f *Flock) Erase(ctx context.Context, nest, id string) (Message, error) {
	var e *threadTx
	message, err := atMessage(ctx, f, write, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (_ Message, err error) {
		if err := f.authorOnly(entry, "erase it"); err != nil || entry.Erased {
			return entry.Message, err
		}
		if e, err = f.lockThread(tx, room.ID, entry.Root); err != nil {
			return Message{}, err
		}
		owed := func(turn record.Turn) bool { return turn.State != record.Closed && turn.Request == entry.Seq }
		if !entry.ByCrow() || slices.ContainsFunc(e.Turns, owed) {
			if err := e.cancel(f.who); err != nil {
				return Message{}, err
			}
		}
		entry.Body, entry.Attachments, entry.Choices, entry.Vote, entry.Tally = "", nil, nil, "", nil
		entry.Erased, entry.Pinned, entry.History, entry.FileTokens, entry.Digest = true, false, false, 0, ""
		tx.Announce(store.News{Subject: store.Changed, Room: room.ID, Seq: entry.Seq})
		return entry.Message, tx.Erase(room, *entry)
	})
	if err == nil {
		f.observe(e)
	}
	return message, err
}

// Search gives the newest messages that hold every word of a query, oldest first. It covers one
// nest, or with "" all that the caller may see. A limit of 0 means 100.
func (f *Flock) Search(ctx context.Context, query, nest string, limit int) ([]Message, error) {
	limit, err := checkLimit(limit)
	if err != nil {
		return nil, err
	}
	q := store.Query{Terms: words.Terms(query), Limit: limit}
	switch {
	case words.Blank(query):
		return nil, refuse(CodeInvalid, "the query is blank; give some words to look for")
	case len(q.Terms) > maxSearchTerms:
		return nil, refuse(CodeInvalid, "the query has %d words; use at most %d", len(q.Terms), maxSearchTerms)
	}
	rooms, err := read(ctx, f, func(tx store.Tx) ([]record.Room, error) {
		if nest == "" {
			return f.rooms(tx)
		}
		room, err := f.room(tx, nest)
		if err != nil {
			return nil, err
		}
		return []record.Room{*room}, nil
	})
	if err != nil || len(rooms) == 0 || len(q.Terms) == 0 {
		return []Message{}, err
	}
	for _, room := range rooms {
		q.Rooms = append(q.Rooms, room.ID)
	}
	hits, err := f.store.Search(ctx, q)
	if err != nil {
		return nil, explain(err)
	}
	return read(ctx, f, func(tx store.Tx) ([]Message, error) { return readHits(tx, rooms, hits) })
}

func readHits(tx store.Tx, rooms []record.Room, hits []store.Hit) ([]Message, error) {
	seqs := map[int64][]int64{}
	for _, hit := range hits {
		seqs[hit.Room] = append(seqs[hit.Room], hit.Seq)
	}
	found := map[string]Message{}
	for _, room := range rooms {
		if seqs[room.ID] == nil {
			continue
		}
		entries, err := tx.Entries(&room, seqs[room.ID]...)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			found[entry.ID] = entry.Message
		}
	}
	messages := []Message{}
	for _, hit := range slices.Backward(hits) {
		if message, ok := found[record.MessageID(hit.Room, hit.Seq)]; ok && !message.Erased {
			messages = append(messages, message)
		}
	}
	return messages, nil
}
