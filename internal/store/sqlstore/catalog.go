package sqlstore

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"sync/atomic"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Cache keeps a store's crows decoded. Each change to them draws a random version, so a copy is
// right whenever its version is the database's, whatever was rolled back or done elsewhere.
type Cache struct {
	latest atomic.Pointer[roster]
}

type roster struct {
	version int64
	crows   map[string]record.Crow
}

func nameKey(name string) []byte { return []byte(words.Key(name)) }

// LockCatalog implements store.Catalog.
func (tx Tx) LockCatalog() error { return tx.Lock("catalog") }

const selectVersion = `SELECT version FROM catalog`

// Crows implements store.Catalog.
func (tx Tx) Crows() (map[string]record.Crow, error) {
	version, err := Value[int64](tx, selectVersion)
	if err != nil {
		return nil, err
	}
	return tx.crowsAt(version)
}

// crowsAt gives the crows as of a version that was just read, or a later one.
func (tx Tx) crowsAt(version int64) (map[string]record.Crow, error) {
	if cached := tx.Cache.latest.Load(); cached != nil && cached.version == version {
		return cached.crows, nil
	}
	// The version is read again, in the same statement as the crows that it stands for.
	fresh := &roster{version: version, crows: map[string]record.Crow{}}
	err := tx.Query(func(row Row) error {
		var doc []byte
		if err := row.Scan(&fresh.version, &doc); err != nil {
			return err
		}
		return addCrow(fresh.crows, doc)
	}, `SELECT version, doc FROM catalog, crows`)
	if err != nil {
		return nil, err
	}
	if len(fresh.crows) > 0 {
		tx.Cache.latest.Store(fresh)
	}
	return fresh.crows, nil
}

func addCrow(crows map[string]record.Crow, doc []byte) error {
	var crow record.Crow
	err := json.Unmarshal(doc, &crow)
	crows[words.Key(crow.Name)] = crow
	return err
}

// PutCrow implements store.Catalog.
func (tx Tx) PutCrow(crow record.Crow) error {
	doc, err := encode(crow)
	if err != nil {
		return err
	}
	return tx.changeCrows(func(crows map[string]record.Crow) error { return addCrow(crows, []byte(doc)) },
		`INSERT INTO crows (name, doc) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET doc = excluded.doc`,
		nameKey(crow.Name), doc)
}

// DeleteCrow implements store.Catalog.
func (tx Tx) DeleteCrow(name string) error {
	return tx.changeCrows(func(crows map[string]record.Crow) error {
		delete(crows, words.Key(name))
		return nil
	}, `DELETE FROM crows WHERE name = $1`, nameKey(name))
}

// changeCrows runs a statement and makes the same change to a copy of the cache, so that an import
// of many crows does not decode them all after each.
func (tx Tx) changeCrows(change func(map[string]record.Crow) error, query string, args ...any) error {
	if err := tx.LockCatalog(); err != nil {
		return err
	}
	crows, err := tx.Crows()
	if err != nil {
		return err
	}
	next := &roster{version: rand.Int64(), crows: maps.Clone(crows)}
	if err := change(next.crows); err != nil {
		return err
	}
	if err := tx.Exec(query, args...); err != nil {
		return err
	}
	tx.Cache.latest.Store(next)
	return tx.Exec(`UPDATE catalog SET version = $1`, next.version)
}

// A room's last seq is looked up, not kept, which saves every commit a page.
const selectRooms = `SELECT id, doc, coalesce((
	SELECT max(m.id) FROM messages m WHERE m.id > rooms.id << 32 AND m.id < (rooms.id + 1) << 32), 0) FROM rooms `

// roomDoc is a room's JSON.
type roomDoc struct {
	record.Nest

	Hidden      *record.Hidden `json:"hidden,omitempty"`
	Renames     record.Renames `json:"renames,omitempty"`
	FormerNames []string       `json:"former_names,omitempty"`
}

func readRoom(row Row, room *record.Room) error {
	var (
		text []byte
		doc  roomDoc
		last Key
	)
	if err := row.Scan(&room.ID, &text, &last); err != nil {
		return err
	}
	err := json.Unmarshal(text, &doc)
	doc.ID = room.ID
	room.Nest, room.Hidden, room.Renames, room.FormerNames = doc.Nest, doc.Hidden, doc.Renames, doc.FormerNames
	_, room.LastSeq = Split(last)
	return err
}

// Rooms implements store.Catalog.
func (tx Tx) Rooms() ([]record.Room, error) { return All(tx, readRoom, selectRooms+`ORDER BY id`) }

// Room implements store.Catalog.
func (tx Tx) Room(name string) (*record.Room, error) {
	key := nameKey(name)
	if err := tx.Lock(`rooms WHERE name = $1`, key); err != nil {
		return nil, err
	}
	return only(All(tx, readRoom, selectRooms+`WHERE name = $1`, key))
}

