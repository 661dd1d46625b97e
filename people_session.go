package crows

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"crows.example/crows/internal/store"
)

// SessionLife is how long a session lasts that nobody ends.
const SessionLife = 365 * 24 * time.Hour

// maxSessions is how many browsers one person may have signed in. One more ends the oldest's.
const maxSessions = 100

var errSignedOut = refuse(CodeUnauthorized, "this session has ended; sign in again with your link")

// StartSession gives a secret that stands for the caller, who has signed in with this token. It
// does so until EndSession, or until the token is replaced. Only its hash is kept.
func (f *Flock) StartSession(ctx context.Context, token string) (secret string, err error) {
	return write(ctx, f, func(tx store.Tx) (string, error) {
		secret := rand.Text()
		return secret, tx.AddSession(store.Session{
			Hash: digest([]byte(secret)), Person: f.who, Proof: proof(secret, digest([]byte(token))), ExpiresAt: now().Add(SessionLife),
		}, maxSessions)
	})
}

// proof depends on the secret too, so a copy of the store is no help in guessing the owner's token.
func proof(secret, tokenHash string) string { return digest([]byte(secret + tokenHash)) }

// ResumeSession gives the flock as the holder of a session sees it. A flock does not know the
// owner's token, so it is given the present one.
func (f *Flock) ResumeSession(ctx context.Context, secret, ownerToken string) (*Flock, error) {
	holder := func(tx store.Tx) (string, error) { return holderOf(tx, secret, ownerToken) }
	return f.viewOf(ctx, holder)
}

func holderOf(tx store.Tx, secret, ownerToken string) (string, error) {
	session, err := tx.Session(digest([]byte(secret)))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return "", errSignedOut
	case err != nil:
		return "", err
	}
	people := []store.Person{{Name: Owner, TokenHash: digest([]byte(ownerToken))}}
	if session.Person != Owner {
		if people, err = tx.People(); err != nil {
			return "", err
		}
	}
	proves := func(p store.Person) bool {
		return p.Name == session.Person && proof(secret, p.TokenHash) == session.Proof
	}
	if now().After(session.ExpiresAt) || !slices.ContainsFunc(people, proves) {
		return "", errSignedOut
	}
	return session.Person, nil
}

// EndSession ends a session, if there is one, and its subscriptions, on every server of the store.
func (f *Flock) EndSession(ctx context.Context, secret string) error {
	_, err := write(ctx, f, func(tx store.Tx) (none struct{}, err error) {
		hash := digest([]byte(secret))
		if _, err := tx.Session(hash); errors.Is(err, store.ErrNotFound) {
			return none, nil
		} else if err != nil {
			return none, err
		}
		announceAccess(tx)
		return none, tx.DeleteSession(hash)
	})
	return err
}

// credentials gives the name of whoever holds a token or a session, or says why nobody does.
type credentials func(store.Tx) (string, error)

// viewOf keeps the credentials, so that what the view waits for or watches ends with them.
func (f *Flock) viewOf(ctx context.Context, holder credentials) (*Flock, error) {
	who, err := read(ctx, f, holder)
	if err != nil {
		return nil, err
	}
	return &Flock{core: f.core, who: who, holder: holder}, nil
}
