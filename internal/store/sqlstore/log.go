package sqlstore

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// entryDoc is the JSON of what an entry has no column for.
type entryDoc struct {
	*record.Message
	*record.ForPrompts

	Root       int64  `json:"root,omitempty"`
	FileTokens int    `json:"file_tokens,omitempty"`
	Digest     []byte `json:"digest,omitempty"`

	// These stay nil, and so hide the fields of Message that are columns or are derived.
	ID        *struct{} `json:"msg_id,omitempty"`
	Seq       *struct{} `json:"seq,omitempty"`
	Nest      *struct{} `json:"nest,omitempty"`
	Body      *struct{} `json:"body,omitempty"`
	Replaced  *struct{} `json:"replaced,omitempty"`
	Pinned    *struct{} `json:"pinned,omitempty"`
	CreatedAt *struct{} `json:"created_at,omitempty"`
}

const (
	selectEntries = `SELECT id, at, history, pinned, post_key, doc, body, parts FROM messages `
	selectPins    = selectEntries + `WHERE pinned = TRUE AND id > $1 AND id < $2 ORDER BY id`
)

func (tx Tx) entries(room *record.Room, query string, args ...any) ([]record.Entry, error) {
	return All(tx, entryReader(room), query, args...)
}

// entryReader reads the rows of selectEntries.
func entryReader(room *record.Room) func(Row, *record.Entry) error {
	var (
		key                        Key
		at                         int64
		postKey, text, body, parts []byte
		doc                        entryDoc
	)
	return func(row Row, e *record.Entry) error {
		if err := row.Scan(&key, &at, &e.History, &e.Pinned, &postKey, &text, &body, &parts); err != nil {
			return err
		}
		doc = entryDoc{Message: &e.Message, ForPrompts: &e.ForPrompts}
		err := json.Unmarshal(text, &doc)
		if err == nil && len(parts) > 0 {
			err = json.Unmarshal(parts, &e.Parts)
		}
		_, e.Seq = Split(key)
		e.ID, e.Nest, e.Body, e.CreatedAt = record.MessageID(room.ID, e.Seq), room.Name, string(body), time.UnixMicro(at).UTC()
		e.Replaced = e.Until != 0
		e.Root, e.FileTokens, e.Key, e.Digest = doc.Root, doc.FileTokens, string(postKey), string(doc.Digest)
		return err
	}
}

// putEntry runs a statement whose arguments are the columns of selectEntries, and then more.
func (tx Tx) putEntry(query string, room *record.Room, e record.Entry, more ...any) error {
	var parts string
	if e.Parts != nil {
		encoded, _ := json.Marshal(e.Parts) // numbers and text always encode
		parts, e.Parts = string(encoded), nil
	}
	doc, err := encode(entryDoc{Message: &e.Message, ForPrompts: &e.ForPrompts, Root: e.Root, FileTokens: e.FileTokens, Digest: []byte(e.Digest)})
	if err != nil {
		return err
	}
	var postKey []byte // NULL, which keeps the row out of the index of keys
	if e.Key != "" {
		postKey = []byte(e.Key)
	}
	return tx.Exec(query, append([]any{KeyOf(room.ID, e.Seq), e.CreatedAt.UnixMicro(), e.History, e.Pinned, postKey, doc, []byte(e.Body), parts}, more...)...)
}

// Append implements store.Log.
func (tx Tx) Append(room *record.Room, entry record.Entry, files []record.File) error {
	if entry.Seq != room.LastSeq+1 || entry.Seq >= maxSeq {
		return fmt.Errorf("seq %d cannot follow seq %d", entry.Seq, room.LastSeq)
	}
	err := tx.putEntry(`INSERT INTO messages (id, at, history, pinned, post_key, doc, body, parts, place)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, nullif(CAST($9 AS BIGINT), $1))`, room, entry, KeyOf(store.LogOf(room.ID, entry.Topic), entry.Seq))
	if err != nil {
		return err
	}
	key := KeyOf(room.ID, entry.Seq)
	if err := tx.addFiles(key, files); err != nil {
		return err
	}
	room.LastSeq++
	if room.Hidden == nil && entry.Seq%indexEvery == 0 {
		tx.Changed(room.ID)
	}
	return nil
}

