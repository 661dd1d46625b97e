package pgtest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Pooled gives the address of a new, empty database on the shared server, through a PgBouncer that has
// these lines among its settings.
func Pooled(t testing.TB, settings ...string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			t.Skip("PgBouncer is not installed")
		}
	}
	server := Shared(t)
	direct := server.URL(t)
	port, err := freePort()
	require(t, err)
	folder, err := os.MkdirTemp("", "crows-pooler-")
	require(t, err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	ini := fmt.Sprintf("[databases]\n* = host=127.0.0.1 port=%d user=crows\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\n"+
		"unix_socket_dir =\nauth_type = any\n%s\n", server.port, port, strings.Join(settings, "\n"))
	require(t, os.WriteFile(filepath.Join(folder, "pgbouncer.ini"), []byte(ini), 0o644))

	cmd := exec.Command(program, "pgbouncer.ini")
	cmd.Dir = folder
	require(t, dropRoot(cmd))
	log, err := cmd.StderrPipe()
	require(t, err)
	require(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	})
	for lines := bufio.NewScanner(log); !strings.Contains(lines.Text(), "process up"); {
		if last := lines.Text(); !lines.Scan() {
			t.Fatal("PgBouncer did not start: ", last)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return strings.Replace(direct, fmt.Sprint(":", server.port, "/"), fmt.Sprint(":", port, "/"), 1)
}
