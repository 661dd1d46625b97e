package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"

	"crows.example/crows/internal/door/cli/screen"
)

var errUnchanged = errors.New("nothing was changed")

// keyboard gives the lines that are typed from now on, or nil if nobody would see a question. It
// works with piped input too, as in `git diff | crows ask`.
func (a *app) keyboard() <-chan string {
	if a.lines != nil || !screen.IsTerminal(a.Stderr) {
		return a.lines
	}
	keys := a.Stdin
	if !screen.IsTerminal(keys) {
		device := "/dev/tty"
		if runtime.GOOS == "windows" {
			device = "CONIN$"
		}
		// It stays open until the process ends: on Windows, closing it would wait for another line.
		file, err := os.Open(device)
		if err != nil {
			return nil
		}
		keys = file
	}
	a.lines = make(chan string)
	go readLines(keys, a.lines)
	return a.lines
}

func readLines(r io.Reader, lines chan<- string) {
	defer close(lines)
	for scanner := bufio.NewScanner(r); scanner.Scan(); {
		lines <- scanner.Text()
	}
}

func isYes(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	return line == "y" || line == "yes"
}

// readLine waits for the keyboard, which there must be.
func (a *app) readLine(ctx context.Context) (string, error) {
	select {
	case line, open := <-a.keyboard():
		if !open { // Ctrl-D, or on Windows Ctrl-C
			return "", errUnchanged
		}
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// makeSure asks before something is lost for good, unless --yes was given or a script is running.
func (a *app) makeSure(ctx context.Context, yes bool, question screen.Styled) error {
	if yes || !screen.IsTerminal(a.Stdin) || a.keyboard() == nil {
		return nil
	}
	a.log.Printf("%s [y/N] ", question)
	line, err := a.readLine(ctx)
	if err == nil && !isYes(line) {
		return errUnchanged
	}
	return err
}
