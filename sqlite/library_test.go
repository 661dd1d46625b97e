package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows/internal/rules/record"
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

// killUpload leaves a document half stored, as a process that is killed would.
func killUpload(f *storetest.Fixture, room *record.Room, path string) {
	s := f.Another().Store.(*db)
	s.background.Close()
	doc := storetest.NewDocument(room, path, slices.Repeat([]string{strings.Repeat("walnut ", 100)}, 500)...)
	doc.Allow = func(store.Tx) error { return context.Canceled }
	_, err := s.PutDocument(f.Context(), doc)
	f.Is(err, context.Canceled)
	f.Equal([]bool{holds(f, "walnut") > 0, len(f.Passages(room, "walnut")) > 0}, []bool{true, false})
}

func TestAKilledUploadLeavesTheFiles(t *testing.T) {
	for name, test := range map[string]func(*storetest.Fixture, *record.Room){
		"at the next start": func(f *storetest.Fixture, room *record.Room) {
			killUpload(f, room, "a")
			f.Start()
			time.Sleep(5 * time.Second)
		},
		"when its lease ends": func(f *storetest.Fixture, room *record.Room) {
			f.Start()
			time.Sleep(time.Minute)
			killUpload(f, room, "a")
			time.Sleep(15 * time.Minute)
		},
		"when its path is deleted": func(f *storetest.Fixture, room *record.Room) {
			killUpload(f, room, "a")
			f.Put(room, "a", "walnut")
			f.Delete(room, "a")
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, _ := newStore(t)
				test(f, f.Room("n"))
				f.Equal([]int{holds(f, "walnut"), count(f, "garbage")}, []int{0, 0})
			})
		})
	}
}

func TestAnUploadOutlivesAServersStart(t *testing.T) {
	f, s := newStore(t)
	room, first := f.Room("n"), true
	doc := storetest.NewDocument(room, "a", "walnut")
	doc.Allow = func(tx store.Tx) error {
		if !first {
			return nil
		}
		first = false
		return sqlstore.EndLeases(tx.(sqlstore.Querier))
	}
	_, err := s.PutDocument(t.Context(), doc)
	f.Must(err)
	f.Equal([]any{f.Passages(room, "walnut"), count(f, "passages")}, []any{[]string{"walnut"}, 1})
}

func TestJoiningSegmentsIsNoErasure(t *testing.T) {
	f, s := newStore(t)
	s.run(t, `UPDATE scrub SET erasures = 0`)
	room := f.Room("n")
	f.Put(room, "a", "walnut")
	f.Put(room, "b", "hazel")
	f.Tidy(room)
	f.Equal([]int{count(f, "segments"), count(f, "garbage"), count(f, "scrub WHERE erasures > 0")}, []int{1, 0, 0})
}
