package sqlstore

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/search"
)

// A document has the numbers from its version on: its n-th passage and its n-th chunk of bytes are
// both at version + n.
const chunkSize = 128 << 10

func numbersOf(doc record.Document) search.Range {
	return search.Range{Low: doc.Version, High: doc.Version + 1 + int64(max(doc.Passages, doc.Size/chunkSize))}
}

// Documents implements store.Documents.
func (tx Tx) Documents(room int64) ([]record.Document, error) {
	return All(tx, ReadDoc[record.Document], `SELECT doc FROM documents WHERE id >> 32 = $1 ORDER BY path`, room)
}

// CountDocuments implements store.Documents.
func (tx Tx) CountDocuments(room int64) (int, error) {
	return Value[int](tx, `SELECT count(*) FROM documents WHERE id >> 32 = $1`, room)
}

// Document implements store.Documents.
func (tx Tx) Document(room int64, path string) (record.Document, error) {
	doc, err := only(All(tx, ReadDoc[record.Document], `SELECT doc FROM documents WHERE id >> 32 = $1 AND path = $2`, room, []byte(path)))
	if err != nil {
		return record.Document{}, err
	}
	return *doc, nil
}

// SaveDocument implements store.Documents.
func (tx Tx) SaveDocument(room int64, doc record.Document) error {
	return tx.put(doc, `UPDATE documents SET doc = $2 WHERE id = $1`, KeyOf(room, doc.Version))
}

// DocumentData implements store.Documents.
func (tx Tx) DocumentData(room int64, doc record.Document) ([]byte, error) {
	data, numbers := make([]byte, 0, doc.Size), numbersOf(doc)
	err := tx.Query(func(row Row) error {
		var chunk []byte
		err := row.Scan(&chunk)
		data = append(data, chunk...)
		return err
	}, `SELECT data FROM chunks WHERE id >= $1 AND id < $2 ORDER BY id`, KeyOf(room, numbers.Low), KeyOf(room, numbers.High))
	if err == nil && len(data) != doc.Size {
		return nil, store.ErrNotFound
	}
	return data, err
}

// selectPassages leaves out the passages of a document that is not in place yet, or no longer.
const selectPassages = `SELECT p.id, p.document, d.path, p.at, p.text FROM passages p CROSS JOIN documents d WHERE d.id = p.document AND `

func readPassage(row Row, p *record.Passage) error {
	var (
		key, document  Key
		path, at, text []byte
	)
	err := row.Scan(&key, &document, &path, &at, &text)
	_, p.Version = Split(document)
	p.N, p.Path, p.At, p.Text = int(key-document), string(path), string(at), string(text)
	return err
}

func (tx Tx) passagesIn(room int64, r search.Range, limit int) ([]record.Passage, error) {
	return All(tx, readPassage, selectPassages+`p.id >= $1 AND p.id < $2 ORDER BY p.id LIMIT CAST($3 AS BIGINT)`, KeyOf(room, r.Low), KeyOf(room, r.High), limit)
}

// DocumentPassages implements store.Documents.
func (tx Tx) DocumentPassages(room int64, doc record.Document, n, limit int) ([]record.Passage, error) {
	return tx.passagesIn(room, search.Range{Low: doc.Version + int64(min(max(n, 1), doc.Passages+1)), High: numbersOf(doc).High}, max(limit, 0))
}

// PassagesAt implements store.Documents. It goes through a long document in several statements, so
// that it takes turns with other readers.
func (tx Tx) PassagesAt(room int64, doc record.Document, fits func(at string) bool, limit int) ([]record.Passage, error) {
	const atOnce = 2048
	var found []int64
	all := numbersOf(doc)
	for low := all.Low; low < all.High && len(found) < limit; low += atOnce {
		err := tx.Query(func(row Row) error {
			var (
				key Key
				at  []byte
			)
			err := row.Scan(&key, &at)
			if err == nil && len(found) < limit && fits(string(at)) {
				found = append(found, key&maxSeq)
			}
			return err
		}, `SELECT id, at FROM passages WHERE id >= $1 AND id < $2 ORDER BY id`, KeyOf(room, low), KeyOf(room, min(low+atOnce, all.High)))
		if err != nil {
			return nil, err
		}
	}
	return tx.Passages(room, found...)
}

// Passages implements store.Documents.
func (tx Tx) Passages(room int64, numbers ...int64) ([]record.Passage, error) {
	found, err := among(tx, readPassage, selectPassages+`p.id`, room, numbers)
	order := make(map[int64]int, len(numbers))
	for i, n := range slices.Backward(numbers) {
		order[n] = i
	}
	slices.SortFunc(found, func(a, b record.Passage) int { return cmp.Compare(order[a.Name().Number()], order[b.Name().Number()]) })
	return found, err
}

// keysAtOnce is fixed, so that a few prepared statements serve lists of any length.
const keysAtOnce = 16

var inKeys = func() string {
	marks := make([]string, keysAtOnce)
	for i := range marks {
		marks[i] = "$" + strconv.Itoa(i+1)
	}
	return " IN (" + strings.Join(marks, ", ") + ")"
}()

// among reads the rows with some of a room's numbers, by a query that ends in their key's column.
func among[T any](tx Tx, read func(Row, *T) error, query string, room int64, numbers []int64) ([]T, error) {
	var all []T
	for some := range slices.Chunk(numbers, keysAtOnce) {
		keys := make([]any, keysAtOnce)
		for i := range keys {
			keys[i] = KeyOf(room, some[min(i, len(some)-1)])
		}
		if err := tx.Later(appendTo(&all, read), query+inKeys, keys...); err != nil {
			return nil, err
		}
	}
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	return all, nil
}

func (tx Tx) deleteDocument(room int64, path string) error {
	doc, err := tx.Document(room, path)
	if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM documents WHERE id = $1`, KeyOf(room, doc.Version)); err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM part_texts WHERE document = $1`, KeyOf(room, doc.Version)); err != nil {
		return err
	}
	tx.Announce(store.News{Subject: store.Removed, Room: room, Seq: doc.Version})
	if err := tx.addGarbage(room, garbage{Range: numbersOf(doc), private: true}); err != nil {
		return err
	}
	return tx.markStale(room, store.Passages, numbersOf(doc))
}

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
