package postgres

import (
	"testing"

	"crows.example/crows/internal/pgtest"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/storetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestConformance(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) func() (*store.Handle, error) {
		url := pgtest.URL(t)
		return func() (*store.Handle, error) { return Open(t.Context(), url) }
	})
}
