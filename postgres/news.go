package postgres

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/wait"
)

const (
	// maxPayload leaves room for an envelope under PostgreSQL's limit of 8,000 bytes.
	maxPayload = 7800
	// maxText fits a payload even where JSON writes six bytes for each.
	maxText = 1000
	// maxOutbox is how much news may wait for PostgreSQL before more is dropped.
	maxOutbox = 10_000
)

// envelope is the payload of a notification.
type envelope struct {
	From int64             `json:"from"`
	Part int               `json:"part,omitempty"` // PostgreSQL would fold a transaction's equal payloads into one
	News []json.RawMessage `json:"news,omitempty"`
	// Call names the servers that should look at the queue for slots.
	Call    []int64 `json:"call,omitempty"`
	CallAll bool    `json:"call_all,omitempty"`
}

func (s *db) channel() string { return s.schema + ".crows" }

// notify sends an envelope if t commits.
func (s *db) notify(t *tx, e envelope) {
	e.From = s.id
	payload, _ := json.Marshal(e) // it holds only numbers and JSON
	t.later(`SELECT pg_notify($1, $2)`, s.channel(), string(payload))
}

// pack puts news, in order, in as few envelopes as will hold it.
func pack(news []store.News) (envelopes []envelope) {
	room := 0
	for _, item := range news {
		for _, part := range split(item) {
			text, _ := json.Marshal(part) // it holds only numbers and strings
			if len(text) >= maxPayload {
				text, _ = json.Marshal(store.News{Subject: store.Missed})
			}
			if room -= len(text) + 1; room < 0 {
				envelopes, room = append(envelopes, envelope{Part: len(envelopes)}), maxPayload-len(text)-1
			}
			last := &envelopes[len(envelopes)-1]
			last.News = append(last.News, text)
		}
	}
	return envelopes
}

// split makes news fit a payload. It cuts a long delta into several, and shortens a long detail.
func split(news store.News) (parts []store.News) {
	if news.Status != nil && len(news.Status.Detail) > maxText {
		status := *news.Status
		status.Detail = strings.ToValidUTF8(status.Detail[:maxText], "") + "…"
		news.Status = &status
	}
	delta := &news.Delta
	if news.Reasoning != nil {
		delta = &news.Reasoning
	}
	for *delta != nil && len((*delta).Text) > maxText {
		head, tail, cut := **delta, **delta, maxText
		for cut > maxText-utf8.UTFMax && !utf8.RuneStart(head.Text[cut]) {
			cut--
		}
		head.Text, tail.Text, tail.Reset = head.Text[:cut], head.Text[cut:], false
		*delta = &head
		parts = append(parts, news)
		*delta = &tail
	}
	return append(parts, news)
}

func (s *db) Broadcast(news store.News) {
	s.host.Hear(news)
	if session := s.session.Load(); session != nil {
		session.outbox.add(news)
	}
}

// outbox sends broadcasts to the other servers: all that queued up during one send go in the next.
type outbox struct {
	store *db
	wake  wait.Signal

	mu   sync.Mutex
	news []store.News
	sent chan struct{} // closed once all that has been added so far is sent or dropped
}

func newOutbox(s *db) *outbox { return &outbox{store: s, wake: wait.NewSignal()} }

func (o *outbox) add(news store.News) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.news) == 0 {
		o.sent = make(chan struct{})
	}
	if len(o.news) < maxOutbox {
		o.news = append(o.news, news)
	}
	o.wake.Raise()
}

func (o *outbox) run(ctx context.Context) {
	for o.wake.Wait(ctx, 0) {
		o.mu.Lock()
		news, sent := o.news, o.sent
		o.news = nil
		o.mu.Unlock()
		if len(news) == 0 {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, o.store.timing.beat)
		_ = try(ctx, o.store.chores, func(t *tx) error { // others may miss a broadcast
			for _, e := range pack(news) {
				o.store.notify(t, e)
			}
			return t.Flush()
		})
		cancel()
		close(sent)
	}
}

// flush waits for what has been added so far.
func (o *outbox) flush(ctx context.Context) {
	o.mu.Lock()
	sent := o.sent
	o.mu.Unlock()
	if sent != nil {
		wait.Signal(sent).Wait(ctx, o.store.timing.beat)
	}
}

// announce sends a Write's news with its commit. It lets earlier broadcasts go first, so that no
// server shows an answer's last words after the answer.
func (s *db) announce(t *tx) {
	if session := s.session.Load(); session != nil && len(t.news) > 0 {
		session.outbox.flush(t.ctx)
	}
	for _, e := range pack(t.news) {
		s.notify(t, e)
	}
}

// listener makes a connection that listens.
func (s *db) listener(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, s.main.Config().ConnConfig)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Exec(ctx, `LISTEN `+pgx.Identifier{s.channel()}.Sanitize()); err != nil {
		conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

// listen passes on what other servers send, and connects anew for as long as it takes.
func (s *db) listen(ctx context.Context, conn *pgx.Conn, broker *broker) {
	for {
		if s.receive(ctx, conn, broker) == nil && ctx.Err() == nil {
			continue
		}
		conn.Close(ctx)
		for conn = nil; conn == nil; conn, _ = s.listener(ctx) {
			if !pause(ctx, s.timing.beat/10) {
				return
			}
		}
		s.host.Hear(store.News{Subject: store.Missed})
		broker.wake.Raise()
	}
}

// receive handles one notification. If none comes for a while, it checks that the connection lives.
func (s *db) receive(ctx context.Context, conn *pgx.Conn, broker *broker) error {
	quiet, cancel := context.WithTimeout(ctx, s.timing.lease)
	defer cancel()
	notification, err := conn.WaitForNotification(quiet)
	if err != nil {
		ctx, cancel := context.WithTimeout(ctx, s.timing.lease)
		defer cancel()
		return conn.Ping(ctx)
	}
	var e envelope
	if err := json.Unmarshal([]byte(notification.Payload), &e); err != nil {
		return err
	}
	if e.CallAll || slices.Contains(e.Call, s.id) {
		broker.wake.Raise()
	}
	for i := 0; i < len(e.News) && e.From != s.id; i++ {
		var news store.News
		if err := json.Unmarshal(e.News[i], &news); err != nil {
			return err
		}
		s.host.Hear(news)
	}
	return nil
}
