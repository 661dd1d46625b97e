package storetest

import (
	"errors"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// filesOf gives all of a message's files, whole.
func filesOf(tx store.Tx, room *record.Room, seq int64) (files []record.File, err error) {
	for {
		file, err := tx.File(room, seq, len(files))
		if errors.Is(err, store.ErrNotFound) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
}
