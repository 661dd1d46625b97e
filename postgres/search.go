package postgres

import (
	"context"
	"strconv"

	"crows.example/crows/internal/sqlstore"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/words"
)

// A GIN index gives all of its matches or none, and in no order. So the newest rows are read first,
// which is enough for a common word, and the index is asked only if they fall short. Adding 0 to
// the id keeps the planner from reading the whole room backwards for a word that is not there.
const searchRoom = `
WITH wanted AS (SELECT array_agg(term || ':' || ($2::bigint >> 32)) AS terms FROM unnest($1::text[]) term),
newest AS (SELECT id, terms FROM search WHERE id > $2 AND id < $3 ORDER BY id DESC LIMIT 20 * $4::bigint),
hits AS (
	SELECT id FROM newest WHERE terms @> (SELECT terms FROM wanted)
	UNION ALL (
		SELECT id FROM search WHERE terms @> (SELECT terms FROM wanted)
		AND id + 0 < (SELECT min(id) FROM newest) AND (SELECT count(*) FROM newest) = 20 * $4
		ORDER BY id + 0 DESC LIMIT $4)
	LIMIT $4)
SELECT id, (SELECT at FROM messages WHERE messages.id = hits.id) FROM hits ORDER BY id DESC`

func (s *db) Search(ctx context.Context, q store.Query) ([]store.Hit, error) {
	return sqlstore.Search(s.reader(ctx), q, searchRoom, q.Terms)
}

// terms gives what a message is found by.
func terms(key sqlstore.Key, body string) []string {
	room, _ := sqlstore.Split(key)
	suffix, terms := ":"+strconv.FormatInt(room, 10), []string{}
	for _, term := range words.Index(body) {
		terms = append(terms, term+suffix)
	}
	return terms
}

func (t *tx) Index(key sqlstore.Key, body string) error {
	return t.Exec(`INSERT INTO search (id, terms) VALUES ($1, $2)`, key, terms(key, body))
}

func (t *tx) Reindex(key sqlstore.Key, body string) error {
	return t.Exec(`UPDATE search SET terms = $2 WHERE id = $1`, key, terms(key, body))
}

func (t *tx) Unindex(room int64) error {
	low, high := sqlstore.Bounds(room, 0)
	return t.Exec(`DELETE FROM search WHERE id > $1 AND id < $2`, low, high)
}
