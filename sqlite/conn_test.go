package sqlite

import (
	"testing"

	"crows.example/crows/internal/store/sqlstore"
)

func TestAValueOfAnotherTypeIsNotConverted(t *testing.T) {
	f, s := newStore(t)
	for _, err := range []error{
		failure(sqlstore.Value[int64](s.readers, `SELECT NULL`)),
		failure(sqlstore.Value[bool](s.readers, `SELECT 'yes'`)),
		failure(sqlstore.Value[float64](s.readers, `SELECT 1`)),
		failure(sqlstore.Value[string](s.readers, `SELECT NULL`)),
		failure(sqlstore.Value[[]byte](s.readers, `SELECT 1`)),
	} {
		f.Equal(err != nil, true)
	}
}
