package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/store/storetest"
	"crows.example/crows/internal/testkit/pgtest"
	"crows.example/crows/internal/turn/slots"
)

// freeze stops a server's loops with no word to the others. Its connections stay open.
func freeze(f *storetest.Fixture) {
	s := f.Store.(*db)
	f.Must(s.river.Stop(f.Context()))
	session := s.session.Swap(nil)
	session.cancel()
	session.running.Wait()
}

// awaitNews skips other news.
func awaitNews(f *storetest.Fixture, host *storetest.Host, subject store.Subject) store.News {
	f.Helper()
	for {
		if news := storetest.Await(f, host.Heard); news.Subject == subject {
			return news
		}
	}
}

func TestNewsCrossesInOrder(t *testing.T) {
	f := newStore(t, patient)
	g := f.Another()
	here, there := f.Start(), g.Start()
	f.Equal([]bool{here.Alone, there.Alone}, []bool{true, false})

	long := strings.Repeat("烏\x00<🐦", 3000)
	f.Store.Broadcast(store.News{Subject: store.Streamed, Delta: &record.Delta{Turn: "t", Text: long, Reset: true}})
	for range 500 {
		f.Store.Broadcast(store.News{Subject: store.Streamed, Delta: &record.Delta{Turn: "t", Text: "caw"}})
	}
	f.Store.Broadcast(store.News{Subject: store.Progress, Status: &record.TurnStatus{Crow: "Hugin", Detail: long}})
	f.Write(func(tx store.Tx) error {
		tx.Announce(store.News{Subject: store.Logged, Room: 1, Seq: 2, Message: &record.Message{Body: "stays here"}})
		return nil
	})

	text, news := "stale", storetest.Await(t, there.Heard)
	for ; news.Subject == store.Streamed; news = storetest.Await(t, there.Heard) {
		if news.Delta.Reset {
			text = ""
		}
		text += news.Delta.Text
	}
	f.Equal(text, long+strings.Repeat("caw", 500))
	f.Equal(news.Status.Crow, "Hugin")
	f.Equal(storetest.Await(t, there.Heard), store.News{Subject: store.Logged, Room: 1, Seq: 2})

	g.Store.Broadcast(store.News{Subject: store.Access})
	for range 503 {
		<-here.Heard
	}
	f.Equal(storetest.Await(t, here.Heard).Subject, store.Access) // and none of its own a second time
}

func TestOtherServersHearOfADocumentThatHasGone(t *testing.T) {
	f := newStore(t, patient)
	there, room := f.Another().Start(), f.Room("n")
	first, second := f.Put(room, "a.csv", "one"), f.Put(room, "a.csv", "two")
	f.Delete(room, "a.csv")
	for _, doc := range []record.Document{first, second} {
		f.Equal(awaitNews(f, there, store.Removed), store.News{Subject: store.Removed, Room: room.ID, Seq: doc.Version})
	}
}

