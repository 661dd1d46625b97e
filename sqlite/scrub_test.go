package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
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

// holds counts a word in a store's files.
func holds(f *storetest.Fixture, word string) (n int) {
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(f.Store.(*db).path + suffix)
		f.Must(err)
		n += bytes.Count(content, []byte(word))
	}
	return n
}

// fillRooms fills rooms side by side, so that rows move between pages, in commits that each of the
// writers makes in turn. It gives the messages that hold the word walnut.
func fillRooms(commits int, writers ...*storetest.Fixture) (rooms []*record.Room, secrets []store.Hit) {
	f, random := writers[0], rand.New(rand.NewPCG(1, 2))
	rooms = []*record.Room{f.Room("a"), f.Room("b"), f.Room("c")}
	for commit := range commits {
		writers[commit%len(writers)].Write(func(tx store.Tx) (err error) {
			for i := range 4 {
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
	}
	for _, room := range rooms {
		f.Tidy(room)
	}
	random.Shuffle(len(secrets), func(i, j int) { secrets[i], secrets[j] = secrets[j], secrets[i] })
	return rooms, secrets
}

func eraseAll(f *storetest.Fixture, rooms []*record.Room, secrets []store.Hit) {
	for some := range slices.Chunk(secrets, 30) {
		f.Write(func(tx store.Tx) (err error) {
			for _, secret := range some {
				room := rooms[secret.Room-1]
				err = errors.Join(err, tx.Erase(room, storetest.Entry(room, secret.Seq, "")))
			}
			return err
		})
	}
}

func checkIntegrity(f *storetest.Fixture) {
	f.Helper()
	f.Must(withConn(f.Store.(*db).path, readerPragmas, func(c *conn) error {
		verdict, err := sqlstore.Value[string](c, `PRAGMA integrity_check`)
		f.Equal(verdict, "ok")
		return err
	}))
}

func TestErasedTextLeavesTheFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, _ := newStore(t)
		f.Start()
		other := f.Another()
		rooms, secrets := fillRooms(100, f, f, other)
		time.Sleep(time.Minute)
		before, copies, size := f.Contents(), holds(f, "walnut"), fileSize(f)
		eraseAll(other, rooms, secrets)
		if left := holds(f, "walnut"); left == 0 || left > copies/20 {
			t.Fatalf("%d of %d copies are left at once; want the few that SQLite moved", left, copies)
		}
		time.Sleep(time.Minute)
		f.Equal([]any{holds(f, "walnut"), fileSize(f) < size*3/4, count(f, "scrub WHERE erasures <> 0")}, []any{0, true, 0})
		for i, entry := range f.Contents().Entries {
			if entry.Body != "" || strings.HasPrefix(before.Entries[i].Body, "hazel") {
				f.Equal(entry, before.Entries[i])
			}
		}
		checkIntegrity(f)
	})
}

func fileSize(f *storetest.Fixture) int64 {
	info, err := os.Stat(f.Store.(*db).path)
	f.Must(err)
	return info.Size()
}

func TestStartVacuumsAfterACrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, s := newStore(t)
		s.run(t, `UPDATE scrub SET erasures = 0`)
		rooms, secrets := fillRooms(100, f)
		eraseAll(f, rooms, secrets)
		g := storetest.Open(t, opener(t, crash(f)))
		g.Equal(holds(g, "walnut") > 0, true)
		g.Start()
		time.Sleep(time.Minute)
		g.Equal(holds(g, "walnut"), 0)
	})
}

func TestVacuumGivesWayToWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, s := newStore(t)
		f.Start()
		room := f.Room("n")
		f.Say(room, "walnut")
		f.Erase(room, 1)
		for range 20 {
			time.Sleep(time.Second / 2)
			f.Say(room, "hazel")
		}
		f.Equal(count(f, "scrub WHERE erasures > 0"), 1)

		time.Sleep(time.Minute)
		idle, stop := s.writer.untilNextWrite(t.Context(), time.Second)
		defer stop()
		f.Must(idle.Err())
		go func() {
			_ = s.writer.between(idle, func(*conn) error { // as a VACUUM that would never end
				<-idle.Done()
				return nil
			})
		}()
		synctest.Wait()
		f.Say(room, "hazel")
	})
}

// TestRebuildingLosesNothing interrupts it at each point where it looks at its context.
func TestRebuildingLosesNothing(t *testing.T) {
	f, s := newStore(t)
	room, other := f.Room("n"), f.Another()
	f.Say(room, strings.Repeat("hazel ", 500_000))
	attempt := func(ctx context.Context) error {
		return withConn(s.path, nil, func(c *conn) error {
			return s.writer.between(t.Context(), func(witness *conn) error { return rebuild(ctx, s.path, c, witness) })
		})
	}
	said := 0
	f.Is(attempt(watchful{t.Context(), func() {
		if said == 0 {
			said++
			other.Say(room, "from another process")
		}
	}}), errLocked)
	want, stopped := f.Contents(), 0
	f.Equal(len(want.Entries), 2)
	for ; attempt(&endsAfter{t.Context(), stopped}) != nil; stopped++ {
		f.Equal([]any{f.Contents(), exists(copyPath(s.path)), stopped < 9}, []any{want, false, true})
	}
	f.Equal([]any{f.Contents(), stopped >= 2}, []any{want, true})
	other.Say(room, "later")
	checkIntegrity(f)
}

// endsAfter is a context that has ended once it has been asked a number of times.
type endsAfter struct {
	context.Context

	times int
}

func (e *endsAfter) Err() error {
	if e.times--; e.times < 0 {
		return context.Canceled
	}
	return nil
}

// TestStartFinishesWhatACrashCutShort crashes after each step.
func TestStartFinishesWhatACrashCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, s := newStore(t)
		gone, kept := f.Room("gone"), f.Room("kept")
		for i := range 4 {
			f.Say(gone, slices.Repeat([]string{fmt.Sprint(strings.Repeat("pecan ", 100), "pecan", i)}, 20)...)
			f.Say(kept, "almond", "walnut")
			f.Put(gone, fmt.Sprint(i), "pecan")
			f.Tidy(gone)
		}
		s.background.Close()
		f.Write(func(tx store.Tx) (err error) {
			for seq := int64(2); seq <= 8; seq += 2 {
				err = errors.Join(err, tx.Erase(kept, storetest.Entry(kept, seq, "")))
			}
			return errors.Join(err, tx.DeleteRoom(gone.ID))
		})
		f.Equal(len(f.Search("walnut", kept)), 0)
		want, crashes := f.Contents(), []string{crash(f)}
		for done := false; !done; crashes = append(crashes, crash(f)) {
			var err error
			done, err = s.purgeSome(t.Context(), gone.ID)
			f.Must(err)
		}
		for _, path := range crashes {
			g := storetest.Open(t, opener(t, path))
			g.Start()
			time.Sleep(5 * time.Second)
			g.Equal([]int{holds(g, "ecan"), holds(g, "alnut"), len(g.Search("almond", kept))}, []int{0, 0, 4})
			g.Equal(g.Contents(), want)
			checkIntegrity(g)
		}
	})
}

func TestDeletedRoomLeavesTheFiles(t *testing.T) {
	f, _ := newStore(t)
	small, large, kept := f.Room("small"), f.Room("large"), f.Room("kept")
	f.Say(small, "pecan")
	f.Say(large, strings.Fields(strings.Repeat("hazel ", 400))...)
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
