package store

import "crows.example/crows/internal/rules/record"

// Pictures reads the pictures among a message's files.
func Pictures(tx Tx, room *record.Room, entry *record.Entry) (pictures []record.File, err error) {
	for n, attachment := range entry.Attachments {
		if !attachment.IsPicture() {
			continue
		}
		picture, err := tx.File(room, entry.Seq, n)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, picture)
	}
	return pictures, nil
}