func TestLostConnectionIsMissed(t *testing.T) {
	f := newStore(t, hasty)
	g, host := f.Another(), f.Start()
	g.Start()
	run(g, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1`, fmt.Sprint(sessionPrefix, f.Store.(*db).id))
	awaitNews(f, host, store.Missed)
	g.Store.Broadcast(store.News{Subject: store.Access})
	awaitNews(f, host, store.Access)
	f.Room("n")
}

func TestReadOnADeadConnectionIsTriedAgain(t *testing.T) {
	f := newStore(t, patient)
	g, room := f.Another(), f.Room("n")
	f.Say(room, "hello")
	thread := func(tx store.Tx) (record.Thread, error) { return tx.Thread(room.ID, 1) }
	before := storetest.Get(f, thread)
	run(g, `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE application_name = $1`, fmt.Sprint(sessionPrefix, f.Store.(*db).id))
	f.Equal(storetest.Get(f, thread), before)
}

// TestEveryJobWakesTheServers has River's poll an hour away.
func TestEveryJobWakesTheServers(t *testing.T) {
	f := newStore(t, patient)
	room, host := f.Room("n"), f.Start()
	for n := range 3 { // the first may be found by the fetch at start-up
		f.Dispatch(storetest.Turn(room, n, record.Open))
		f.Equal(storetest.Await(t, host.Taken).N, n)
	}
}

func TestEachTurnIsTakenOnce(t *testing.T) {
	f := newStore(t, patient)
	g, room, taken := f.Another(), f.Room("n"), make(chan record.Turn, 200)
	for _, server := range []*storetest.Fixture{f, g} {
		f.Must(server.Store.Start(t.Context(), store.Host{Take: func(turn record.Turn) { taken <- turn }}))
	}
	var posts errgroup.Group
	for n := range 50 {
		posts.Go(func() error {
			turn := storetest.Turn(room, n, record.Open)
			// Dispatching twice stands for a job that River delivers twice.
			return f.Store.Write(t.Context(), func(tx store.Tx) error { return errors.Join(tx.AddTurn(turn), tx.Dispatch(turn), tx.Dispatch(turn)) })
		})
	}
	f.Must(posts.Wait())
	seen := map[int]bool{}
	for range 50 {
		seen[storetest.Await(t, taken).N] = true
	}
	freeze(f)
	freeze(g)
	f.Equal([]int{len(seen), len(taken)}, []int{50, 0})
}

func TestFrozenServerLosesItsTurnSlotAndLocks(t *testing.T) {
	f := newStore(t, hasty)
	room, first := f.Room("n"), f.Start()
	f.Dispatch(storetest.Turn(room, 0, record.Open))
	stale := storetest.Await(t, first.Taken)
	f.Reserve(slots.Ticket{Slots: 1})
	g := f.Another()
	second := g.Start()
	waiter := g.Queue(slots.Ticket{Slots: 1})

	busy := make(chan error, 1)
	go func() { // in the middle of a statement, where no idle timeout applies
		_, err := f.Store.(*db).main.Exec(t.Context(), `SELECT FROM turns FOR UPDATE; SELECT pg_sleep(3600)`)
		busy <- err
	}()
	freeze(f)

	fresh := storetest.Await(t, second.Taken)
	f.Equal(fresh.Epoch, stale.Epoch+1)
	f.Equal(awaitNews(g, second, store.Poked), store.News{Subject: store.Poked, Room: room.ID, Root: 1})
	storetest.Await(t, waiter.Granted)()
	f.Equal(storetest.Await(t, busy) != nil, true)
	stale.State, fresh.State = record.Closed, record.Closed
	f.Is(f.Save(stale), store.ErrStale)
	f.Must(g.Save(fresh))
}

func TestServerThatWasGivenUpComesBack(t *testing.T) {
	f := newStore(t, hasty)
	host := f.Start()
	release := f.Reserve(slots.Ticket{Slots: 1})
	run(f, `DELETE FROM servers; DELETE FROM tickets`)
	awaitNews(f, host, store.Missed)
	waiter := f.Queue(slots.Ticket{Slots: 1})
	release()
	storetest.Await(t, waiter.Granted)()
	f.Equal(f.Another().Start().Alone, false)
}

func TestJobFetchedButNeverClaimedIsMadeAgain(t *testing.T) {
	f := newStore(t, hasty)
	room, host := f.Room("n"), f.Start()
	f.Must(f.Store.(*db).write(t.Context(), func(t *tx) error {
		turn := storetest.Turn(room, 0, record.Open)
		err := errors.Join(sqlstore.Tx{Conn: t}.AddTurn(turn), t.Dispatch(turn), f.Store.(*db).offer(t))
		t.tasks = nil
		t.later(`UPDATE river_job SET state = 'running'`)
		return err
	}))
	f.Equal(storetest.Await(t, host.Taken), storetest.Turn(room, 0, record.Open))
}

func TestStopHandsOverAtOnce(t *testing.T) {
	f := newStore(t, patient)
	room, first := f.Room("n"), f.Start()
	f.Dispatch(storetest.Turn(room, 0, record.Open))
	storetest.Await(t, first.Taken)
	f.Reserve(slots.Ticket{Slots: 1})
	g := f.Another()
	second := g.Start()
	waiter := g.Queue(slots.Ticket{Slots: 1})
	f.Store.Stop()
	f.Equal(storetest.Await(t, second.Taken).Epoch, int64(1))
	storetest.Await(t, waiter.Granted)()
}

func TestRestartAfterAKillWaitsForNoLease(t *testing.T) {
	f := newStore(t, hasty)
	room := f.Room("n")
	f.Write(func(tx store.Tx) error { return tx.AddTurn(storetest.Turn(room, 0, record.Open)) })
	run(f, `INSERT INTO servers VALUES (7, now() + interval '1 hour'); UPDATE turns SET server = 7`)
	run(f, `SELECT pg_sleep_until(pg_postmaster_start_time() + $1::interval)`, hasty.lease)
	host := f.Start()
	f.Equal([]any{host.Alone, storetest.Await(t, host.Taken).Epoch}, []any{true, int64(1)})
}

func TestCrashOfPostgreSQLTakesNothingOver(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t)
	url := server.URL(t)
	// The owner beats far less often than the other looks, and so is late to come back.
	f := storetest.Open(t, opener(t, url, timing{beat: 700 * hasty.lease / 1000, lease: 10 * hasty.lease}))
	room, owner := f.Room("n"), f.Start()
	f.Dispatch(storetest.Turn(room, 0, record.Open))
	turn := storetest.Await(t, owner.Taken)
	release := f.Reserve(slots.Ticket{Slots: 1})
	g := storetest.Open(t, opener(t, url, timing{beat: hasty.beat, lease: 2 * hasty.lease}))
	other := g.Start()
	run(f, `UPDATE servers SET beat_at = beat_at - interval '1 hour'`) // as after a long outage

	server.Crash(t)
	if err := f.Save(turn); !strings.Contains(fmt.Sprint(err), "check that it runs") {
		t.Errorf("while PostgreSQL is down, got %v", err)
	}
	server.Start(t)
	awaitNews(f, owner, store.Missed)
	awaitNews(g, other, store.Missed)

	f.Must(f.Store.(*db).river.Stop(t.Context()))
	// Only a sweep finds this turn, so once it is taken the other has had its chance to take over.
	g.Write(func(tx store.Tx) error { return tx.AddTurn(storetest.Turn(room, 1, record.Open)) })
	f.Equal(storetest.Await(t, other.Taken).N, 1)
	f.Must(f.Save(turn))
	waiter := g.Queue(slots.Ticket{Slots: 1})
	release()
	storetest.Await(t, waiter.Granted)()
}

func TestRoomsRotateAcrossServers(t *testing.T) {
	f := newStore(t, patient)
	g := f.Another()
	f.Start()
	g.Start()
	storetest.Rotation(f, g)
}

func TestSlotsAreTheWholeClusters(t *testing.T) {
	f := newStore(t, patient)
	servers := []*storetest.Fixture{f, f.Another(), f.Another()}
	for _, server := range servers {
		server.Start()
	}
	var calls errgroup.Group
	var inFlight atomic.Int64
	for i := range 150 {
		calls.Go(func() error {
			server := servers[i%3].Store
			release, err := server.Reserve(t.Context(), slots.Ticket{Room: int64(i % 7), Slots: 4})
			if err != nil {
				return err
			}
			defer release()
			defer inFlight.Add(-1)
			if n := inFlight.Add(1); n > 4 {
				return fmt.Errorf("%d calls in flight", n)
			}
			return server.Write(t.Context(), store.Tx.LockBudget)
		})
	}
	f.Must(calls.Wait())
}

func TestStartFinishesAPurge(t *testing.T) {
	f := newStore(t, patient)
	gone, kept := f.Room("gone"), f.Room("kept")
	f.Say(gone, slices.Repeat([]string{"walnut"}, 5000)...)
	f.Say(kept, "hazel")
	f.Store.(*db).background.Close()
	f.Write(func(tx store.Tx) error { return tx.DeleteRoom(gone.ID) })
	g := f.Another()
	g.Start()
	run(g, `DO $$ BEGIN WHILE EXISTS (SELECT FROM deleted_rooms) AND clock_timestamp() < now() + '1min' LOOP PERFORM pg_sleep(0.01); END LOOP; END $$`)
	left, err := sqlstore.Value[int](g.Store.(*db).reader(t.Context()), `SELECT count(*) FROM messages`)
	f.Must(err)
	f.Equal(left, 1)
}
