// Package crowsbin gives tests the crows binary.
package crowsbin

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Path gives CROWS_BIN, which .ci/run and scripts/test-all build once for every test. Without it, it
// builds a binary that lasts as long as the test.
func Path(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("CROWS_BIN"); path != "" {
		return path
	}
	path := filepath.Join(t.TempDir(), "crows")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", path, "crows.example/crows/cmd/crows").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return path
}
