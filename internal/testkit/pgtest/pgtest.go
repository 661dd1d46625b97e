// Package pgtest runs throw-away PostgreSQL servers on loopback for tests.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
)

var errMissing = errors.New("PostgreSQL's programs (initdb, pg_ctl) are not installed")

// Server is a PostgreSQL server whose superuser, crows, needs no password.
type Server struct {
	programs, data string
	port           int
	databases      atomic.Int64
}

// shared is the server of a package's tests. It starts when first asked for.
var shared struct {
	sync.Once
	server *Server
	err    error
	tended bool
}

// Main runs a package's tests, and then removes their shared server. Call it from TestMain.
func Main(m *testing.M) {
	shared.tended = true
	m.Run()
	if shared.server != nil {
		shared.server.remove()
	}
}

// Shared gives the server that a package's tests share. It does not wait for the disk.
func Shared(t testing.TB) *Server {
	t.Helper()
	if !shared.tended {
		t.Fatal("call pgtest.Main from TestMain")
	}
	shared.Do(func() { shared.server, shared.err = launch("fsync = off") })
	require(t, shared.err)
	return shared.server
}

// URL gives the address of a new, empty database on the shared server.
func URL(t testing.TB) string {
	t.Helper()
	return Shared(t).URL(t)
}

// New gives a test a server of its own, to crash or to time. It is as durable as a real one.
func New(t testing.TB) *Server {
	t.Helper()
	server, err := launch("")
	require(t, err)
	t.Cleanup(server.remove)
	return server
}

func require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errMissing) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// URL gives the address of a new, empty database, which is dropped after the test.
func (s *Server) URL(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", s.databases.Add(1))
	require(t, s.exec("CREATE DATABASE "+name))
	t.Cleanup(func() { _ = s.exec("DROP DATABASE " + name + " WITH (FORCE)") }) // the test may have stopped the server
	return s.address(name)
}

// Crash ends the server at once, as a power cut would.
func (s *Server) Crash(t testing.TB) {
	t.Helper()
	require(t, s.control("stop"))
}

// Start starts the server after a Crash.
func (s *Server) Start(t testing.TB) {
	t.Helper()
	require(t, s.control("start"))
}

// Program gives the path of one of PostgreSQL's programs, such as pg_dump.
func (s *Server) Program(name string) string { return filepath.Join(s.programs, name) }

func (s *Server) address(database string) string {
	return fmt.Sprintf("postgres://crows@127.0.0.1:%d/%s?sslmode=disable", s.port, database)
}

func (s *Server) exec(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.address("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func launch(settings string) (_ *Server, err error) {
	s := &Server{}
	if s.programs, err = findPrograms(); err != nil {
		return nil, err
	}
	if s.port, err = freePort(); err != nil {
		return nil, err
	}
	if s.data, err = os.MkdirTemp("", "crows-pg-"); err != nil {
		return nil, err
	}
	settings = fmt.Sprintf("port = %d\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nmax_connections = 200\n%s\n", s.port, settings)
	if err = s.run("initdb", "-U", "crows", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"); err == nil {
		err = os.WriteFile(filepath.Join(s.data, "postgresql.auto.conf"), []byte(settings), 0o600)
	}
	if err == nil {
		err = s.control("start")
	}
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func (s *Server) remove() {
	_ = s.control("stop") // it may be down already
	os.RemoveAll(s.data)
}

func (s *Server) control(action string) error {
	return s.run("pg_ctl", action, "--wait", "--mode=immediate", "--log", filepath.Join(s.data, "log"))
}

func (s *Server) run(program string, args ...string) error {
	cmd := exec.Command(s.Program(program), append(args, "-D", s.data)...)
	cmd.Dir = s.data
	if err := dropRoot(cmd); err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// findPrograms looks on PATH, and then where Debian keeps them.
func findPrograms() (string, error) {
	initdb, err := exec.LookPath("initdb")
	if err != nil {
		found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
		if len(found) == 0 {
			return "", errMissing
		}
		initdb = found[len(found)-1]
	}
	initdb, err = filepath.EvalSymlinks(initdb)
	return filepath.Dir(initdb), err
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
