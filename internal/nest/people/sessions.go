package people

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
)

// SessionLife is how long a session lasts that nobody ends.
const SessionLife = 365 * 24 * time.Hour

// maxSessions is how many browsers one person may have signed in. One more ends the oldest's.
const maxSessions = 100

var errSignedOut = refusal.New(refusal.Unauthorized, "this session has ended; sign in again with your link")

// StartSession gives a secret that stands for the caller, who has signed in with this token. It
// does so until EndSession, or until the token is replaced. Only its hash is kept.
func (v View) StartSession(ctx context.Context, token string) (secret string, err error) {
	return store.Transact(ctx, v.Store.Write, func(tx store.Tx) (string, error) {
		secret := rand.Text()
		return secret, tx.AddSession(store.Session{
			Hash: record.Digest([]byte(secret)), Person: v.Who, Proof: proof(secret, record.Digest([]byte(token))), ExpiresAt: record.Now().Add(SessionLife),
		}, maxSessions)
	})
}

// proof depends on the secret too, so a copy of the store is no help in guessing the owner's token.
func proof(secret, tokenHash string) string { return record.Digest([]byte(secret + tokenHash)) }

// ResumeSession gives the holder of a session. A flock does not know the
// owner's token, so it is given the present one.
func (v View) ResumeSession(ctx context.Context, secret, ownerToken string) (*access.Viewer, error) {
	return v.viewOf(ctx, func(tx store.Tx) (store.Person, error) { return holderOf(tx, secret, ownerToken) })
}

func holderOf(tx store.Tx, secret, ownerToken string) (none store.Person, err error) {
	session, err := tx.Session(record.Digest([]byte(secret)))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return none, errSignedOut
	case err != nil:
		return none, err
	}
	people := []store.Person{{Name: record.Owner, TokenHash: record.Digest([]byte(ownerToken))}}
	if session.Person != record.Owner {
		if people, err = tx.People(); err != nil {
			return none, err
		}
	}
	i := slices.IndexFunc(people, func(p store.Person) bool {
		return p.Name == session.Person && proof(secret, p.TokenHash) == session.Proof
	})
	if i < 0 || record.Now().After(session.ExpiresAt) {
		return none, errSignedOut
	}
	return people[i], nil
}

// EndSession ends a session, if there is one, and its subscriptions, on every server of the store.
func (v View) EndSession(ctx context.Context, secret string) error {
	return store.Explain(v.Store.Write(ctx, func(tx store.Tx) error {
		hash := record.Digest([]byte(secret))
		if _, err := tx.Session(hash); err != nil {
			return store.UnlessGone(err)
		}
		store.AnnounceAccess(tx)
		return tx.DeleteSession(hash)
	}))
}

// viewOf keeps the credentials, so that what the view waits for or watches ends with them.
func (v View) viewOf(ctx context.Context, holder access.Credentials) (*access.Viewer, error) {
	person, err := store.Transact(ctx, v.Store.Read, holder)
	if err != nil {
		return nil, err
	}
	return &access.Viewer{Store: v.Store, Limits: v.Limits, Who: person.Name, Since: person.AddedAt, Holder: holder}, nil
}
