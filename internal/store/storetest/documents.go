package storetest

import (
	"errors"
	"fmt"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

func allow(store.Tx) error { return nil }

// NewDocument gives a document of these passages.
func NewDocument(room *record.Room, path string, passages ...string) store.NewDocument {
	doc := store.NewDocument{Document: record.Document{Path: path}, Room: room.ID, Data: []byte(strings.Join(passages, "\n")), Allow: allow}
	for _, text := range passages {
		doc.Cut = append(doc.Cut, record.Passage{At: "top", Text: text})
	}
	return doc
}

// Put stores a document of these passages.
func (f *Fixture) Put(room *record.Room, path string, passages ...string) record.Document {
	f.Helper()
	doc, err := f.Store.PutDocument(f.Context(), NewDocument(room, path, passages...))
	f.Must(err)
	return doc
}

// Delete deletes a document.
func (f *Fixture) Delete(room *record.Room, path string) {
	f.Helper()
	f.Must(f.Store.DeleteDocument(f.Context(), room.ID, path, allow))
}

// Tidy does the upkeep of a room's index now.
func (f *Fixture) Tidy(room *record.Room) {
	f.Helper()
	f.Must(f.Store.Tidy(f.Context(), room.ID))
}

// Passages gives the texts of a query's three best passages.
func (f *Fixture) Passages(room *record.Room, query string) (texts []string) {
	f.Helper()
	matches, err := f.Store.Rank(f.Context(), room.ID, store.Passages, search.Query{Text: query, Limit: 3})
	f.Must(err)
	for _, p := range Get(f, func(tx store.Tx) ([]record.Passage, error) { return tx.Passages(room.ID, search.Numbers(matches)...) }) {
		texts = append(texts, p.Text)
	}
	return texts
}

func documents(f *Fixture) {
	a, b := f.Room("a"), f.Room("b")
	list := func(room *record.Room) []record.Document {
		return Get(f, func(tx store.Tx) ([]record.Document, error) { return tx.Documents(room.ID) })
	}
	old, empty := f.Put(a, "x/y", "Walnuts keep.", "Hazels rot."), f.Put(a, "e")
	f.Put(b, "x/y", "Walnuts fall.")
	f.Equal(list(a), []record.Document{empty, old})
	f.Equal(f.Passages(a, "walnut"), []string{"Walnuts keep."})
	f.Equal(Get(f, func(tx store.Tx) ([]record.Passage, error) { return tx.DocumentPassages(a.ID, old, 2, 9) }),
		[]record.Passage{{Path: "x/y", At: "top", Text: "Hazels rot.", Version: old.Version, N: 2}})

	paths := func(room *record.Room, upTo int64) string {
		return Get(f, func(tx store.Tx) (string, error) {
			paths, newest, err := tx.DocumentPaths(room.ID, upTo)
			return fmt.Sprint(paths, newest), err
		})
	}
	f.Equal(paths(a, 0), fmt.Sprint("[e x/y] ", empty.Version))
	f.Equal(paths(a, old.Version), fmt.Sprint("[x/y] ", old.Version))
	f.Equal(paths(f.Room("c"), 0), "[] 0")
	f.Equal(Get(f, func(tx store.Tx) ([]string, error) { return tx.Places(a.ID, old.Version) }), []string{"top", "top"})
	suspects, failure := f.Store.MayHold(f.Context(), a.ID, "keep. Hazels")
	f.Must(failure)
	f.Equal(suspects, []int64{old.Version + 1, old.Version + 2})

	refused, no := NewDocument(a, "x/y", "Walnuts fly."), errors.New("no")
	refused.Allow = func(store.Tx) error { return no }
	_, err := f.Store.PutDocument(f.Context(), refused)
	f.Is(err, no)
	f.Equal(f.Passages(a, "walnut"), []string{"Walnuts keep."})

	now := f.Another().Put(a, "x/y", "Walnuts dry.")
	for range 2 { // before and after the index has caught up
		f.Equal(list(a), []record.Document{empty, now})
		f.Equal(f.Passages(a, "walnut hazel"), []string{"Walnuts dry."})
		f.Equal(len(Get(f, func(tx store.Tx) ([]record.Passage, error) { return tx.Passages(a.ID, old.Version+1) })), 0)
		f.Tidy(a)
	}
	f.Delete(a, "x/y")
	f.Is(f.Store.DeleteDocument(f.Context(), a.ID, "x/y", allow), store.ErrNotFound)
	f.Equal(len(f.Passages(a, "walnut")), 0)
	f.Equal(f.Put(a, "x/y", "Walnuts dry.").Version > now.Version, true)

	f.Write(func(tx store.Tx) error { return tx.DeleteRoom(a.ID) })
	f.Equal([]int{len(list(a)), len(list(b))}, []int{0, 1})
	_, err = f.Store.PutDocument(f.Context(), NewDocument(a, "late", "Walnuts."))
	f.Is(err, store.ErrNotFound)
}

func largeDocument(f *Fixture) {
	room, passages := f.Room("n"), make([]string, 900)
	for i := range passages {
		passages[i] = fmt.Sprint("Shelf ", i, strings.Repeat(" holds nuts.", 30))
	}
	doc := f.Put(room, "large", passages...)
	f.Equal(string(Get(f, func(tx store.Tx) ([]byte, error) { return tx.DocumentData(room.ID, doc) })), strings.Join(passages, "\n"))
	f.Equal(f.Passages(room, "what holds shelf 777?")[0], passages[777])
	f.Put(room, "small", "One shelf.")
	f.Delete(room, "large")
	f.Equal(f.Passages(room, "shelf holds nuts"), []string{"One shelf."})
}

func embeddings(f *Fixture) {
	room := f.Room("n")
	f.Say(room, "one", "two", "three")
	f.Put(room, "a", "one", "two", "three")
	f.Put(room, "b", "four")
	next := func(corpus store.Corpus, model string) store.Batch {
		return Get(f, func(tx store.Tx) (store.Batch, error) { return tx.Unembedded(room.ID, corpus, model, 2) })
	}
	vector := search.Pack([]float32{1, 2})
	save := func(b store.Batch) {
		f.Write(func(tx store.Tx) error { return tx.SaveEmbeddings(b, [][]byte{vector, vector}) })
	}
	near := func(corpus store.Corpus, model string) int {
		return len(Get(f, func(tx store.Tx) ([]search.Match, error) {
			return tx.Nearest(room.ID, corpus, model, vector, search.Query{Limit: 9})
		}))
	}
	inFlight := next(store.Messages, "m")
	f.Erase(room, 1)
	save(inFlight)
	for corpus, want := range map[store.Corpus]int{store.Messages: 2, store.Passages: 4} {
		for b := next(corpus, "m"); len(b.Reached) > 0; b = next(corpus, "m") {
			save(b)
		}
		embedded := Get(f, func(tx store.Tx) (bool, error) { return tx.Embedded(room.ID, corpus, "m") })
		f.Equal([]any{embedded, near(corpus, "m"), near(corpus, "other"), len(next(corpus, "other").Texts)}, []any{true, want, 0, 2})
	}
	f.Erase(room, 2)
	f.Delete(room, "a")
	f.Equal([]int{near(store.Messages, "m"), near(store.Passages, "m")}, []int{1, 1})
	f.Write(func(tx store.Tx) error { return tx.DeleteRoom(room.ID) })
	f.Equal([]int{near(store.Messages, "m"), near(store.Passages, "m")}, []int{0, 0})
}
