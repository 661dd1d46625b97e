package sqlstore

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"crows.example/crows/internal/store"
)

// DocumentPaths implements store.Documents. The paths come as one value, from the index alone, since
// a row for each takes several times as long.
func (tx Tx) DocumentPaths(room, upTo int64) (paths []string, newest int64, err error) {
	var joined []byte
	err = tx.Query(func(row Row) error { return row.Scan(&newest, &joined) },
		`SELECT coalesce(max(id), 0), string_agg(path, $3) FROM documents WHERE id >> 32 = $1 AND id + 0 <= $2`, room, KeyOf(room, cmp.Or(upTo, maxSeq)), []byte("\n"))
	if err != nil || newest == 0 {
		return nil, 0, err
	}
	paths = strings.Split(string(joined), "\n")
	slices.Sort(paths)
	return paths, newest & maxSeq, nil
}

// Places implements store.Documents.
func (tx Tx) Places(room, version int64) ([]string, error) {
	return All(tx, func(row Row, place *string) error {
		var at []byte
		err := row.Scan(&at)
		*place = string(at)
		return err
	}, `SELECT at FROM passages WHERE id > $1 AND id <= $2 + (SELECT last FROM documents WHERE id = $1) ORDER BY id`, KeyOf(room, version), KeyOf(room, 0))
}

// MayHold implements store.Library.
func (l *Library) MayHold(ctx context.Context, room int64, phrase string) (numbers []int64, err error) {
	err = l.withIndex(ctx, room, store.Passages, func(s *roomIndex) (err error) {
		numbers, err = s.MayHold(phrase)
		return err
	})
	return numbers, err
}
