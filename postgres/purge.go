package postgres

import (
	"context"

	"crows.example/crows/internal/store/sqlstore"
	"crows.example/crows/internal/turn/wait"
)

// purgeBatch is about how many bytes one transaction removes. Nobody waits for their locks.
const purgeBatch = 4 << 20

// Erased leaves the rows to VACUUM.
func (t *tx) Erased() {}

func (t *tx) Changed(room int64) { t.changed = append(t.changed, room) }
func (t *tx) Deleted(room int64) { t.deleted = append(t.deleted, room) }

// purge removes what deleted rooms have left. It drops errors, since the next server to start goes
// on from where it stopped.
func (s *db) purge(ctx context.Context, rooms []int64) {
	for _, room := range rooms {
		_ = wait.InSteps(ctx, func() (done bool, err error) {
			err = s.write(ctx, func(t *tx) (err error) {
				done, err = sqlstore.Purge(t, room, purgeBatch)
				return err
			})
			return done, err
		})
	}
}

// resumePurge takes up the rooms that were left half purged.
func (s *db) resumePurge(ctx context.Context) {
	if rooms, err := sqlstore.DeletedRooms(s.reader(ctx)); err == nil {
		s.purge(ctx, rooms)
	}
}
