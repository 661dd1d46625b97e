package sqlite

import (
	"database/sql"
	"errors"
	"strings"
	"testing"

	"zombiezen.com/go/sqlite"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
)

// TestNoStatementScansWhatGrows asks SQLite for the plan of each statement that a flock uses.
func TestNoStatementScansWhatGrows(t *testing.T) {
	f, s := newStore(t)
	room := f.Room("n")
	f.Say(room, "x")
	f.Put(room, "a", "x")
	f.Write(func(tx store.Tx) error {
		_, _ = tx.Documents(room.ID)
		_, _ = tx.Passages(room.ID, 1)
		_, _ = tx.DocumentPassages(room.ID, record.Document{}, 1, 1)
		_, _ = tx.Scan(room, store.Span{History: true})
		_, _ = tx.Scan(room, store.Span{History: true, Newest: true})
		_, _ = tx.Scan(room, store.Span{Newest: true})
		_, _ = tx.Scan(room, store.Span{Topic: "t1", Newest: true})
		_, _ = tx.Topics(room.ID)
		_, _ = tx.Pins(room)
		_, _ = tx.ByKey(room, "k")
		_, _ = tx.Readings(room, 1)
		_, _ = tx.Thread(room.ID, 1)
		_, _ = tx.ThreadFor(record.Turn{TurnKey: record.TurnKey{Room: room.ID, Root: 1}, Work: record.Work{Item: record.Item{Alone: true}}})
		_, _ = tx.Unclosed(0)
		_, _ = tx.Backlog(1)
		_, _ = tx.Calls(room.ID, 1)
		_, _ = tx.Spends("")
		return errors.Join(tx.Erase(room, storetest.Entry(room, 1, "")), tx.DeleteRoom(room.ID))
	})
	planner, err := sql.Open("sqlite", address(s.path, nil))
	f.Must(err)
	defer planner.Close()
	f.Must(s.writer.between(t.Context(), func(c *conn) error {
		for query := range c.prepared {
			checkPlan(f, planner, query)
		}
		return nil
	}))
}

func checkPlan(f *storetest.Fixture, planner *sql.DB, query string) {
	rows, err := planner.QueryContext(f.Context(), "EXPLAIN QUERY PLAN "+query, make([]any, strings.Count(query, "$"))...)
	f.Must(err)
	defer rows.Close()
	var plan string
	for rows.Next() {
		var step string
		f.Must(rows.Scan(new(int), new(int), new(int), &step))
		plan += step + "\n"
	}
	for condition, index := range map[string]string{
		"history = TRUE": "messages_history", "pinned = TRUE": "messages_pinned", "WHERE post_key": "messages_post_key", "WHERE state < 2": "turns_unclosed",
		"item IN": "turns_items",
	} {
		if strings.Contains(query, condition) && !strings.Contains(plan, index) {
			f.Errorf("%s\ndoes not use %s:\n%s", query, index, plan)
		}
	}
	for _, bad := range []string{"SCAN m\n", "SCAN m ", "SCAN messages", "SCAN files", "SCAN calls", "SCAN prompts", "SCAN spends", "SCAN turns\n", "SCAN topics"} {
		if strings.Contains(plan, bad) {
			f.Errorf("%s\nhas the plan\n%s", query, plan)
		}
	}
}

// TestATurnsStatementsArePlannedOnce guards against SQLite planning a statement anew for its arguments,
// which takes many times as long as running it. It asks the authorizer whenever it plans one.
func TestATurnsStatementsArePlannedOnce(t *testing.T) {
	f, s := newStore(t)
	room := f.Room("n")
	var planned []string
	f.Must(s.writer.between(t.Context(), func(c *conn) error {
		return c.raw.SetAuthorizer(sqlite.AuthorizeFunc(func(action sqlite.Action) sqlite.AuthResult {
			if action.Table() != "" {
				planned = append(planned, action.Table())
			}
			return sqlite.AuthResultOK
		}))
	}))
	for n := range 4 {
		planned = nil
		turn := storetest.Turn(room, n, record.Open)
		turn.Step, turn.Item, turn.Work.Item.Alone = "step", n+1, true
		f.Write(func(tx store.Tx) error {
			return errors.Join(
				tx.Append(room, storetest.Entry(room, room.LastSeq+1, "x"), nil), tx.AddTurn(turn), tx.SaveTurn(turn),
				tx.AddCall(store.Call{TurnKey: turn.TurnKey}), tx.AddSpend(store.Spend{Calls: 1}),
				failure(tx.Room("n")), failure(tx.Snapshot(turn)), failure(tx.Thread(room.ID, 1)), failure(tx.RestCalls(turn)),
				failure(tx.Scan(room, store.Span{History: true, Newest: true, Limit: 50})))
		})
	}
	f.Equal(planned, []string(nil))
}

func failure[T any](_ T, err error) error { return err }