// RoomByID implements store.Catalog.
func (tx Tx) RoomByID(id int64) (*record.Room, error) {
	if err := tx.Lock(`rooms WHERE id = $1`, id); err != nil {
		return nil, err
	}
	return only(All(tx, readRoom, selectRooms+`WHERE id = $1`, id))
}

// PutRoom implements store.Catalog.
func (tx Tx) PutRoom(room *record.Room) (err error) {
	doc := roomDoc{room.Nest, room.Hidden, room.Renames, room.FormerNames}
	name, hidden := nameKey(room.Name), room.Hidden != nil
	if room.ID != 0 {
		return tx.put(doc, `UPDATE rooms SET name = $2, hidden = $3, doc = $4 WHERE id = $1`, room.ID, name, hidden)
	}
	if err := tx.put(doc, `INSERT INTO rooms (name, hidden, doc) VALUES ($1, $2, $3)`, name, hidden); err != nil {
		return err
	}
	room.ID, err = Value[int64](tx, `SELECT id FROM rooms WHERE name = $1`, name)
	return err
}

// People implements store.Catalog.
func (tx Tx) People() ([]store.Person, error) {
	return All(tx, ReadDoc[store.Person], `SELECT doc FROM people ORDER BY name`)
}

// PutPerson implements store.Catalog.
func (tx Tx) PutPerson(person store.Person) error {
	return tx.put(person, `INSERT INTO people (name, doc) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET doc = excluded.doc`, nameKey(person.Name))
}

// DeletePerson implements store.Catalog.
func (tx Tx) DeletePerson(name string) error {
	for _, table := range []string{"sessions", "marks"} {
		if err := tx.Exec(`DELETE FROM `+table+` WHERE person = $1`, nameKey(name)); err != nil {
			return err
		}
	}
	return tx.Exec(`DELETE FROM people WHERE name = $1`, nameKey(name))
}

// Workflows implements store.Workflows.
func (tx Tx) Workflows() ([]record.Workflow, error) {
	return All(tx, ReadDoc[record.Workflow], `SELECT doc FROM workflows ORDER BY name`)
}

// PutWorkflow implements store.Workflows.
func (tx Tx) PutWorkflow(w record.Workflow) error {
	return tx.put(w, `INSERT INTO workflows (name, doc) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET doc = excluded.doc`, nameKey(w.Name))
}

// DeleteWorkflow implements store.Workflows.
func (tx Tx) DeleteWorkflow(name string) error {
	return tx.Exec(`DELETE FROM workflows WHERE name = $1`, nameKey(name))
}

// AddSession implements store.Readers.
func (tx Tx) AddSession(session store.Session, keep int) error {

	person := nameKey(session.Person)
	err := tx.put(session, `INSERT INTO sessions (hash, person, expires_at, doc) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		session.Hash, person, session.ExpiresAt.UnixMicro())
	if err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM sessions WHERE person = $1 AND hash NOT IN (
		SELECT hash FROM sessions WHERE person = $1 ORDER BY expires_at DESC LIMIT $2)`, person, keep)
}

// Session implements store.Readers.
func (tx Tx) Session(hash string) (*store.Session, error) {
	return only(All(tx, ReadDoc[store.Session], `SELECT doc FROM sessions WHERE hash = $1`, hash))
}

// DeleteSession implements store.Readers.
func (tx Tx) DeleteSession(hash string) error {
	return tx.Exec(`DELETE FROM sessions WHERE hash = $1`, hash)
}

// Marks implements store.Readers.
func (tx Tx) Marks(person string) (map[int64]int64, error) {
	marks := map[int64]int64{}
	err := tx.Query(func(row Row) error {
		var room, seq int64
		err := row.Scan(&room, &seq)
		marks[room] = seq
		return err
	}, `SELECT room, seq FROM marks WHERE person = $1`, nameKey(person))
	return marks, err
}

// AdvanceMark implements store.Readers.
func (tx Tx) AdvanceMark(person string, log, seq int64) error {
	return tx.Exec(`INSERT INTO marks (person, room, seq) VALUES ($1, $2, $3)
		ON CONFLICT (person, room) DO UPDATE SET seq = excluded.seq WHERE marks.seq < excluded.seq`, nameKey(person), log, seq)
}

// Newer implements store.Readers.
func (tx Tx) Newer(log, after int64, most int) (count int, last int64, err error) {
	_, high := Bounds(log, 0)
	err = tx.Query(func(row Row) error { return row.Scan(&count, &last) }, `SELECT count(*), coalesce(max(id), 0) FROM (
		SELECT id FROM messages WHERE `+place+` > $1 AND `+place+` < $2 ORDER BY `+place+` DESC LIMIT CAST($3 AS BIGINT)) newer`, KeyOf(log, after), high, most)
	_, last = Split(last)
	return count, last, err
}
