package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/store/storetest"
)

func count(f *storetest.Fixture, rows string) int {
	f.Helper()
	n, err := sqlstore.Value[int](f.Store.(*db).readers, `SELECT count(*) FROM `+rows)
	f.Must(err)
	return n
}

func TestDeletedDocumentLeavesTheFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, _ := newStore(t)
		room := f.Room("n")
		for i := range 20 {
			f.Put(room, fmt.Sprint("pecan", i), slices.Repeat([]string{strings.Repeat("walnut ", 10*i+1)}, 30)...)
			f.Put(room, fmt.Sprint("kept", i), strings.Repeat("hazel ", 200))
		}
		time.Sleep(time.Minute)
		f.Equal(count(f, "segments"), 1)
		for i := range 20 {
			f.Put(room, fmt.Sprint("pecan", i), "almond")
		}
		f.Equal(holds(f, "walnut"), 0)
		for i := range 20 {
			f.Delete(room, fmt.Sprint("pecan", i))
		}
		f.Equal([]int{holds(f, "almond"), holds(f, "pecan"), len(f.Passages(room, "hazel"))}, []int{0, 0, 3})
		time.Sleep(time.Minute)
		f.Equal([]int{count(f, "stale"), count(f, "garbage"), count(f, "segments"), count(f, "blocks")}, []int{0, 0, 1, 2})
		checkIntegrity(f)
	})
}

func TestIndexKeepsUpUnasked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, _ := newStore(t)
		room := f.Room("n")
		f.Say(room, slices.Repeat([]string{"walnut"}, 600)...)
		f.Erase(room, 3)
		time.Sleep(time.Minute)
		f.Equal([]int{count(f, "segments"), count(f, "stale")}, []int{1, 0})
	})
}

func TestADocumentThatWasCutShortIsSwept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, s := newStore(t)
		room := f.Room("n")
		s.background.Close() // as a crash would have it
		doc := storetest.NewDocument(room, "large", slices.Repeat([]string{strings.Repeat("walnut ", 100)}, 500)...)
		doc.Allow = func(store.Tx) error { return context.Canceled }
		_, err := s.PutDocument(t.Context(), doc)
		f.Is(err, context.Canceled)
		f.Equal([]bool{holds(f, "walnut") > 0, len(f.Passages(room, "walnut")) > 0}, []bool{true, false})

		time.Sleep(time.Hour)
		g := f.Another()
		g.Start()
		time.Sleep(time.Minute)
		f.Equal([]int{holds(g, "walnut"), count(g, "garbage")}, []int{0, 0})
	})
}
