package postgres

import (
	"context"
	"strconv"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/words"
)

// A GIN index gives all of its matches, in no order, which is slow for a common word. So the newest
// rows are read first, and the index is asked only if they fall short. With the edge between the
// two at a square root, neither reads much more than that many rows. "IS TRUE" and "+ 0" each keep
// the planner from the other half's index.
const searchRoom = `
WITH wanted AS (SELECT array_agg(term || ':' || ($2::bigint >> 32)) AS terms FROM unnest($1::text[]) term),
edge AS (SELECT greatest($2, max(id) - sqrt($4::bigint::float * (max(id) - $2))::bigint) AS id FROM search WHERE id > $2 AND id < $3),
newer AS (
	SELECT id FROM search WHERE id > (SELECT id FROM edge) AND id < $3 AND (terms @> (SELECT terms FROM wanted)) IS TRUE
	ORDER BY id DESC LIMIT $4),
older AS (
	SELECT id FROM search WHERE (SELECT count(*) FROM newer) < $4 AND terms @> (SELECT terms FROM wanted) AND id + 0 <= (SELECT id FROM edge)
	ORDER BY id + 0 DESC LIMIT $4)
SELECT id, (SELECT at FROM messages WHERE messages.id = hits.id) FROM (TABLE newer UNION ALL TABLE older) hits ORDER BY id DESC LIMIT $4`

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

// unindexSome takes some of a room's messages out of the index, and reports whether it had any.
func (t *tx) unindexSome(room int64) (found bool, err error) {
	low, high := sqlstore.Bounds(room, 0)
	return sqlstore.Value[bool](t, `WITH gone AS (
		DELETE FROM search WHERE id IN (SELECT id FROM search WHERE id > $1 AND id < $2 ORDER BY id LIMIT 4096) RETURNING id)
		SELECT count(*) > 0 FROM gone`, low, high)
}
