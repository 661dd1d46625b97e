package bench

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/sqlite"
)

const nestName = "general"

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// nest is a flock on a store whose one nest holds about size messages.
type nest struct {
	size   int
	last   int64 // the newest seq
	folder string
	text   prose
	store  *crows.Store
	flock  *crows.Flock
}

func newNest(b *testing.B, parent string, size int) *nest {
	n := &nest{size: size, folder: filepath.Join(parent, strconv.Itoa(size))}
	n.fill(b)
	return n
}

func (n *nest) path() string { return filepath.Join(n.folder, "crows.db") }

func (n *nest) open(b *testing.B) {
	var err error
	n.store, err = sqlite.Open(context.Background(), n.path())
	check(b, err)
	n.flock, err = crows.New(n.store, n, crows.DefaultGuardrails())
	check(b, err)
}

func (n *nest) close(b *testing.B) {
	check(b, errors.Join(n.flock.Close(context.Background()), n.store.Close()))
}

// fill starts afresh.
func (n *nest) fill(b *testing.B) {
	check(b, errors.Join(os.RemoveAll(n.folder), os.Mkdir(n.folder, 0o700)))
	n.text = newProse()
	n.open(b)
	n.write(b)
}

// write writes requests and answers straight to the store, each with the turn and the call that a
// real one leaves.
func (n *nest) write(b *testing.B) {
	for left := n.size; left > 0; left -= 1000 {
		check(b, store.Unwrap(n.store).Write(b.Context(), func(tx store.Tx) error {
			room, err := tx.Room(nestName)
			for i := 0; i < min(left, 1000) && err == nil; i += 2 {
				err = n.exchange(tx, room)
			}
			return err
		}))
	}
	n.catchUp(b)
	n.last = int64(n.size)
}

func (n *nest) exchange(tx store.Tx, room *record.Room) error {
	root, now := room.LastSeq+1, time.Now()
	request := crows.Message{Seq: root, Author: crows.Owner, Kind: crows.Request, To: "Hugin", Mode: crows.Direct, Asked: []string{"Hugin"},
		Body: n.text.sentence() + " please", CreatedAt: now}
	if root%10_000 == 1 {
		request.Body += " " + word(0) + " " + word(rare)
	}
	answer := crows.Message{Seq: root + 1, Author: "Hugin", Kind: crows.Deliver, RefersTo: record.MessageID(room.ID, root),
		Body: n.text.sentence() + " done", CreatedAt: now}
	key := record.TurnKey{Room: room.ID, Root: root}
	err := tx.AddCall(store.Call{TurnKey: key, System: "You are Hugin.", Output: store.CallOutput{Reply: answer.Body},
		Facts: store.CallFacts{Crow: "Hugin", StartedAt: now}})
	return errors.Join(err,
		tx.Append(room, record.Entry{Message: request, Root: root, History: true}, nil),
		tx.Append(room, record.Entry{Message: answer, Root: root, History: true}, nil),
		tx.AddTurn(record.Turn{TurnKey: key, Request: root, Crow: "Hugin", Purpose: record.ToAnswer, OpenedAt: now,
			State: record.Closed, Answer: root + 1, Calls: 1}))
}

// keepSize fills the nest again, off the clock, once a benchmark's own posts have doubled it.
func (n *nest) keepSize(b *testing.B) {
	if n.last >= 2*int64(n.size) {
		b.StopTimer()
		n.close(b)
		n.fill(b)
		b.StartTimer()
	}
}

// catchUp waits for the search index, which is written in the background.
func (n *nest) catchUp(b *testing.B) {
	nest, err := n.flock.Nest(b.Context(), nestName)
	check(b, err)
	check(b, store.Unwrap(n.store).Tidy(b.Context(), nest.ID))
}

// bytesUsed counts pages in use: the files' sizes would hide growth in free pages and in the log.
func (n *nest) bytesUsed(b *testing.B) (bytes int64) {
	n.catchUp(b)
	db, err := sql.Open("sqlite", n.path())
	check(b, err)
	defer db.Close()
	const query = `SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`
	check(b, db.QueryRow(query).Scan(&bytes))
	return bytes
}

// prose is seeded text whose words follow Zipf's law, as those of real text roughly do.
type prose struct{ ranks *rand.Zipf }

const (
	vocabulary = 50_000
	rare       = vocabulary // a word that only one message in 10,000 has
)

func newProse() prose { return prose{rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.05, 2, vocabulary-1)} }

func (p prose) sentence() string {
	words := make([]string, 40)
	for i := range words {
		words[i] = word(p.ranks.Uint64())
	}
	return strings.Join(words, " ")
}

// word spells a rank in syllables, so that common words are short.
func word(rank uint64) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var letters []byte
	for more := true; more; more = rank > 0 {
		letters = append(letters, consonants[rank%14], vowels[rank/14%5])
		rank /= 70
	}
	return string(letters) + "n"
}
