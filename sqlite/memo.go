package sqlite

import (
	"reflect"
	"slices"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
)

// memo is what the writer knows of the store without asking, so that the commits of a thread need
// not read back what the one before wrote. It follows the few writes that every turn makes. Any
// other write, a rollback or a commit by another process makes it forget everything, so a new kind
// of write cannot leave it wrong. It belongs to whoever has the writer's connection.
type memo struct {
	version int64 // SQLite's data_version, which other connections' commits change
	writes  int64 // the connection's count of writes, as far as it has followed them
	weight  int   // about how many bytes it has taken in

	crows   map[string]record.Crow
	backlog *int
	rooms   map[int64]*roomMemo
	names   map[string]*roomMemo
}

type roomMemo struct {
	room    record.Room
	pins    *[]record.Entry
	prompts map[string][]byte // the hashes of its stored system texts
	// entries and turns are its newest thread, unless that has work to resume from.
	entries []record.Entry
	turns   []record.Turn
}

const (
	maxMemoWeight = 2 << 20
	recordWeight  = 512
)

// begin starts a transaction's use of the memo.
func (m *memo) begin(c *conn) error {
	version, err := sqlstore.Value[int64](c, `PRAGMA data_version`)
	if version != m.version || m.weight > maxMemoWeight {
		*m = memo{version: version}
	}
	return err
}

// memoTx is the store.Tx of a Write.
type memoTx struct {
	sqlstore.Tx

	conn *conn
	memo *memo
}

// known gives the memo, emptied if there has been a write that it did not follow.
func (t memoTx) known() *memo {
	if m := t.memo; m.writes != t.conn.writes || m.rooms == nil {
		*m = memo{version: m.version, writes: t.conn.writes, rooms: map[int64]*roomMemo{}, names: map[string]*roomMemo{}}
	}
	return t.memo
}

// follow runs a write that the caller is about to repeat in the memo.
func (t memoTx) follow(write func() error) (*memo, error) {
	m := t.known()
	err := write()
	if err == nil {
		m.writes = t.conn.writes
	}
	return m, err
}

func (t memoTx) Crows() (_ map[string]record.Crow, err error) {
	m := t.known()
	if m.crows == nil {
		m.crows, err = t.Tx.Crows()
	}
	return m.crows, err
}

func (t memoTx) Room(name string) (*record.Room, error) {
	m := t.known()
	if r := m.names[name]; r != nil {
		return copyOf(r.room), nil
	}
	room, err := t.Tx.Room(name)
	if err != nil {
		return nil, err
	}
	if m.rooms[room.ID] == nil {
		m.rooms[room.ID] = &roomMemo{room: *copyOf(*room), prompts: map[string][]byte{}}
	}
	m.names[name] = m.rooms[room.ID]
	m.weight += recordWeight + len(name) + len(room.Brief)
	return room, nil
}

func copyOf(room record.Room) *record.Room {
	room.Members, room.People = slices.Clone(room.Members), slices.Clone(room.People)
	return &room
}

func (t memoTx) Pins(room *record.Room) ([]record.Entry, error) {
	m := t.known()
	r := m.rooms[room.ID]
	if r != nil && r.pins != nil {
		return slices.Clone(*r.pins), nil
	}
	pins, err := t.Tx.Pins(room)
	if r != nil && err == nil && room.Name == r.room.Name {
		r.pins = new(slices.Clone(pins))
		for _, pin := range pins {
			m.weight += recordWeight + len(pin.Body)
		}
	}
	return pins, err
}

func (t memoTx) Thread(room, root int64) (record.Thread, error) {
	if r := t.known().rooms[room]; r.follows(root) {
		return record.Thread{Room: copyOf(r.room), Entries: slices.Clone(r.entries), Turns: slices.Clone(r.turns)}, nil
	}
	return t.Tx.Thread(room, root)
}

// follows reports whether the thread at root is the one that it has.
func (r *roomMemo) follows(root int64) bool {
	return r != nil && len(r.entries) > 0 && r.entries[0].Seq == root
}

func (t memoTx) Backlog(limit int) (int, error) {
	m := t.known()
	if m.backlog == nil {
		n, err := t.Tx.Backlog(limit)
		if err != nil {
			return 0, err
		}
		m.backlog = &n
	}
	return *m.backlog, nil
}

func (t memoTx) Append(room *record.Room, entry record.Entry, files []record.File) error {
	m, err := t.follow(func() error { return t.Tx.Append(room, entry, files) })
	r := m.rooms[room.ID]
	if err != nil || r == nil {
		return err
	}
	m.weight += recordWeight + len(entry.Body)
	r.room.LastSeq = entry.Seq
	if entry.Pinned {
		r.pins = nil
	}
	answers := func(turn record.Turn) bool { return turn.State == record.Closed && turn.Answer == entry.Seq }
	switch {
	case entry.Root == entry.Seq:
		r.entries, r.turns = []record.Entry{entry}, nil
	case slices.ContainsFunc(r.turns, answers):
		r.entries = append(r.entries, entry)
	case r.follows(entry.Root):
		r.entries, r.turns = nil, nil
	}
	return nil
}

func (t memoTx) AddTurn(turn record.Turn) error {
	m, err := t.follow(func() error { return t.Tx.AddTurn(turn) })
	if err != nil {
		return err
	}
	if m.backlog != nil && turn.State != record.Closed {
		*m.backlog++
	}
	m.rooms[turn.Room].put(turn)
	return nil
}

func (t memoTx) SaveTurn(turn record.Turn) error {
	m, err := t.follow(func() error { return t.Tx.SaveTurn(turn) })
	if err != nil {
		return err
	}
	if m.backlog != nil && turn.State == record.Closed { // it was not, or it could not have been saved
		*m.backlog--
	}
	m.rooms[turn.Room].put(turn)
	return nil
}

// put keeps a turn of the room's newest thread. It gives the thread up if the turn has Work, which
// is changed in place and so cannot be shared, or comes out of order: after a gap, or after its answer.
func (r *roomMemo) put(turn record.Turn) {
	turn.Scene = nil
	switch {
	case !r.follows(turn.Root):
	case turn.N > len(r.turns), !reflect.ValueOf(turn.Work).IsZero(), 0 < turn.Answer && turn.Answer <= r.room.LastSeq:
		r.entries, r.turns = nil, nil
	case turn.N == len(r.turns):
		r.turns = append(r.turns, turn)
	default:
		r.turns[turn.N] = turn
	}
}

func (t memoTx) AddCall(call store.Call) error {
	_, err := t.follow(func() (err error) {
		r := t.memo.rooms[call.Room]
		if r == nil {
			return t.Tx.AddCall(call)
		}
		if r.prompts[call.System] == nil {
			if r.prompts[call.System], err = t.AddPrompt(call.Room, call.System); err != nil {
				return err
			}
			t.memo.weight += len(call.System)
		}
		return t.AddCallOf(call, r.prompts[call.System])
	})
	return err
}

func (t memoTx) AddSpend(spend store.Spend) error {
	_, err := t.follow(func() error { return t.Tx.AddSpend(spend) })
	return err
}