// Entries implements store.Log. It reads each run of neighbouring seqs as one range.
func (tx Tx) Entries(room *record.Room, seqs ...int64) ([]record.Entry, error) {
	var all []record.Entry
	for seqs = slices.Compact(slices.Sorted(slices.Values(seqs))); len(seqs) > 0; {
		n := 1
		for n < len(seqs) && seqs[n] == seqs[n-1]+1 {
			n++
		}
		run, err := tx.entries(room, selectEntries+`WHERE id >= $1 AND id <= $2 ORDER BY id`,
			KeyOf(room.ID, seqs[0]), KeyOf(room.ID, seqs[n-1]))
		if err != nil {
			return nil, err
		}
		all, seqs = append(all, run...), seqs[n:]
	}
	return all, nil
}

// Scan implements store.Log.
func (tx Tx) Scan(room *record.Room, span store.Span) ([]record.Entry, error) {
	where, key, order := `WHERE `, `id`, `ASC`
	if span.History || span.Topic != "" {
		key = place
	}
	if span.History {
		where = `WHERE history = TRUE AND `
	}
	if span.Newest {
		order = `DESC`
	}
	log := store.LogOf(room.ID, span.Topic)
	_, high := Bounds(log, span.Before)
	// Without the cast, SQLite prepares the statement anew for each limit.
	var entries []record.Entry
	read, size := appendTo(&entries, entryReader(room)), 0
	err := tx.Query(func(row Row) error {
		if span.MaxBytes > 0 && size > span.MaxBytes && len(entries) > 1 {
			return ErrEnough
		}
		err := read(row)
		size += entries[len(entries)-1].Size()
		return err
	}, selectEntries+where+key+` > $1 AND `+key+` < $2 ORDER BY `+key+` `+order+` LIMIT CAST($3 AS BIGINT)`, KeyOf(log, span.After), high, max(span.Limit, 0))
	if span.Newest {
		slices.Reverse(entries)
	}
	return entries, err
}

// Pins implements store.Log.
func (tx Tx) Pins(room *record.Room) ([]record.Entry, error) {
	low, high := Bounds(room.ID, 0)
	return tx.entries(room, selectPins, low, high)
}

// ByKey implements store.Log.
func (tx Tx) ByKey(room *record.Room, key string) (record.Entry, error) {
	entry, err := only(tx.entries(room, selectEntries+`WHERE post_key = $1 AND id >> 32 = $2`, []byte(key), room.ID))
	if err != nil {
		return record.Entry{}, err
	}
	return *entry, nil
}

// SetPinned implements store.Log.
func (tx Tx) SetPinned(room *record.Room, seq int64, pinned bool) error {
	return tx.Exec(`UPDATE messages SET pinned = $2 WHERE id = $1`, KeyOf(room.ID, seq), pinned)
}

// SaveEntry implements store.Log.
func (tx Tx) SaveEntry(room *record.Room, entry record.Entry) error {
	return tx.putEntry(`UPDATE messages SET at = $2, history = $3, pinned = $4, post_key = $5, doc = $6, body = $7, parts = $8 WHERE id = $1`, room, entry)
}

// Erase implements store.Log.
func (tx Tx) Erase(room *record.Room, blank record.Entry) error {
	old, err := only(tx.Entries(room, blank.Seq))
	if err != nil {
		return err
	}
	key, thread := KeyOf(room.ID, old.Seq), KeyOf(room.ID, old.Root)
	tx.Erased()
	if err := tx.unindex(room, old.Seq); err != nil {
		return err
	}
	if err := tx.SaveEntry(room, blank); err != nil {
		return err
	}
	for _, table := range []string{"files", "part_texts"} {
		if err := tx.Exec(`DELETE FROM `+table+` WHERE message = $1`, key); err != nil {
			return err
		}
	}
	if blank.Body != old.Body {
		if err := tx.forgetRemembered(key, key); err != nil {
			return err
		}
	}
	if old.Steps != nil { // their ids go too, and stay unique
		if err := tx.Exec(`UPDATE turns SET step = '#' || n WHERE thread = $1 AND request = $2 AND step <> ''`, thread, old.Seq); err != nil {
			return err
		}
	}
	if err := tx.Exec(`UPDATE turns SET work = '' WHERE thread = $1 AND answer = $2`, thread, old.Seq); err != nil {
		return err
	}
	return tx.Exec(`UPDATE calls SET output = '{}'
		WHERE thread = $1 AND n IN (SELECT n FROM turns WHERE thread = $1 AND answer = $2)`, thread, old.Seq)
}
