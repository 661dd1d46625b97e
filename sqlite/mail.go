package sqlite

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/wait"
)

// Any process may write, but only the one that runs the turns has a host. The others leave their news,
// turns and jobs in the table mail, and mailInterval is how often that process looks there.
const mailInterval = 250 * time.Millisecond

// letter is a row of the table mail.
type letter struct {
	News  []store.News     `json:"news,omitempty"`
	Turns []record.TurnKey `json:"turns,omitempty"`
	Jobs  []store.JobKey   `json:"jobs,omitempty"`
}

// mail stores the news, turns and jobs of t's commit for the process that runs the turns.
func (t *tx) mail() error {
	if len(t.news) == 0 && len(t.turns) == 0 && len(t.jobs) == 0 {
		return nil
	}
	l := letter{News: t.news}
	for _, turn := range t.turns {
		l.Turns = append(l.Turns, turn.TurnKey)
	}
	for _, job := range t.jobs {
		l.Jobs = append(l.Jobs, job.JobKey)
	}
	doc, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return t.Exec(`INSERT INTO mail (doc) VALUES ($1)`, string(doc))
}

// fetchMail drops errors, since the mail stays until it has been delivered.
func (s *db) fetchMail(ctx context.Context) {
	for wait.For(ctx, mailInterval) == nil {
		if waiting, _ := sqlstore.Value[bool](s.readers, `SELECT TRUE FROM mail LIMIT 1`); waiting {
			_ = s.writer.write(ctx, (*tx).deliverMail)
		}
	}
}

// deliverMail announces the mail's news, and dispatches those of its turns and jobs that are still to do.
func (t *tx) deliverMail() error {
	letters, err := sqlstore.All(t, sqlstore.ReadDoc[letter], `SELECT doc FROM mail ORDER BY id`)
	if err != nil {
		return err
	}
	var keys []record.TurnKey
	for _, l := range letters {
		t.news, keys = append(t.news, l.News...), append(keys, l.Turns...)
		for _, key := range l.Jobs {
			if job, err := (sqlstore.Tx{Conn: t}).Job(key); err == nil {
				t.jobs = append(t.jobs, *job)
			} else if !errors.Is(err, store.ErrNotFound) {
				return err
			}
		}
	}
	return t.replaceMail(func(turn record.Turn) bool { return slices.Contains(keys, turn.TurnKey) })
}

// takeOver gives up what a crash left half written, and dispatches every open turn and job. That
// covers all that the mail holds, so it drops the mail.
func (t *tx) takeOver() (err error) {
	if err := sqlstore.EndLeases(t); err != nil {
		return err
	}
	if t.jobs, err = sqlstore.All(t, sqlstore.ReadJob, `SELECT version, doc FROM jobs`); err != nil {
		return err
	}
	return t.replaceMail(func(record.Turn) bool { return true })
}

// replaceMail drops the mail, and dispatches the open turns that are wanted.
func (t *tx) replaceMail(wanted func(record.Turn) bool) error {
	turns, err := sqlstore.Tx{Conn: t}.Unclosed(0)
	if err != nil {
		return err
	}
	t.turns = slices.DeleteFunc(turns, func(turn record.Turn) bool { return turn.State != record.Open || !wanted(turn) })
	return t.Exec(`DELETE FROM mail WHERE id > 0`) // without a condition, it would write even to an empty table
}
