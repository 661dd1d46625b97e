package test

import (
	"context"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

var ofDocuments = regexp.MustCompile(`FROM (documents|passages|chunks|passage_vectors|part_texts)\b`)

// countingStore counts the queries that read documents.
type countingStore struct {
	store.Store

	count *atomic.Int64
}

func (s countingStore) Read(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.Read(ctx, s.counting(fn))
}

func (s countingStore) Write(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.Write(ctx, s.counting(fn))
}

func (s countingStore) counting(fn func(store.Tx) error) func(store.Tx) error {
	return func(tx store.Tx) error {
		counted := tx.(sqlstore.Tx)
		counted.Conn = countingConn{counted.Conn, s.count}
		return fn(counted)
	}
}

type countingConn struct {
	sqlstore.Conn

	count *atomic.Int64
}

func (c countingConn) Query(each func(sqlstore.Row) error, query string, args ...any) error {
	// A turn learns whether there are any from a clause of a statement that it runs anyway.
	if ofDocuments.MatchString(query) && !strings.Contains(query, "), EXISTS (SELECT 1 FROM documents") {
		c.count.Add(1)
	}
	return c.Conn.Query(each, query, args...)
}

func TestANestWithNoDocumentsRunsNoQueryForThem(t *testing.T) {
	r, count := newRig(t, "Hugin"), new(atomic.Int64)
	r.crash()
	r.Flock = must(crows.New(store.Wrap(countingStore{store.Unwrap(r.store), count}), r.brain, r.limits))
	r.brain.script("Quill", relayToHugin)
	r.brain.script("Hugin", "Fine.")
	queries := func() int64 {
		before := count.Load()
		r.ask("Have notes.md summed up.")
		r.run(job(stepsOf(`[{"id":"a","task":"Sum up notes.md."}]`)...))
		return count.Load() - before
	}
	equal(t, "queries with none", queries(), int64(0))
	equal(t, "tools", offered(r.brain.last()), "")
	r.put("notes.md", "The dough rests.")
	equal(t, "queries with one", queries() > 0, true)
}
