//go:build unix

package tools

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestCloseEndsAStubbornServerAndItsChildren(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	allGone := make(chan error)
	go func() { // the pipe ends once no process holds it
		pipe, err := os.Open(path)
		if err == nil {
			defer pipe.Close()
			_, err = io.Copy(io.Discard, pipe)
		}
		allGone <- err
	}()

	f := newFixture(t, "well")
	if got := f.must("well/fork", fmt.Sprintf(`{"text": %q}`, path)); got != "<nil>" {
		t.Fatalf("no grandchild: %s", got)
	}
	f.Close()
	if err := <-allGone; err != nil {
		t.Fatal(err)
	}
}
