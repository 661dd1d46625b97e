package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/client"
)

// Commands find the home's server by a file that counts only while its lock is held. The system
// drops the lock of a killed process, so a stale file sends nobody to whatever has that port now.
const (
	addressFile = "server.json"
	addressLock = "server.lock"
)

type address struct {
	Addr string `json:"addr"`
	// Key stands for the owner's token until this server ends. With it, commands work in a shell
	// that lacks the server's CROWS_TOKEN, and that token is never written down.
	Key string `json:"key"`
}

// readAddress gives the address of the home's server, if one is running.
func readAddress(home string) (found address, ok bool) {
	if !locked(home) {
		return found, false
	}
	data, err := os.ReadFile(filepath.Join(home, addressFile))
	return found, err == nil && json.Unmarshal(data, &found) == nil
}

func locked(home string) bool {
	lock := flock.New(filepath.Join(home, addressLock), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// listing is a server's published address. It is nil for a server that could not publish one.
type listing struct {
	address

	path string
	lock *flock.Flock
}

// announce publishes the address of a server that is listening. Of several PostgreSQL servers with
// one home, only the first does.
func announce(ctx context.Context, cfg *config.Config, addr string) (*listing, error) {
	if err := cfg.MakeHome(addressFile, addressLock); err != nil {
		return nil, err
	}
	n := &listing{address{addr, rand.Text()}, filepath.Join(cfg.Home, addressFile), flock.New(filepath.Join(cfg.Home, addressLock))}
	if !locked(cfg.Home) {
		os.Remove(n.path) // or taking the lock would make a stale address count again
	}
	// A command that is looking for a server holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	if _, err := n.lock.TryLockContext(ctx, 5*time.Millisecond); ctx.Err() != nil && err != nil {
		return nil, errors.New("the home names another server")
	} else if err != nil {
		return nil, err
	}
	data, err := json.Marshal(n.address)
	if err == nil {
		err = os.WriteFile(n.path, data, 0o600)
	}
	if err != nil {
		n.withdraw()
		return nil, err
	}
	return n, nil
}

// withdraw must come before the server lets go of its port.
func (n *listing) withdraw() {
	if n != nil {
		os.Remove(n.path)
		n.lock.Close()
	}
}

// admit lets the listing's key pass for the owner's token.
func (n *listing) admit(ownerToken string, next http.Handler) http.Handler {
	if n == nil {
		return next
	}
	key := []byte("Bearer " + n.Key)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), key) == 1 {
			r = r.Clone(r.Context())
			r.Header.Set("Authorization", "Bearer "+ownerToken)
		}
		next.ServeHTTP(w, r)
	})
}

var errStopped = errors.New("it has stopped")

// Client gives a client of the home's running server, or nil if there is none. It follows the
// server through a restart, to another port too.
func Client(cfg *config.Config) *client.Client {
	first, ok := readAddress(cfg.Home)
	if !ok {
		return nil
	}
	token := func() (string, error) {
		now, ok := readAddress(cfg.Home)
		if !ok {
			return "", errStopped
		}
		return cmp.Or(cfg.Token, now.Key), nil
	}
	return client.Dialing(URL(first.Addr), token, func(ctx context.Context) (net.Conn, error) {
		now, ok := readAddress(cfg.Home)
		if !ok {
			return nil, errStopped
		}
		return new(net.Dialer).DialContext(ctx, "tcp", now.Addr)
	})
}
