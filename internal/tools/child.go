package tools

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/rules/jsonsize"
)

const (
	exitGrace = time.Second // for each step of asking a child to end
	keptLines = 12          // of what it printed, to say why it ended
	lineBytes = 4096
)

var errOversized = fmt.Errorf("it sent a message of more than %d MiB or %d values", maxMessageBytes>>20, maxMessageValues)

// inherited is all that a child gets of Crows's environment, besides LC_* and XDG_*.
var inherited = []string{
	"HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER",
	"NODE_EXTRA_CA_CERTS", "SSL_CERT_DIR", "SSL_CERT_FILE",
	// Windows
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES",
	"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
}

// child is a tool server's process. The SDK's own transport for commands would leave the
// grandchildren of npx running, and would hang up on a server that prints a greeting.
type child struct {
	cmd      *exec.Cmd
	stdin    io.WriteCloser
	messages *io.PipeReader
	exited   chan struct{} // closed once it has ended and all that it printed is read

	log  func(line string)
	mu   sync.Mutex
	said []string
}

func spawn(settings Settings, log func(line string)) (*child, error) {
	cmd := exec.Command(settings.Command, settings.Args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = settings.Dir, environment(settings.Env), groupAttributes()
	cmd.WaitDelay = exitGrace // a grandchild may hold its pipes open
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, toStdout := io.Pipe()
	stderr, toStderr := io.Pipe()
	messages, toMessages := io.Pipe()
	cmd.Stdout, cmd.Stderr = toStdout, toStderr
	c := &child{cmd: cmd, stdin: stdin, messages: messages, exited: make(chan struct{}), log: log}

	started := make(chan error)
	go func() {
		// Linux ends the child with the thread that started it, so that thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err != nil {
			return
		}
		var reading sync.WaitGroup
		reading.Go(func() { c.readMessages(stdout, toMessages) })
		reading.Go(func() { c.readRemarks(stderr) })
		_ = cmd.Wait() // exitReport tells how it ended
		killGroup(cmd.Process)
		_, _ = toStdout.Close(), toStderr.Close()
		reading.Wait()
		close(c.exited)
	}()
	if err := <-started; errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("the command %s is not on the PATH", settings.Command)
	} else if err != nil {
		return nil, err
	}
	return c, nil
}

func environment(own map[string]string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !slices.Contains(inherited, name) && !strings.HasPrefix(name, "LC_") && !strings.HasPrefix(name, "XDG_")
	})
	for name, value := range own {
		env = append(env, name+"="+value)
	}
	return env
}

func (c *child) transport() mcp.Transport {
	return &mcp.IOTransport{Reader: c.messages, Writer: c.stdin, MaxLineLength: -1} // readMessages bounds it
}

// readMessages passes the protocol's lines on, and takes any other for a remark.
func (c *child) readMessages(stdout *io.PipeReader, messages *io.PipeWriter) {
	defer stdout.Close()
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxMessageBytes)
	for lines.Scan() {
		remark, message := splitLine(bytes.TrimSpace(lines.Bytes()))
		c.remark(remark)
		if message == nil {
			continue
		}
		if !jsonsize.Fits(message, maxMessageValues) {
			messages.CloseWithError(errOversized)
			return
		}
		if _, err := io.Copy(messages, io.MultiReader(bytes.NewReader(message), strings.NewReader("\n"))); err != nil {
			return
		}
	}
	if lines.Err() != nil {
		messages.CloseWithError(errOversized)
	}
	messages.Close()
}

// splitLine tells a message from a log's line, which may be JSON too, and may quote a request. A
// response also counts after other text: a server that prints "working..." ends no line first.
func splitLine(line []byte) (remark, message []byte) {
	start := bytes.IndexByte(line, '{')
	if start < 0 || !json.Valid(line[start:]) {
		return line, nil
	}
	decoded, err := jsonrpc.DecodeMessage(line[start:])
	if _, isResponse := decoded.(*jsonrpc.Response); err != nil || start > 0 && !isResponse {
		return line, nil
	}
	return line[:start], line[start:]
}

func (c *child) readRemarks(stderr io.Reader) {
	for lines := bufio.NewReaderSize(stderr, lineBytes); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		c.remark(line)
	}
}

func (c *child) remark(printed []byte) {
	line := strings.TrimSpace(string(printed[:min(len(printed), lineBytes)]))
	if line == "" {
		return
	}
	c.log(line)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.said = append(c.said[max(0, len(c.said)-keptLines+1):], line)
}

// exitReport says how a child that hung up ended, and what it printed last.
func (c *child) exitReport() string {
	words := "it stopped answering"
	if c.endsWithin(exitGrace) {
		words = "it ended with " + c.cmd.ProcessState.String()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.said) > 0 {
		words += ", after printing: " + strings.Join(c.said, " | ")
	}
	return words
}

// stop ends the child and its own children, as gently as they allow.
func (c *child) stop() {
	_, _ = c.stdin.Close(), c.messages.Close()
	for _, insist := range []func(*os.Process){terminateGroup, killGroup} {
		if c.endsWithin(exitGrace) {
			return
		}
		insist(c.cmd.Process)
	}
	<-c.exited
}

func (c *child) endsWithin(limit time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(limit):
		return false
	}
}
