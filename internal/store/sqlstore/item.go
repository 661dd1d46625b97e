package sqlstore

import (
	"cmp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
)

// itemTurns is the turns that one item needs: its own, and those of the steps that have no items. $1 is the
// thread, $2 the item and $3 its step. The inner query is one that the index turns_items answers.
const itemTurns = `(thread, n) IN (SELECT thread, n FROM turns WHERE thread = $1 AND step <> '' AND item IN (0, $2)) AND (item = 0 OR step = $3)`

var selectWithoutParts = strings.Replace(selectEntries, "parts", "NULL", 1)

// ThreadFor implements store.Turns.
func (tx Tx) ThreadFor(turn record.Turn) (record.Thread, error) {
	if t, err := tx.itemThread(turn); err != nil || t.Rest != nil {
		return t, err
	}
	return tx.Thread(turn.Room, turn.Root)
}

// itemThread reads a thread for one item, or gives an empty one where the turn needs all of it.
func (tx Tx) itemThread(turn record.Turn) (none record.Thread, err error) {
	if !turn.Work.Item.Alone {
		return none, nil
	}
	t, key := record.Thread{Room: &record.Room{}, Rest: &record.Rest{}}, KeyOf(turn.Room, turn.Root)
	listed := cmp.Or(turn.Work.Item.Draft, turn.Root)
	if err := tx.askRoom(t.Room, turn.Room); err != nil {
		return none, err
	}
	if err := tx.Lock(`turns WHERE thread = $1 AND n = $2`, key, turn.N); err != nil {
		return none, err
	}
	if err := tx.Later(appendTo(&t.Turns, ReadTurn), selectTurns+`WHERE `+itemTurns, key, turn.Item, turn.Step); err != nil {
		return none, err
	}
	err = tx.Later(appendTo(&t.Entries, entryReader(t.Room)), selectWithoutParts+`WHERE id IN ($1, $5, $6) UNION ALL `+
		selectWithoutParts+`JOIN turns ON id = $4 + answer WHERE state = 2 AND `+itemTurns,
		key, turn.Item, turn.Step, KeyOf(turn.Room, 0), KeyOf(turn.Room, turn.Request), KeyOf(turn.Room, listed))
	if err != nil {
		return none, err
	}
	var all int
	var othersOwed bool // looked for from the end, since turns close from the start
	err = tx.Query(func(row Row) error { return row.Scan(&all, &othersOwed) }, `SELECT (SELECT coalesce(max(n), 0) + 1 FROM turns WHERE thread = $1),
		(SELECT n FROM turns WHERE thread = $1 AND step = $3 AND item <> $2 AND state < 2 ORDER BY n DESC LIMIT 1) IS NOT NULL`, key, turn.Item, turn.Step)
	if err != nil || !othersOwed || !slices.ContainsFunc(t.Turns, func(own record.Turn) bool { return own.N == turn.N }) {
		return none, err
	}
	slices.SortFunc(t.Turns, func(a, b record.Turn) int { return a.N - b.N })
	t.Rest.Turns = all - len(t.Turns)
	return consistent(t, turn.Root, turn.Request, listed)
}

// RestCalls implements store.Turns.
func (tx Tx) RestCalls(turn record.Turn) (int, error) {
	return Value[int](tx, `SELECT CAST(coalesce(sum(calls + CASE WHEN funded THEN 1 ELSE 0 END), 0) AS BIGINT) FROM turns
		WHERE thread = $1 AND (step = '' OR item <> 0 AND (item <> $2 OR step <> $3))`, KeyOf(turn.Room, turn.Root), turn.Item, turn.Step)
}
