package sqlstore

import (
	"encoding/json"
	"math"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// The SQL spells states as numbers, since a partial index is used only for a constant:
// "state < 2" is Held or Open.

// TurnColumns are the columns that ReadTurn reads.
const TurnColumns = `thread, n, request, crow, purpose, round, retry, opened_at, epoch, state, answer, calls, funded, parked, work, step, item, person`

const (
	selectTurns       = `SELECT ` + TurnColumns + ` FROM turns `
	selectThreadTurns = selectTurns + `WHERE thread = $1 ORDER BY n`
)

// ReadTurn reads a row of TurnColumns.
func ReadTurn(row Row, t *record.Turn) error {
	var (
		thread Key
		opened int64
		work   []byte
	)
	err := row.Scan(&thread, &t.N, &t.Request, &t.Crow, (*string)(&t.Purpose), &t.Round, &t.Retry, &opened, &t.Epoch,
		(*int)(&t.State), &t.Answer, &t.Calls, &t.Funded, &t.Parked, &work, &t.Step, &t.Item, &t.Person)
	t.Room, t.Root = Split(thread)
	t.OpenedAt = time.UnixMicro(opened).UTC()
	if err != nil || len(work) == 0 {
		return err
	}
	return json.Unmarshal(work, &t.Work)
}

// encodeWork gives "" for a plain turn, which then costs nothing to read.
func encodeWork(work record.Work) (string, error) {
	doc, err := encode(work)
	if doc == "{}" {
		doc = ""
	}
	return doc, err
}

// Turns implements store.Turns.
func (tx Tx) Turns(room, root int64) ([]record.Turn, error) {
	thread := KeyOf(room, root)
	if err := tx.lockTurns(thread); err != nil {
		return nil, err
	}
	return All(tx, ReadTurn, selectThreadTurns, thread)
}

// Turn implements store.Turns.
func (tx Tx) Turn(key record.TurnKey) (*record.Turn, error) {
	return only(All(tx, ReadTurn, selectTurns+`WHERE thread = $1 AND n = $2`, KeyOf(key.Room, key.Root), key.N))
}

func (tx Tx) lockTurns(thread Key) error {
	return tx.Lock(`turns WHERE thread = $1 AND state < 2`, thread)
}

// Unclosed implements store.Turns.
func (tx Tx) Unclosed(room int64) ([]record.Turn, error) {
	low, high := Bounds(room, 0)
	if room == 0 {
		high = math.MaxInt64
	}
	return All(tx, ReadTurn, selectTurns+`WHERE (thread, n) IN (SELECT thread, n FROM turns WHERE state < 2 AND thread > $1 AND thread < $2)
		ORDER BY thread, n`, low, high)
}

// Parked implements store.Turns.
func (tx Tx) Parked() ([]record.Turn, error) {
	return All(tx, ReadTurn, selectTurns+`WHERE parked = TRUE AND (thread, n) IN (SELECT thread, n FROM turns WHERE state < 2) ORDER BY thread, n`)
}

// backlogMargin is more turns than all Writes that are open at one moment add together. Further
// than this from the limit, posts to different rooms need not wait for each other.
const backlogMargin = 2000

// Backlog implements store.Turns.
func (tx Tx) Backlog(limit int) (int, error) {
	const count = `SELECT count(*) FROM turns WHERE state < 2`
	if limit > backlogMargin {
		if n, err := Value[int](tx, count); err != nil || n < limit-backlogMargin || n >= limit {
			return n, err
		}
	}
	if err := tx.Lock(`locks WHERE name = 'backlog'`); err != nil {
		return 0, err
	}
	return Value[int](tx, count)
}

// BacklogOf implements store.Turns.
func (tx Tx) BacklogOf(person string) (int, error) {
	return Value[int](tx, `SELECT count(*) FROM turns WHERE person = $1 AND (thread, n) IN (SELECT thread, n FROM turns WHERE state < 2)`, person)
}

// AddTurn implements store.Turns.
func (tx Tx) AddTurn(t record.Turn) error {
	work, err := encodeWork(t.Work)
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO turns (`+TurnColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)`,
		KeyOf(t.Room, t.Root), t.N, t.Request, t.Crow, string(t.Purpose), t.Round, t.Retry, t.OpenedAt.UnixMicro(), t.Epoch,
		int(t.State), t.Answer, t.Calls, t.Funded, t.Parked, work, t.Step, t.Item, t.Person)
}

// SaveTurn implements store.Turns.
func (tx Tx) SaveTurn(t record.Turn) error {
	work, err := encodeWork(t.Work)
	if err != nil {
		return err
	}
	return tx.Demand(store.ErrStale, `UPDATE turns SET state = $4, answer = $5, calls = $6, funded = $7, parked = $8, work = $9
		WHERE thread = $1 AND n = $2 AND epoch = $3 AND state < 2`,
		KeyOf(t.Room, t.Root), t.N, t.Epoch, int(t.State), t.Answer, t.Calls, t.Funded, t.Parked, work)
}
