// Package tables answers queries about the CSV, TSV and XLSX files among a nest's documents and
// attachments. It holds what it has read of them in memory alone, and only while the files exist.
package tables

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
)

// maxHeldBytes bounds the tables that are kept between queries, and those of one query.
const maxHeldBytes = 160 << 20

// maxReadings and maxResults bound what is remembered of files, and the results of turns.
const maxReadings, maxResults = 2048, 64

// Keeper is what all of a process's queries share.
type Keeper struct {
	store store.Store
	// One large file is read at a time, and small ones do not wait for it.
	readingLarge, readingSmall chan struct{}

	mu       sync.Mutex
	readings map[fileKey]*reading
	results  []Answer // the newest last
}

// NewKeeper gives a keeper that holds nothing yet. It must Hear the store's news.
func NewKeeper(s store.Store) *Keeper {
	return &Keeper{store: s, readingLarge: make(chan struct{}, 1), readingSmall: make(chan struct{}, 1), readings: map[fileKey]*reading{}}
}

type fileKey struct {
	room int64
	record.TableFile
}

// reading is what a file was found to hold.
type reading struct {
	done   bool
	about  []Table
	err    error            // why it has no tables
	tables []*tabular.Table // nil again, once they have made room for others
	used   time.Time
}

// Hear drops the copies of files that have gone, on any server.
func (k *Keeper) Hear(n store.News) {
	var gone func(fileKey) bool
	switch {
	case n.Subject == store.Removed:
		gone = func(f fileKey) bool { return f.room == n.Room && f.Seq == 0 && f.Version == n.Seq }
	case n.Subject == store.Changed:
		gone = func(f fileKey) bool { return f.room == n.Room && f.Seq == n.Seq }
	case n.Subject == store.Access && n.Room != 0, n.Subject == store.Missed:
		gone = func(f fileKey) bool { return n.Room == 0 || f.room == n.Room }
	default:
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.readings, func(f fileKey, _ *reading) bool { return gone(f) })
	k.results = slices.DeleteFunc(k.results, func(a Answer) bool { return slices.ContainsFunc(a.files, func(f file) bool { return gone(f.fileKey) }) })
}

// held gives what is known of a file, and whether that will do. A file is entered before it is
// fetched, so that news of its going also drops a reading that is under way.
func (k *Keeper) held(f file, withRows bool) (_ *reading, now reading, enough bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	r := k.readings[f.fileKey]
	if r == nil {
		r = &reading{}
		k.readings[f.fileKey] = r
	}
	r.used = time.Now()
	return r, *r, r.done && (!withRows || r.tables != nil || len(r.about) == 0)
}

// read gives what a file holds. A file that cannot be read has the reason in its reading.
func (k *Keeper) read(ctx context.Context, f file, withRows bool) (reading, error) {
	if _, now, enough := k.held(f, withRows); enough {
		return now, nil
	}
	turn := k.readingSmall
	if f.size > 256<<10 {
		turn = k.readingLarge
	}
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return reading{}, ctx.Err()
	}
	entered, now, enough := k.held(f, withRows)
	if enough {
		return now, nil
	}
	data, err := k.fetch(ctx, f)
	if errors.Is(err, store.ErrNotFound) {
		return reading{err: errors.New("it has just been replaced or removed; try again")}, nil
	} else if err != nil {
		return reading{}, store.Explain(err)
	}
	now = reading{done: true, used: time.Now()}
	if now.tables, now.err = tabular.Read(ctx, f.path, data); ctx.Err() != nil {
		return reading{}, ctx.Err()
	}
	for _, t := range now.tables {
		now.about = append(now.about, aboutOf(t))
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	*entered = now
	k.makeRoom()
	return now, nil
}

func (k *Keeper) fetch(ctx context.Context, f file) ([]byte, error) {
	var in io.Reader
	if f.Seq != 0 {
		in = k.store.OpenAttachment(ctx, f.room, f.Seq, f.N, f.size)
	} else {
		in = k.store.OpenDocument(ctx, f.room, f.document)
	}
	data := make([]byte, f.size)
	_, err := io.ReadFull(in, data)
	return data, err
}

// makeRoom lets go of what has gone unused longest.
func (k *Keeper) makeRoom() {
	newest := slices.SortedFunc(maps.Keys(k.readings), func(a, b fileKey) int { return k.readings[b].used.Compare(k.readings[a].used) })
	held := 0
	for i, f := range newest {
		r := k.readings[f]
		if held += bytesOf(r.tables); i >= maxReadings {
			delete(k.readings, f)
		} else if held > maxHeldBytes && i > 0 {
			held, r.tables = held-bytesOf(r.tables), nil
		}
	}
}

func bytesOf(tables []*tabular.Table) (n int) {
	for _, t := range tables {
		n += t.Bytes()
	}
	return n
}

func unreadable(f file, err error) error {
	return refusal.New(refusal.Invalid, "%s cannot be read as a table: %v", f.path, err)
}
