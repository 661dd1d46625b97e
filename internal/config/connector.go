package config

import (
	"cmp"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"crows.example/crows"
)

// Connector keeps a running server's settings in step with crows.yaml, both ways. It is safe for
// concurrent use, and checks nobody's rights. Its errors are *crows.Error: CodeInvalid for a bad
// value or a provider that fails, CodeForbidden where the settings are not editable, CodeConflict
// where a variable or flag would override what is saved, and CodeUnavailable where the file cannot
// be written.
type Connector struct {
	start *Config
	state atomic.Pointer[state]
	mu    sync.Mutex // held while the file is read or written
}

// state is replaced, never changed.
type state struct {
	config  *Config // in use
	problem string  // the mistake that keeps the file from being used, if any

	seen    fs.FileInfo // the file when it was last read; nil if there was none
	settled bool        // it was then old enough for any later write to change its time
}

// Use puts settings to use, or refuses them. It is Flock.Configure.
type Use func(crows.Settings) error

// NewConnector gives a connector that starts from these settings.
func NewConnector(c *Config) *Connector {
	connector := &Connector{start: c}
	connector.state.Store(&state{config: c})
	return connector
}

// Current gives the settings in use, which nobody may change.
func (c *Connector) Current() *Config { return c.state.Load().config }

const (
	// clockStep is the coarsest that file systems keep time. Within it, a second write may look like none.
	clockStep = 2 * time.Second
	// rewriting is how long an editor may leave the file empty or missing while it saves.
	rewriting = 100 * time.Millisecond
)

// Reload takes up what has changed in the file. A bad file changes nothing, and is logged once.
// While the file stays as it is, this costs one stat: call it before whatever depends on the settings.
func (c *Connector) Reload(use Use, log *slog.Logger) {
	if s := c.state.Load(); s.settled && looksSame(s.seen, c.stat()) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	old, seen := c.state.Load(), c.stat()
	text, err := old.config.readFile()
	if err == nil && text == "" && old.config.text != "" {
		time.Sleep(rewriting)
		seen = c.stat()
		text, err = old.config.readFile()
	}
	next := &state{config: old.config, seen: seen, settled: seen == nil || time.Since(seen.ModTime()).Abs() > clockStep}
	if err == nil && text != old.config.text {
		next.config, err = old.config.apply(text, use)
	}
	if err != nil {
		next.problem = err.Error()
	}
	c.state.Store(next)

	switch waiting := c.keysNeedingRestart(next.config); {
	case err != nil && next.problem != old.problem:
		log.Error("the settings stay as they were, since crows.yaml has a mistake", "error", err)
	case next.config != old.config && waiting != "":
		log.Warn("took up the changes to crows.yaml, but some need a restart", "keys", waiting)
	case next.config != old.config, err == nil && old.problem != "":
		log.Info("took up the changes to crows.yaml")
	}
}

// apply puts a new text of the file to use. If it cannot, it gives c.
func (c *Config) apply(text string, use Use) (*Config, error) {
	next, err := c.withFile(text)
	if err == nil {
		err = use(next.Settings())
	}
	if err != nil {
		return c, err
	}
	return next, nil
}

func (c *Connector) stat() fs.FileInfo {
	info, _ := os.Stat(c.start.File()) // reading says what is wrong
	return info
}

func looksSame(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
}

// keysNeedingRestart names the keys that have changed, and that only a start takes up.
func (c *Connector) keysNeedingRestart(now *Config) string {
	var names []string
	if now.Addr != c.start.Addr {
		names = append(names, "addr")
	}
	if now.PublicURL != c.start.PublicURL {
		names = append(names, "public_url")
	}
	if now.DatabaseURL != c.start.DatabaseURL {
		names = append(names, "database_url")
	}
	return strings.Join(names, ", ")
}

// FileStatus is how crows.yaml stands to the settings in use.
type FileStatus struct {
	Editable bool   `json:"editable"`
	Problem  string `json:"problem,omitempty" doc:"The mistake in crows.yaml, for which the settings stay as they were."`
	Restart  string `json:"restart,omitempty" doc:"The keys whose changes wait for a restart."`
}

func (c *Connector) status(s *state) FileStatus {
	return FileStatus{c.start.DatabaseURL == "", s.problem, c.keysNeedingRestart(s.config)}
}

// Check reports what Save would refuse, and changes nothing.
func (c *Connector) Check(change Change) error {
	_, err := c.after(change)
	return err
}

// after gives the settings that a change makes of the file as it is now.
func (c *Connector) after(change Change) (*Config, error) {
	if c.start.DatabaseURL != "" {
		return nil, refusal(crows.CodeForbidden, errors.New("servers that share a PostgreSQL each have their own settings; change crows.yaml on each"))
	}
	text, err := c.start.readFile()
	if err != nil {
		return nil, refusal(crows.CodeInvalid, err)
	}
	now, err := c.start.withFile(text)
	if err == nil {
		now, err = change(now)
	}
	if err != nil {
		return nil, refusal(crows.CodeInvalid, err)
	}
	return now, nil
}

// Save makes a change in crows.yaml and puts it to use: both, or neither.
func (c *Connector) Save(change Change, use Use) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	next, err := c.after(change)
	if err != nil {
		return err
	}
	file := next.File()
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target // a file that is kept elsewhere stays there
	}
	if err := next.MakeHome(); err != nil {
		return refusal(crows.CodeUnavailable, err)
	}
	fresh, err := writeBeside(file, next.text)
	if err != nil {
		return refusal(crows.CodeUnavailable, next.unwritable(err))
	}
	defer os.Remove(fresh)
	if err := use(next.Settings()); err != nil {
		return err
	}
	if err := os.Rename(fresh, file); err != nil {
		return errors.Join(refusal(crows.CodeUnavailable, next.unwritable(err)), use(c.Current().Settings()))
	}
	c.state.Store(&state{config: next})
	return nil
}

// refusal gives an error a code, unless it has one.
func refusal(code crows.Code, err error) error {
	return &crows.Error{Code: cmp.Or(crows.CodeOf(err), code), Message: err.Error()}
}
