package storetest

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing/iotest"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

func streams(f *Fixture) {
	room := f.Room("n")
	for _, size := range []int{0, 5, 128 << 10, 300_000} {
		in := NewDocument(room, "a")
		in.Data = make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(in.Data)
		doc, err := f.Store.PutDocument(f.Context(), in)
		f.Must(err)
		seq := room.LastSeq + 1
		f.Write(func(tx store.Tx) error {
			return tx.Append(room, Entry(room, seq, "see"), []record.File{{Data: []byte("other")}, {Data: in.Data}})
		})
		open := func() []io.Reader {
			return []io.Reader{f.Store.OpenDocument(f.Context(), room.ID, doc), f.Store.OpenAttachment(f.Context(), room.ID, seq, 1, size)}
		}
		for _, r := range open() {
			f.Must(iotest.TestReader(r, in.Data))
		}
		if size < 300_000 {
			continue
		}
		begun := open()
		for _, r := range begun {
			_, err := r.Read(make([]byte, 1))
			f.Must(err)
		}
		f.Delete(room, "a")
		f.Erase(room, seq)
		for _, r := range begun {
			_, err := io.ReadAll(r)
			f.Is(err, store.ErrNotFound)
		}
	}
}

func passagesAt(f *Fixture) {
	room := f.Room("n")
	in := NewDocument(room, "a")
	for n := 1; n <= 2100; n++ {
		in.Cut = append(in.Cut, record.Passage{At: fmt.Sprint("page ", n%700), Text: fmt.Sprint(n)})
	}
	doc, err := f.Store.PutDocument(f.Context(), in)
	f.Must(err)
	f.Put(room, "b", "at the top")
	texts := func(place string, limit int) (texts []string) {
		for _, p := range Get(f, func(tx store.Tx) ([]record.Passage, error) {
			return tx.PassagesAt(room.ID, doc, func(at string) bool { return at == place }, limit)
		}) {
			texts = append(texts, p.Text)
		}
		return texts
	}
	f.Equal([][]string{texts("page 0", 9), texts("page 1", 2), texts("top", 9)}, [][]string{{"700", "1400", "2100"}, {"1", "701"}, nil})
}

func counts(f *Fixture) {
	a, b := f.Room("a"), f.Room("b")
	for _, path := range []string{"x", "y", "y", "z"} {
		f.Put(a, path)
	}
	f.Delete(a, "z")
	x := func(tx store.Tx) (record.Document, error) { return tx.Document(a.ID, "x") }
	saved := Get(f, x)
	saved.Reader = 7
	f.Write(func(tx store.Tx) error { return tx.SaveDocument(a.ID, saved) })
	f.Equal(Get(f, x), saved)
	f.Write(func(tx store.Tx) error {
		gone := &record.StoredTopic{}
		err := errors.Join(tx.PutTopic(b.ID, &record.StoredTopic{}), tx.PutTopic(b.ID, gone))
		gone.Deleted = true
		return errors.Join(err, tx.PutTopic(b.ID, gone))
	})
	for room, want := range map[int64][]int{a.ID: {2, 0}, b.ID: {0, 1}} {
		f.Equal([]int{
			Get(f, func(tx store.Tx) (int, error) { return tx.CountDocuments(room) }),
			Get(f, func(tx store.Tx) (int, error) { return tx.CountTopics(room) }),
		}, want)
	}
}

func writeAfterAShortScan(f *Fixture) {
	room := f.Room("n")
	f.Say(room, strings.Fields("one two three four")...)
	f.Write(func(tx store.Tx) error {
		page, err := tx.Scan(room, store.Span{Limit: 9, MaxBytes: 1})
		f.Equal(len(page), 2)
		return errors.Join(err, say(tx, room.ID, "five"))
	})
}
