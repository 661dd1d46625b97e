// Package asides runs single threads in hidden, temporary nests, for the OpenAI endpoint and crows eval.
package asides

import (
	"context"
	"log/slog"
	"time"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/nest/watch"
	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// View is the asides that one person may run.
type View struct {
	*access.Viewer

	Poster *posts.Poster
	Watch  watch.View
	Closer Closer
}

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
	Post record.Post `json:"post"`
	// RouteOnly posts Quill's relay, and has nobody answer it.
	RouteOnly bool `json:"route_only,omitempty"`

	// Streamed says that Watch passes text on for good, so a flawed reply does not go back to its crow.
	Streamed bool `json:"-"`
	// Watch, if set, gets the thread's events, on the caller's goroutine.
	Watch func(watch.Event) `json:"-"`
}

// AsideLine is one message of an aside's history.
type AsideLine struct {
	Role        brain.Role      `json:"role"`
	Text        string          `json:"text"`
	Attachments []record.Upload `json:"attachments,omitempty"`
}

// AsideResult is an aside's settled thread, with what it used.
type AsideResult struct {
	thread.Thread
	Usage  report.Totals  `json:"usage"`
	ByCrow []report.Share `json:"by_crow"`
}

const (
	asideAccount    = "(asides)"
	maxAsideHistory = 10_000
	// AbandonedAfter is when an aside is taken to have lost its server.
	AbandonedAfter = 24 * time.Hour
)

// Aside runs an aside until it is settled. If ctx ends first, its calls are hung up.
func (v View) Aside(ctx context.Context, a Aside) (AsideResult, error) {
	room, root, err := v.openAside(ctx, a)
	if err != nil {
		return AsideResult{}, err
	}
	defer v.Closer.close(room.ID, v.Who)
	s, err := v.Watch.SubscribeTo(ctx, room, root-1)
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
		result, err := store.Transact(ctx, v.Store.Read, func(tx store.Tx) (AsideResult, error) { return asideResult(tx, room, root) })
		if last := len(result.Replies) - 1; err != nil || result.Settled && (last < 0 || result.Replies[last].Seq == event.Message.Seq) {
			return result, err
		}
	}
}

// openAside makes the hidden room with its history and its request, in one commit.
func (v View) openAside(ctx context.Context, a Aside) (room *record.Room, root int64, err error) {
	d, err := v.Poster.Prepare(ctx, v.Who, a.Post)
	if err != nil {
		return nil, 0, err
	}
	d.Prose, d.Key, d.Replaces = "", "", ""
	v.Poster.Cut(ctx, v.Store, &d, func(tx store.Tx) (*record.Room, error) { return v.asideRoom(tx, a) })
	history, err := v.asideHistory(ctx, a.History)
	if err != nil {
		return nil, 0, err
	}
	room, err = store.Transact(ctx, v.Store.Write, func(tx store.Tx) (*record.Room, error) {
		room, err := v.asideRoom(tx, a)
		if err != nil {
			return nil, err
		}
		if err := tx.PutRoom(room); err != nil {
			return nil, err
		}
		speaker := "assistant"
		switch {
		case a.Samples > 0:
			d.Mode = record.Conspiracy
		case a.Crow != "" && d.Mode != record.Conspiracy:
			speaker = append(room.Members, record.Quill)[0]
			d.To = speaker
		}
		e := v.Poster.Threads.Begin(tx, room)
		for _, line := range history {
			entry := record.Spoken(record.Message{Kind: record.Deliver, Author: speaker, Body: line.Body})
			if line.Kind == record.Say {
				entry.Kind, entry.Author, entry.Root = record.Say, v.Who, room.LastSeq+1
			}
			if err := e.Log(entry, line.Files); err != nil {
				return nil, err
			}
		}
		_, err = v.Poster.Store(tx, room, d)
		return room, err
	})
	if err != nil {
		return nil, 0, err
	}
	return room, room.LastSeq, nil
}

// asideHistory prepares a user's lines as says and an assistant's as delivers, and skips empty ones.
func (v View) asideHistory(ctx context.Context, lines []AsideLine) ([]posts.Prepared, error) {
	if len(lines) > maxAsideHistory {
		return nil, refusal.New(refusal.TooLarge, "the history has %d messages; send at most %d", len(lines), maxAsideHistory)
	}
	var prepared []posts.Prepared
	for _, line := range lines {
		post := record.Post{Kind: record.Say, Body: line.Text, Attachments: line.Attachments}
		switch {
		case line.Role == brain.Assistant:
			post.Kind, post.Attachments = record.Deliver, nil
		case line.Role != brain.User:
			return nil, refusal.New(refusal.Invalid, "the history has the role %q; use user or assistant", words.Brief(string(line.Role)))
		}
		if words.Blank(post.Body) {
			if len(post.Attachments) == 0 {
				continue
			}
			post.Body = post.Attachments[0].Name + ":"
		}
		d, err := v.Poster.Prepare(ctx, v.Who, post)
		if err != nil {
			return nil, err
		}
		prepared = append(prepared, d)
	}
	return prepared, nil
}

func asideResult(tx store.Tx, room *record.Room, root int64) (AsideResult, error) {
	t, err := thread.Read(tx, room.ID, root)
	if err != nil || !t.Settled {
		return AsideResult{}, err
	}
	calls, err := tx.Calls(room.ID, root)
	spends := make([]store.Spend, len(calls))
	for i, c := range calls {
		spends[i] = c.Facts.Spend(store.Account{Crow: c.Facts.Crow})
	}
	return AsideResult{Thread: t, Usage: report.Total(spends), ByCrow: report.Shares(spends, report.ByCrow)}, err
}

// Closer removes asides.
type Closer struct {
	Store   store.Store
	Threads *thread.Keeper
	Log     *slog.Logger
}

// close cancels what an aside still owes, and deletes its room. If that fails, a later start
// does it.
func (c Closer) close(id int64, who string) {
	err := c.Store.Write(context.Background(), func(tx store.Tx) error {
		if _, err := tx.RoomByID(id); err != nil {
			return err
		}
		owed, err := tx.Unclosed(id)
		if len(owed) > 0 {
			var e *thread.Tx
			if e, err = c.Threads.Lock(tx, id, owed[0].Root); err == nil {
				err = e.Cancel(who)
			}
		}
		if err != nil {
			return err
		}
		return catalog.DeleteRoom(tx, id)
	})
	if store.UnlessGone(err) != nil {
		c.Log.Warn("an aside's nest could not be deleted yet", "error", err)
	}
}

// Sweep deletes the asides of at least this age, whose callers a crash has cut off.
func (c Closer) Sweep(ctx context.Context, age time.Duration) error {
	rooms, err := store.Transact(ctx, c.Store.Read, store.Tx.Rooms)
	for _, room := range rooms {
		if room.Hidden != nil && (age == 0 || time.Since(room.Hidden.MadeAt) >= age) {
			c.close(room.ID, record.Owner)
		}
	}
	return err
}
