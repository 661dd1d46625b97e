package sqlite

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/store/storetest"
)

// holds counts a word in a store's files.
func holds(f *storetest.Fixture, word string) (n int) {
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(f.Store.(*db).path + suffix)
		f.Must(err)
		n += bytes.Count(content, []byte(word))
	}
	return n
}

// TestErasedTextLeavesTheFiles fills rooms side by side, so that rows move between pages.
func TestErasedTextLeavesTheFiles(t *testing.T) {
	f, s := newStore(t)
	random := rand.New(rand.NewPCG(1, 2))
	rooms := []*record.Room{f.Room("a"), f.Room("b"), f.Room("c")}
	var secrets []store.Hit
	f.Write(func(tx store.Tx) (err error) {
		for i := range 600 {
			room := rooms[random.IntN(3)]
			body := strings.Repeat(fmt.Sprint([]string{"walnut", "hazel"}[i%2], random.IntN(1e5), " "), 1+random.IntN(1<<random.IntN(9)))
			entry, turn := storetest.Entry(room, room.LastSeq+1, body), storetest.Turn(room, 0, record.Closed)
			turn.Root, turn.Answer, turn.Work.Steps = entry.Seq, entry.Seq, []record.ToolStep{{Text: body}}
			callErr := tx.AddCall(store.Call{TurnKey: turn.TurnKey, Output: store.CallOutput{Reply: body}})
			err = errors.Join(err, callErr, tx.AddTurn(turn), tx.Append(room, entry, []record.File{{Text: body}}))
			if i%2 == 0 {
				secrets = append(secrets, store.Hit{Room: room.ID, Seq: entry.Seq})
			}
		}
		return err
	})
	f.Search("caw", rooms...)
	before := f.Contents()

	f.Write(func(tx store.Tx) (err error) {
		for _, i := range random.Perm(len(secrets)) {
			room := rooms[secrets[i].Room-1]
			err = errors.Join(err, tx.Erase(room, storetest.Entry(room, secrets[i].Seq, "")))
		}
		return err
	})
	f.Equal(holds(f, "walnut"), 0)
	for i, entry := range f.Contents().Entries {
		if entry.Body != "" || strings.HasPrefix(before.Entries[i].Body, "hazel") {
			f.Equal(entry, before.Entries[i])
		}
	}
	verdict, err := sqlstore.Value[string](s.readers, `PRAGMA integrity_check`)
	f.Must(err)
	f.Equal(verdict, "ok")
}

func TestDeletedRoomLeavesTheFiles(t *testing.T) {
	f, _ := newStore(t)
	small, large, kept := f.Room("small"), f.Room("large"), f.Room("kept")
	f.Say(small, "pecan")
	f.Say(large, strings.Fields(strings.Repeat("hazel ", 2*deleteCost))...)
	f.Say(kept, "almond")
	for i, room := range []*record.Room{small, large} {
		word := []string{"pecan", "hazel"}[i]
		f.Equal(len(f.Search("almond", small, large, kept)), 1)
		f.Equal(holds(f, word) > 0, true)
		f.Write(func(tx store.Tx) error { return tx.DeleteRoom(room.ID) })
		f.Equal(holds(f, word), 0)
	}
	f.Equal(len(f.Search("almond", kept)), 1)
}

func TestErasedTextLeavesTheLogAfterALongReader(t *testing.T) {
	f, s := newStore(t)
	room := f.Room("n")
	f.Say(room, "walnut")
	other, err := sql.Open("sqlite", address(s.path, nil))
	f.Must(err)
	defer other.Close()
	reading, err := other.BeginTx(t.Context(), nil)
	f.Must(err)
	f.Must(reading.QueryRowContext(t.Context(), `SELECT count(*) FROM messages`).Scan(new(int)))

	f.Erase(room, 1)
	f.Must(reading.Rollback())
	f.Say(room, "later")
	f.Equal(holds(f, "walnut"), 0)
}
