package sqlstore

import (
	"encoding/json"

	"crows.example/crows/internal/rules/record"
)

// A file's column "text" is what a model gets: its Text, or an image's Picture.

// fileDoc points at what the column "doc" has of a file.
type fileDoc struct {
	*record.Attachment

	Origin *record.Origin `json:"origin,omitempty"`
}

func (tx Tx) addFiles(message Key, files []record.File) error {
	for n, file := range files {
		doc, err := encode(fileDoc{&file.Attachment, &file.Origin})
		if err != nil {
			return err
		}
		reading := append([]byte(file.Text), file.Picture...)
		err = tx.Exec(`INSERT INTO files (message, n, doc, text, data) VALUES ($1, $2, $3, $4, $5)`, message, n, doc, reading, file.Data)
		if err != nil {
			return err
		}
	}
	return nil
}

func readFile(row Row, file *record.File) error {
	var doc, reading []byte
	if err := row.Scan(&doc, &reading, &file.Data); err != nil {
		return err
	}
	err := json.Unmarshal(doc, &fileDoc{&file.Attachment, &file.Origin})
	if file.IsImage() && len(reading) > 0 {
		file.Picture = reading
	} else {
		file.Text = string(reading)
	}
	return err
}

// File implements store.Log.
func (tx Tx) File(room *record.Room, seq int64, n int) (record.File, error) {
	file, err := only(All(tx, readFile, `SELECT doc, text, data FROM files WHERE message = $1 AND n = $2`, KeyOf(room.ID, seq), n))
	if err != nil {
		return record.File{}, err
	}
	return *file, nil
}

// FileText implements store.Log.
func (tx Tx) FileText(room *record.Room, seq int64, n int, span [2]int) (string, error) {
	text, err := only(All(tx, func(row Row, text *[]byte) error { return row.Scan(text) },
		`SELECT substr(text, CAST($3 AS INTEGER), CAST($4 AS INTEGER)) FROM files WHERE message = $1 AND n = $2`, KeyOf(room.ID, seq), n, span[0]+1, span[1]-span[0]))
	if err != nil {
		return "", err
	}
	return string(*text), nil
}

// Readings implements store.Log.
func (tx Tx) Readings(room *record.Room, seq int64) ([]record.File, error) {
	return All(tx, readFile, `SELECT doc, text, CASE WHEN length(text) = 0 THEN data END FROM files WHERE message = $1 ORDER BY n`, KeyOf(room.ID, seq))
}
