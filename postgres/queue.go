package postgres

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/slots"
)

// ticket is a row of the table tickets.
type ticket struct {
	slots.Ticket

	id, server int64
	granted    bool
}

// entry is a ticket during one round.
type entry struct {
	ticket

	dead    bool // its server is gone
	stored  bool // it has a row
	changed bool // its row must be written
	place   int  // if it is left waiting
}

// queue is the servers' shared queue for slots, locked for one round.
type queue struct {
	now      time.Time // by PostgreSQL's clock, which is the only one that all servers have
	rotation slots.Rotation
	load     slots.Load
	tickets  []*entry // oldest first
	dropped  []int64
	wait     time.Duration // as in slots.Round
}

func lockQueue(t *tx) (*queue, error) {
	q := &queue{}
	t.later(`SELECT FROM queue FOR UPDATE`)
	t.later(`SELECT clock_timestamp(), rotation, people, starts FROM queue`).QueryRow(func(row pgx.Row) error {
		return row.Scan(&q.now, &q.rotation.Rooms, &q.rotation.People, &q.load.Starts)
	})
	return q, t.Query(func(row sqlstore.Row) error {
		e := &entry{stored: true}
		q.tickets = append(q.tickets, e)
		return row.Scan(&e.id, &e.server, &e.Room, &e.Person, &e.Provider, &e.Slots, &e.ProviderSlots, (*int64)(&e.Spacing), &e.granted, &e.dead)
	}, `SELECT id, server, room, person, provider, slots, provider_slots, spacing, granted, server NOT IN (SELECT id FROM servers)
		FROM tickets ORDER BY arrival`)
}

// reconcile replaces a server's tickets with those in own, and drops those of servers that are gone.
func (q *queue) reconcile(server int64, own []ticket) {
	unseen := make(map[int64]ticket, len(own))
	for _, t := range own {
		unseen[t.id] = t
	}
	q.tickets = slices.DeleteFunc(q.tickets, func(e *entry) bool {
		t, kept := unseen[e.id]
		delete(unseen, e.id)
		if !kept && (e.server == server || e.dead) {
			q.dropped = append(q.dropped, e.id)
			return true
		}
		if t.granted && !e.granted { // PostgreSQL crashed and forgot
			e.granted, e.changed = true, true
		}
		return false
	})
	for _, t := range own {
		if _, ok := unseen[t.id]; ok {
			q.tickets = append(q.tickets, &entry{ticket: t, changed: true})
		}
	}
}

// serve grants the free slots, to the tickets of any server.
func (q *queue) serve() {
	var (
		waiting []*entry
		asked   []slots.Ticket
	)
	for _, e := range q.tickets {
		if e.granted {
			q.load.Add(e.Provider, 1)
		} else {
			waiting, asked = append(waiting, e), append(asked, e.Ticket)
		}
	}
	round := slots.Serve(q.rotation, asked, &q.load, q.now)
	for _, i := range round.Granted {
		waiting[i].granted, waiting[i].changed = true, true
	}
	for ahead, i := range round.Waiting {
		waiting[i].place = ahead + 1
	}
	q.rotation, q.wait = round.Rotation, round.Wait
}

// save writes what has changed, and gives the other servers for which that is news.
func (q *queue) save(t *tx, server int64) (call []int64) {
	if len(q.dropped) == 0 && !slices.ContainsFunc(q.tickets, func(e *entry) bool { return e.changed }) {
		return nil
	}
	for _, id := range q.dropped { // PostgreSQL would plan "= ANY" anew each time
		t.later(`DELETE FROM tickets WHERE id = $1`, id)
	}
	for _, e := range q.tickets {
		if !e.stored {
			t.later(`INSERT INTO tickets (id, server, room, person, provider, slots, provider_slots, spacing, granted)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
				e.id, e.server, e.Room, e.Person, e.Provider, e.Slots, e.ProviderSlots, int64(e.Spacing), e.granted)
		} else if e.changed {
			t.later(`UPDATE tickets SET granted = TRUE WHERE id = $1`, e.id)
		}
		if news := e.changed || !e.granted && e.place <= slots.Near; news && e.server != server && !slices.Contains(call, e.server) {
			call = append(call, e.server)
		}
	}
	t.later(`UPDATE queue SET rotation = $1, people = $2, starts = $3`, q.rotation.Rooms, q.rotation.People, q.load.Starts)
	return call
}
