package sqlstore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

// roomIndex is the search index of a room's messages or passages, as it was when it was opened.
type roomIndex struct {
	search.Index

	tx     Tx
	room   int64
	corpus store.Corpus
	marks  []staleMark
}

// staleMark is a range of texts that changed. It is cleared only if it was not set again meanwhile.
type staleMark struct {
	search.Range

	times int64
}

func (tx Tx) markStale(room int64, corpus store.Corpus, r search.Range) error {
	tx.Changed(room)
	return tx.Exec(`INSERT INTO stale (id, corpus, high, times) VALUES ($1, $2, $3, 1) ON CONFLICT (id, corpus) DO UPDATE SET times = stale.times + 1`,
		KeyOf(room, r.Low), int(corpus), r.High)
}

// unindex takes what an erased message said out of the index: its vector now, and its terms soon.
func (tx Tx) unindex(room *record.Room, seq int64) error {
	if room.Hidden != nil {
		return nil
	}
	if err := tx.Exec(`DELETE FROM message_vectors WHERE id = $1`, KeyOf(room.ID, seq)); err != nil {
		return err
	}
	return tx.markStale(room.ID, store.Messages, search.Range{Low: seq, High: seq + 1})
}

func (tx Tx) openIndex(room int64, corpus store.Corpus) (*roomIndex, error) {
	s := &roomIndex{tx: tx, room: room, corpus: corpus}
	s.Source = s
	low, high := Bounds(room, 0)
	err := tx.Later(appendTo(&s.marks, func(row Row, m *staleMark) error { return row.Scan(&m.Low, &m.High, &m.times) }),
		`SELECT id - $1, high, times FROM stale WHERE id > $1 AND id < $2 AND corpus = $3 ORDER BY id`, low, high, int(corpus))
	if err != nil {
		return nil, err
	}
	s.Segments, err = All(tx, ReadDoc[search.Segment], `SELECT doc FROM segments WHERE id > $1 AND id < $2 AND corpus = $3 ORDER BY id`, low, high, int(corpus))
	slices.SortStableFunc(s.Segments, func(a, b search.Segment) int { return cmp.Compare(a.Low, b.Low) })
	for _, m := range s.marks {
		s.Stale = append(s.Stale, m.Range)
	}
	return s, err
}

// withIndex runs fn, and again if the index was replaced under it.
func (l *Library) withIndex(ctx context.Context, room int64, corpus store.Corpus, fn func(*roomIndex) error) (err error) {
	for range 8 {
		err = l.read(ctx, func(tx Tx) error {
			s, err := tx.openIndex(room, corpus)
			if err != nil {
				return err
			}
			return fn(s)
		})
		if !errors.Is(err, search.ErrMoved) {
			break
		}
	}
	return err
}

// Blocks implements search.Source.
func (s *roomIndex) Blocks(numbers []int64) (map[int64][]byte, error) {
	type block struct {
		key  Key
		data []byte
	}
	found, err := among(s.tx, func(row Row, b *block) error { return row.Scan(&b.key, &b.data) }, `SELECT id, data FROM blocks WHERE id`, s.room, numbers)
	blocks := make(map[int64][]byte, len(found))
	for _, b := range found {
		blocks[b.key&maxSeq] = b.data
	}
	return blocks, err
}

// Texts implements search.Source.
func (s *roomIndex) Texts(numbers []int64) ([]search.Text, error) {
	if s.corpus == store.Passages {
		return among(s.tx, readPassageText, selectPassages+`p.id`, s.room, numbers)
	}
	return among(s.tx, readMessageText, selectMessages+`id`, s.room, numbers)
}

// message is a message as searches read it. Its Body ends with its files' names.
type message struct {
	search.Text

	key Key
	at  int64
}

const (
	selectMessages = `SELECT id, at, coalesce(0 - (place >> 32), 0), body, CASE WHEN doc LIKE '%"attachments":[{%' THEN doc ELSE '' END FROM messages WHERE `
	pageSize       = 64 // as the queries' LIMIT
)

func readMessage(row Row, m *message) error {
	var (
		body, doc []byte
		files     struct{ Attachments []record.Attachment }
	)
	err := row.Scan(&m.key, &m.at, &m.Scope, &body, &doc)
	if err == nil && len(doc) > 0 {
		err = json.Unmarshal(doc, &files)
	}
	for _, file := range files.Attachments {
		body = append(append(body, '\n'), file.Name...)
	}
	m.N, m.Body = m.key&maxSeq, string(body)
	return err
}

func readMessageText(row Row, text *search.Text) error {
	var m message
	err := readMessage(row, &m)
	*text = m.Text
	return err
}

func readPassageText(row Row, text *search.Text) error {
	var p record.Passage
	err := readPassage(row, &p)
	*text = passageText(p)
	return err
}

// scan yields the texts of a range in order. It reads a few at a time.
func (s *roomIndex) scan(ctx context.Context, r search.Range) iter.Seq2[search.Text, error] {
	read, query := readMessageText, selectMessages+`id >= $1 AND id < $2 ORDER BY id LIMIT 64`
	if s.corpus == store.Passages {
		read, query = readPassageText, selectPassages+`p.id >= $1 AND p.id < $2 ORDER BY p.id LIMIT 64`
	}
	return func(yield func(search.Text, error) bool) {
		for r.Low < r.High {
			texts, err := All(s.tx, read, query, KeyOf(s.room, r.Low), KeyOf(s.room, r.High))
			if err = cmp.Or(err, ctx.Err()); err != nil {
				yield(search.Text{}, err)
			}
			if err != nil || len(texts) == 0 {
				return
			}
			for _, text := range texts {
				if r.Low = text.N + 1; !yield(text, nil) {
					return
				}
			}
		}
	}
}

// tail gives the messages that are not indexed yet, and asks for indexing if they are many. If they are
// too many to read and patient is set, it waits a while for the index and gives ErrMoved.
func (l *Library) tail(ctx context.Context, s *roomIndex, q search.Query, patient bool) (texts []search.Text, err error) {
	weight := 0
	for text, err := range s.scan(ctx, search.Range{Low: s.End(), High: q.End()}) {
		if err != nil {
			return nil, err
		}
		texts, weight = append(texts, text), weight+textWeight+len(text.Body)
		if weight > longestTail {
			break
		}
	}
	switch {
	case weight > longestTail && patient:
		l.awaitUpkeep(ctx, s.room)
		return nil, search.ErrMoved
	case weight > longTail:
		l.KeepUp(s.room)
	}
	return texts, nil
}

// Rank implements store.Library.
func (l *Library) Rank(ctx context.Context, room int64, corpus store.Corpus, q search.Query) (matches []search.Match, err error) {
	patient := true
	err = l.withIndex(ctx, room, corpus, func(s *roomIndex) (err error) {
		var tail []search.Text
		if corpus == store.Messages {
			tail, err = l.tail(ctx, s, q, patient)
			patient = false
		}
		if err == nil {
			matches, err = s.Rank(q, tail)
		}
		return err
	})
	return matches, err
}
