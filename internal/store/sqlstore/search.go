package sqlstore

import (
	"cmp"
	"iter"
	"slices"

	"crows.example/crows/internal/store"
)

// Search asks a database's index room by room, and merges what it finds by time. The statement
// gives the key and the time of the newest $4 messages between the keys $2 and $3 that match $1.
func Search(db Querier, q store.Query, statement string, match any) ([]store.Hit, error) {
	type found struct{ key, at int64 }
	if len(q.Terms) == 0 || q.Limit <= 0 {
		return nil, nil
	}
	var newest []found
	for _, room := range q.Rooms {
		low, high := Bounds(room, q.Before)
		more, err := All(db, func(row Row, f *found) error { return row.Scan(&f.key, &f.at) }, statement, match, low, high, q.Limit)
		if err != nil {
			return nil, err
		}
		// Within a room seq decides, even where a clock was set back.
		for i := 1; i < len(more); i++ {
			more[i].at = min(more[i].at, more[i-1].at)
		}
		newest = append(newest, more...)
		slices.SortFunc(newest, func(a, b found) int { return cmp.Or(cmp.Compare(b.at, a.at), cmp.Compare(b.key, a.key)) })
		newest = newest[:min(len(newest), q.Limit)]
	}
	var hits []store.Hit
	for _, f := range newest {
		room, seq := Split(f.key)
		hits = append(hits, store.Hit{Room: room, Seq: seq})
	}
	return hits, nil
}

// Text is a message's body, as an index takes it.
type Text struct {
	Key  Key
	Body string
}

// Texts yields the bodies between two keys, in order. It reads a few at a time, and the Querier is
// free for other statements in between.
func Texts(db Querier, low, high Key) iter.Seq2[Text, error] {
	read := func(row Row, text *Text) error {
		var body []byte
		err := row.Scan(&text.Key, &body)
		text.Body = string(body)
		return err
	}
	return func(yield func(Text, error) bool) {
		for {
			texts, err := All(db, read, `SELECT id, body FROM messages WHERE id > $1 AND id < $2 ORDER BY id LIMIT 32`, low, high)
			if err != nil {
				yield(Text{}, err)
			}
			if len(texts) == 0 {
				return
			}
			for _, text := range texts {
				if low = text.Key; !yield(text, nil) {
					return
				}
			}
		}
	}
}
