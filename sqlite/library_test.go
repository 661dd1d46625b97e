package sqlite

import (
	"path/filepath"
	"testing"

	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
)

func TestLibrary(t *testing.T) {
	storetest.RunLibrary(t, func(t *testing.T) func() (*store.Handle, error) {
		return opener(t, filepath.Join(t.TempDir(), "crows.db"))
	})
}
