package bench

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/testkit/crowsbin"
	"crows.example/crows/internal/testkit/modeltest"
)

// server is `crows serve` in a process of its own, so that its memory and time are its alone.
type server struct {
	*client.Client

	model       *modeltest.Server
	addr, token string
	pid         int
}

// serve runs CROWS_BIN, or else builds the binary.
func serve(b *testing.B, env ...string) *server {
	if runtime.GOOS != "linux" {
		b.Skip("it reads the server's memory and time from Linux's /proc")
	}
	folder := b.TempDir()
	program := crowsbin.Path(b)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(b, err)
	check(b, listener.Close())
	s := &server{model: modeltest.New(b), addr: listener.Addr().String(), token: rand.Text()}
	s.Client = client.New("http://"+s.addr, s.token)

	var output bytes.Buffer
	cmd := exec.Command(program, "serve")
	cmd.Stderr = &output
	cmd.Env = append([]string{"CROWS_HOME=" + filepath.Join(folder, "home"), "CROWS_ADDR=" + s.addr, "CROWS_TOKEN=" + s.token,
		"CROWS_BASE_URL=" + s.model.URL, "CROWS_MODEL=bench"}, env...)
	check(b, cmd.Start())
	s.pid = cmd.Process.Pid
	b.Cleanup(func() {
		s.Close()
		check(b, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
		if b.Failed() {
			b.Logf("crows serve said:\n%.4000s", &output)
		}
	})
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if _, err := s.Me(b.Context()); err == nil {
			return s
		} else if time.Since(began) > 30*time.Second {
			b.Fatal(err)
		}
	}
}

// settle posts, and waits for that many answers.
func (s *server) settle(b *testing.B, post crows.Post, answers int) {
	var thread crows.Thread
	check(b, s.Do(b.Context(), "POST", "/nests/"+nestName+"/messages?wait=30s", post, &thread))
	for _, reply := range thread.Replies {
		if reply.Kind == crows.Deliver {
			answers--
		}
	}
	if answers != 0 {
		b.Fatalf("got %+v", thread.Replies)
	}
}

// megabytes reads VmRSS, or its peak VmHWM.
func (s *server) megabytes(b *testing.B, name string) float64 {
	return s.number(b, "status", name+":", 0) * 1024 / 1e6
}

// cpuTime is user and system time together, in Linux's ticks of 10 ms.
func (s *server) cpuTime(b *testing.B) time.Duration {
	return time.Duration(s.number(b, "stat", ")", 11)+s.number(b, "stat", ")", 12)) * 10 * time.Millisecond
}

// number gives the n-th field after a mark, in one of the server's files under /proc.
func (s *server) number(b *testing.B, file, mark string, n int) float64 {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.pid, file))
	check(b, err)
	_, rest, found := strings.Cut(string(data), mark)
	if !found {
		b.Skipf("this system's /proc has no %s", mark)
	}
	number, err := strconv.ParseFloat(strings.Fields(rest)[n], 64)
	check(b, err)
	return number
}
