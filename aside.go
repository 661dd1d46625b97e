package crows

import (
	"context"
	"errors"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Aside is one thread in a hidden, temporary nest. It passes the same guardrails as any other, and
// only its usage outlives it. Set one of Nest, Crow and Samples.
type Aside struct {
	// Nest lends its members, brief and handoffs, but never its log. Members narrows it to some.
	Nest    string   `json:"nest,omitempty"`
	Members []string `json:"members,omitempty"`
	// Crow is asked alone.
	Crow string `json:"crow,omitempty"`
	// Samples asks this many copies of the bare model, as a conspiracy. With Crow, they use its
	// provider and model.
	Samples     int      `json:"samples,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`

	// Instructions are added to the brief, and History is the conversation so far, oldest first.
	Instructions string      `json:"instructions,omitempty"`
	History      []AsideLine `json:"history,omitempty"`
	// Post is not read for mentions.
	Post Post `json:"post"`
	// RouteOnly posts Quill's relay, and has nobody answer it.
	RouteOnly bool `json:"route_only,omitempty"`

	// Watch, if set, gets the thread's events, on the caller's goroutine.
	Watch func(Event) `json:"-"`
}

// AsideLine is one message of an aside's history.
type AsideLine struct {
	Role        Role     `json:"role"`
	Text        string   `json:"text"`
	Attachments []Upload `json:"attachments,omitempty"`
}

// AsideResult is an aside's settled thread, with what it used.
type AsideResult struct {
	Thread
	Usage  Totals  `json:"usage"`
	ByCrow []Share `json:"by_crow"`
}

const (
	asideAccount    = "(asides)"
	maxAsideHistory = 10_000
	// abandonedAfter is when an aside is taken to have lost its server.
	abandonedAfter = 24 * time.Hour
)

// Aside runs an aside until it is settled. If ctx ends first, its calls are hung up.
func (f *Flock) Aside(ctx context.Context, a Aside) (AsideResult, error) {
	room, root, err := f.openAside(ctx, a)
	if err != nil {
		return AsideResult{}, err
	}
	defer f.closeAside(room.ID)
	s, err := f.subscribe(ctx, room, root-1)
	if err != nil {
		return AsideResult{}, err
	}
	defer s.Close()
	for {
		event, err := s.Next(ctx)
		if err != nil {
			return AsideResult{}, err
		}
		if a.Watch != nil {
			a.Watch(event)
		}
		if event.Message == nil {
			continue
		}
		result, err := read(ctx, f, func(tx store.Tx) (AsideResult, error) { return asideResult(tx, room, root) })
		if last := len(result.Replies) - 1; err != nil || result.Settled && (last < 0 || result.Replies[last].Seq == event.Message.Seq) {
			return result, err
		}
	}
}

// openAside makes the hidden room with its history and its request, in one commit.
func (f *Flock) openAside(ctx context.Context, a Aside) (room *record.Room, root int64, err error) {
	d, err := f.draft(ctx, a.Post)
	if err != nil {
		return nil, 0, err
	}
	d.prose, d.Key, d.Replaces = "", "", ""
	history, err := f.asideHistory(ctx, a.History)
	if err != nil {
		return nil, 0, err
	}
	room, err = write(ctx, f, func(tx store.Tx) (*record.Room, error) {
		room, err := f.asideRoom(tx, a)
		if err != nil {
			return nil, err
		}
		if err := tx.PutRoom(room); err != nil {
			return nil, err
		}
		speaker := "assistant"
		switch {
		case a.Samples > 0:
			d.Mode = Conspiracy
		case a.Crow != "" && d.Mode != Conspiracy:
			speaker = append(room.Members, Quill)[0]
			d.To = speaker
		}
		e := &threadTx{Thread: record.Thread{Room: room}, tx: tx}
		for _, line := range history {
			entry := spoken(Message{Kind: Deliver, Author: speaker, Body: line.Body})
			if line.Kind == Say {
				entry.Kind, entry.Author, entry.Root = Say, f.who, room.LastSeq+1
			}
			if err := e.log(entry, line.files); err != nil {
				return nil, err
			}
		}
		_, err = f.post(tx, room, d)
		return room, err
	})
	if err != nil {
		return nil, 0, err
	}
	return room, room.LastSeq, nil
}

// asideHistory drafts a user's lines as says and an assistant's as delivers, and skips empty ones.
func (f *Flock) asideHistory(ctx context.Context, lines []AsideLine) ([]draft, error) {
	if len(lines) > maxAsideHistory {
		return nil, refuse(CodeTooLarge, "the history has %d messages; send at most %d", len(lines), maxAsideHistory)
	}
	var drafts []draft
	for _, line := range lines {
		post := Post{Kind: Say, Body: line.Text, Attachments: line.Attachments}
		switch {
		case line.Role == Assistant:
			post.Kind, post.Attachments = Deliver, nil
		case line.Role != User:
			return nil, refuse(CodeInvalid, "the history has the role %q; use user or assistant", words.Brief(string(line.Role)))
		}
		if words.Blank(post.Body) {
			if len(post.Attachments) == 0 {
				continue
			}
			post.Body = post.Attachments[0].Name + ":"
		}
		d, err := f.draft(ctx, post)
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	return drafts, nil
}

func asideResult(tx store.Tx, room *record.Room, root int64) (AsideResult, error) {
	thread, err := readThread(tx, room.ID, root)
	if err != nil || !thread.Settled {
		return AsideResult{}, err
	}
	calls, err := tx.Calls(room.ID, root)
	spends := make([]store.Spend, len(calls))
	for i, c := range calls {
		spends[i] = c.Facts.Spend(store.Account{Crow: c.Facts.Crow})
	}
	return AsideResult{Thread: thread, Usage: total(spends), ByCrow: shares(spends, byCrowName)}, err
}

// closeAside cancels what an aside still owes, and deletes its room. If that fails, a later start
// does it.
func (f *Flock) closeAside(id int64) {
	e, err := write(context.WithoutCancel(f.alive), f, func(tx store.Tx) (e *threadTx, err error) {
		if _, err := tx.RoomByID(id); err != nil {
			return nil, err
		}
		owed, err := tx.Unclosed(id)
		if len(owed) > 0 {
			if e, err = f.lockThread(tx, id, owed[0].Root); err == nil {
				err = e.cancel(f.who)
			}
		}
		if err != nil {
			return nil, err
		}
		return e, deleteRoom(tx, id)
	})
	f.observe(e)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		f.log.Warn("an aside's nest could not be deleted yet", "error", err)
	}
}

// sweepAsides deletes the asides of at least this age, whose callers a crash has cut off.
func (f *Flock) sweepAsides(age time.Duration) error {
	rooms, err := read(f.alive, f, store.Tx.Rooms)
	for _, room := range rooms {
		if room.Hidden != nil && (age == 0 || time.Since(room.Hidden.MadeAt) >= age) {
			f.closeAside(room.ID)
		}
	}
	return err
}
