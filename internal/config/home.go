package config

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func findHome(path string) (string, error) {
	path = cmp.Or(path, "~/.crows")
	// No shell expands the tilde in a unit file or an MCP client's settings.
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot find your home folder (%w); set CROWS_HOME to a folder for Crows", err)
		}
		path = filepath.Join(user, path[1:])
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("cannot find the current folder (%w); set CROWS_HOME to an absolute path", err)
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return "", fmt.Errorf("the home %s is a file; set CROWS_HOME to a folder", path)
	}
	return path, nil
}

// MakeHome makes the home, for its owner alone, and checks that it can be written to. ours
// names the files that the caller keeps there.
func (c *Config) MakeHome(ours ...string) error {
	if err := os.MkdirAll(c.Home, 0o700); err != nil {
		return c.unwritable(err)
	}
	closeToOthers(c.Home, append(ours, filepath.Base(c.tokenPath())))
	probe, err := writeBeside(c.File(), "")
	if err != nil {
		return c.unwritable(err)
	}
	return os.Remove(probe)
}

// closeToOthers narrows the mode of a home that was made by hand. A folder that also holds other
// things is left as it is, and so is one that is not ours to change, such as a mounted volume.
func closeToOthers(home string, ours []string) {
	info, err := os.Stat(home)
	if err != nil || info.Mode().Perm()&0o077 == 0 || info.Mode()&fs.ModeSticky != 0 {
		return
	}
	entries, err := os.ReadDir(home)
	foreign := func(e fs.DirEntry) bool {
		return !slices.Contains(ours, e.Name()) && !strings.HasPrefix(e.Name(), "crows.")
	}
	if err == nil && !slices.ContainsFunc(entries, foreign) {
		_ = os.Chmod(home, info.Mode().Perm()&0o700)
	}
}

func (c *Config) unwritable(err error) error {
	return fmt.Errorf("cannot write to the home %s (%w); mend that, or set CROWS_HOME to a folder that you can write to", c.Home, cause(err))
}

func (c *Config) tokenPath() string { return filepath.Join(c.Home, "token") }

// SavedToken is OwnerToken for a client: it makes nothing, and gives "" where there is no token.
func (c *Config) SavedToken() (string, error) {
	if c.Token != "" {
		return c.Token, nil
	}
	token, err := readText(c.tokenPath())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("cannot read %s (%w); mend that, or set CROWS_TOKEN", c.tokenPath(), cause(err))
	}
	if token = strings.TrimSpace(token); !fitsHeader(token) {
		return "", fmt.Errorf("%s holds more than a token; delete it to have a new one made", c.tokenPath())
	}
	return token, nil
}

// OwnerToken gives CROWS_TOKEN, or else the home's token, which it makes if there is none yet.
func (c *Config) OwnerToken() (string, error) {
	if c.DatabaseURL != "" && c.Token == "" {
		return "", errors.New("servers that share a PostgreSQL must share the owner's token; set CROWS_TOKEN to the same long, random text for each")
	}
	if token, err := c.SavedToken(); token != "" || err != nil {
		return token, err
	}
	if err := c.MakeHome(); err != nil {
		return "", err
	}
	fresh, err := writeBeside(c.tokenPath(), rand.Text()+rand.Text()+"\n")
	if err != nil {
		return "", c.unwritable(err)
	}
	defer os.Remove(fresh)
	// A link never replaces, so processes that start together agree on the first token.
	_ = os.Link(fresh, c.tokenPath())
	if token, err := c.SavedToken(); token != "" || err != nil {
		return token, err
	}
	// The old file is empty, or this file system has no links.
	if err := os.Rename(fresh, c.tokenPath()); err != nil {
		return "", c.unwritable(err)
	}
	return c.SavedToken()
}

// writeBeside puts text on disk in a new file of mode 0600 next to path, and gives its name.
func writeBeside(path, text string) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(path), "crows.tmp*")
	if err != nil {
		return "", err
	}
	if text != "" {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Sync())
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

// cause drops the path from an error whose sentence already has it.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
