package sqlite

import (
	"slices"
	"strings"

	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/words"
)

// There are two ways out of the index, and both go in steps. Wiping a term rewrites the pages that
// hold it, which is slow. Marking a message as deleted is quick, but its terms stay in the file until
// the whole index has been merged, which pays only for a good part of it.
const (
	// wipeCost is about how many messages can be merged in the time that it takes to wipe one.
	wipeCost = 200
	// A room that has this many times the others' messages cannot be merged away in steps, since FTS5
	// measures a step by what it keeps. The index starts over instead.
	mostOfIt = 10

	wipeBatch  = 8        // terms
	markBatch  = 32 << 10 // as batchWeight
	mergeBatch = 12       // pages
)

func (t *tx) Reindex(key sqlstore.Key, body string) error {
	t.erased = true
	room, _ := sqlstore.Split(key)
	if last, err := t.indexed(room); err != nil || key > last {
		return err
	}
	old, err := t.body(key)
	if err != nil {
		return err
	}
	was, is := words.Index(old), words.Index(body)
	if err := t.wipeLater(key, without(was, is)); err != nil {
		return err
	}
	return t.addTerms(key, without(is, was))
}

func (t *tx) body(key sqlstore.Key) (string, error) {
	body, err := sqlstore.Value[[]byte](t, `SELECT body FROM messages WHERE id = $1`, key)
	return string(body), err
}

func without(terms, unwanted []string) []string {
	unwanted = slices.Sorted(slices.Values(unwanted))
	return slices.DeleteFunc(slices.Clone(terms), func(term string) bool {
		_, found := slices.BinarySearch(unwanted, term)
		return found
	})
}

// wipeLater leaves terms of a message to wipeSomeTerms. Until then no search finds the message.
func (t *tx) wipeLater(key sqlstore.Key, terms []string) error {
	for some := range slices.Chunk(terms, wipeBatch) {
		if err := t.Exec(`INSERT INTO stale_terms (message, terms) VALUES ($1, $2)`, key, strings.Join(some, " ")); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) wipeSomeTerms() (done bool, err error) {
	var (
		id, key int64
		terms   string
	)
	err = t.Query(func(row sqlstore.Row) error { return row.Scan(&id, &key, &terms) }, `SELECT id, message, terms FROM stale_terms ORDER BY id LIMIT 1`)
	if err != nil || id == 0 {
		return true, err
	}
	if err := t.deleteTerms(key, terms); err != nil {
		return false, err
	}
	if err := t.addTerms(key, nil); err != nil { // FTS5 counts each delete as a row, and fails below zero
		return false, err
	}
	return false, t.Exec(`DELETE FROM stale_terms WHERE id = $1`, id)
}

func (t *tx) deleteTerms(key sqlstore.Key, terms string) error {
	return t.Exec(`INSERT INTO search (search, rowid, terms) VALUES ('delete', $1, $2)`, key, terms)
}

// unindexSome takes a step in getting a deleted room out of the index, from its end.
func (t *tx) unindexSome(room int64) (done bool, err error) {
	if done, err := t.wipeSomeTerms(); !done || err != nil {
		return false, err
	}
	last, err := t.indexed(room)
	if err != nil {
		return false, err
	}
	_, left := sqlstore.Split(last)
	if left == 0 {
		return true, t.Exec(`DELETE FROM indexed WHERE room = $1`, room)
	}
	var (
		others  int64
		merging bool
	)
	err = t.Query(func(row sqlstore.Row) error { return row.Scan(&others, &merging) },
		`SELECT (SELECT sum(seq) FROM indexed) - $1, next_merge <> 0 FROM scrub`, left)
	switch {
	case err != nil:
		return false, err
	case left > others*mostOfIt:
		return true, t.emptyIndex()
	case merging || left*wipeCost > others:
		return false, t.markSome(room, left)
	}
	body, err := t.body(last)
	if err != nil {
		return false, err
	}
	if err := t.wipeLater(last, words.Index(body)); err != nil {
		return false, err
	}
	return false, t.setIndexed(room, left-1)
}

func (t *tx) emptyIndex() error {
	if err := t.Exec(`INSERT INTO search (search) VALUES ('delete-all')`); err != nil {
		return err
	}
	return t.Exec(`DELETE FROM indexed`)
}

// markSome marks the last of the messages that a room has left in the index. FTS5 would merge the
// marks by itself, but for a long time at once, so this does that first, in steps.
func (t *tx) markSome(room, left int64) error {
	if more, err := t.merge(mergeBatch); more || err != nil {
		return err
	}
	var texts []sqlstore.Text
	for weight := 0; weight < markBatch && left > 0; left-- {
		key := sqlstore.KeyOf(room, left)
		body, err := t.body(key)
		if err != nil {
			return err
		}
		texts, weight = append(texts, sqlstore.Text{Key: key, Body: body}), weight+messageWeight+len(body)
	}
	if err := t.configure(0, 0); err != nil {
		return err
	}
	for _, text := range slices.Backward(texts) { // out of order, each would make a segment of its own
		if err := t.deleteTerms(text.Key, strings.Join(words.Index(text.Body), " ")); err != nil {
			return err
		}
	}
	if err := t.configure(1, 4); err != nil {
		return err
	}
	if err := t.setIndexed(room, left); err != nil {
		return err
	}
	return t.Exec(`UPDATE scrub SET next_merge = $1`, -mergeBatch)
}

// configure writes out what FTS5 holds in memory, and then sets two of its options.
func (t *tx) configure(secureDelete, automerge int) error {
	return t.Exec(`INSERT INTO search (search, rank) VALUES ('secure-delete', $1), ('automerge', $2)`, secureDelete, automerge)
}

// mergeSome takes a step in rewriting the index without what is marked as deleted.
func (t *tx) mergeSome() (done bool, err error) {
	pages, err := sqlstore.Value[int](t, `SELECT next_merge FROM scrub`)
	if err != nil || pages == 0 {
		return true, err
	}
	more, err := t.merge(pages)
	if err != nil {
		return false, err
	}
	return !more, t.Exec(`UPDATE scrub SET next_merge = iif($1, $2, 0)`, more, mergeBatch)
}

// merge reports whether it found work. A negative number of pages starts on the whole index, and
// positive ones go on with what is due: https://sqlite.org/fts5.html#the_merge_command.
func (t *tx) merge(pages int) (more bool, err error) {
	before, err := sqlstore.Value[int64](t, `SELECT total_changes()`)
	if err != nil {
		return false, err
	}
	if err := t.Exec(`INSERT INTO search (search, rank) VALUES ('merge', $1)`, pages); err != nil {
		return false, err
	}
	return sqlstore.Value[bool](t, `SELECT total_changes() - $1 >= 2`, before)
}
