// Package people keeps who may sign in besides the owner, with their tokens and their browsers' sessions.
package people

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/store"
)

// View is the people as one of them sees them.
type View struct {
	*access.Viewer

	Threads *thread.Keeper
}

// Person is someone besides the owner who may sign in, with the nests that list them.
type Person struct {
	Name    string    `json:"name"`
	Nests   []string  `json:"nests"`
	AddedAt time.Time `json:"added_at"`
}

// SignIn gives the holder of a token. They reach only the nests that list
// them, where they may read, post and pin, and cancel, retry or erase what is their own.
func (v View) SignIn(ctx context.Context, token string) (*access.Viewer, error) {
	hash := record.Digest([]byte(token))
	return v.viewOf(ctx, func(tx store.Tx) (none store.Person, err error) {
		people, err := tx.People()
		if err != nil {
			return none, err
		}
		i := slices.IndexFunc(people, func(p store.Person) bool { return p.TokenHash == hash })
		if i < 0 {
			return none, refusal.New(refusal.Unauthorized, "this token is not valid; ask the owner for a new sign-in link")
		}
		return people[i], nil
	})
}

// People gives everyone who was added.
func (v View) People(ctx context.Context) ([]Person, error) {
	if err := v.OwnerOnly("see the people"); err != nil {
		return nil, err
	}
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) ([]Person, error) {
		stored, err := tx.People()
		if err != nil {
			return nil, err
		}
		rooms, err := v.Rooms(tx)
		people := make([]Person, len(stored))
		for i, p := range stored {
			people[i] = Person{Name: p.Name, Nests: []string{}, AddedAt: p.AddedAt}
			for _, room := range rooms {
				if slices.Contains(room.People, p.Name) {
					people[i].Nests = append(people[i].Nests, room.Name)
				}
			}
		}
		return people, err
	})
}

// AddPerson lets a new person into some nests, and gives their token. Only its hash is kept, so it cannot be shown again.
func (v View) AddPerson(ctx context.Context, name string, nests ...string) (token string, err error) {
	token = rand.Text()
	err = v.EditCatalog(ctx, "add a person", func(tx store.Tx) error {
		if err := valid.Name("person", name); err != nil {
			return err
		}
		if err := catalog.CheckFreeName(tx, name); err != nil {
			return err
		}
		if err := tx.PutPerson(store.Person{Name: name, TokenHash: record.Digest([]byte(token)), AddedAt: record.Now()}); err != nil {
			return err
		}
		return catalog.View{Viewer: v.Viewer, Threads: v.Threads}.MovePerson(tx, name, catalog.Homes{AddNests: nests})
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// MovePerson changes a person's nests, wholly or not at all.
func (v View) MovePerson(ctx context.Context, name string, homes catalog.Homes) error {
	return v.EditCatalog(ctx, "change a person's nests", func(tx store.Tx) error {
		person, err := catalog.FindPerson(tx, name, refusal.NotFound)
		if err != nil {
			return err
		}
		return catalog.View{Viewer: v.Viewer, Threads: v.Threads}.MovePerson(tx, person.Name, homes)
	})
}

// ReplaceToken gives a person a new token. The old one ends with its sessions and subscriptions;
// the person keeps their nests and their marks.
func (v View) ReplaceToken(ctx context.Context, name string) (token string, err error) {
	token = rand.Text()
	err = v.EditCatalog(ctx, "replace a person's token", func(tx store.Tx) error {
		person, err := catalog.FindPerson(tx, name, refusal.NotFound)
		if err != nil {
			return err
		}
		person.TokenHash = record.Digest([]byte(token))
		store.AnnounceAccess(tx)
		return tx.PutPerson(person)
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// RemovePerson revokes a person's token, takes them out of every nest, cancels their threads and
// ends their subscriptions. Their messages stay, and are not those of a person who is given the name later.
func (v View) RemovePerson(ctx context.Context, name string) error {
	return v.EditCatalog(ctx, "remove a person", func(tx store.Tx) error {
		person, err := catalog.FindPerson(tx, name, refusal.NotFound)
		if err != nil {
			return err
		}
		err = catalog.EachRoom(tx, func(room *record.Room) error {
			if err := catalog.Leave(tx, room, &room.People, person.Name); err != nil {
				return err
			}
			return v.Threads.CancelStrangers(tx, room)
		})
		if err != nil {
			return err
		}
		store.AnnounceAccess(tx)
		return tx.DeletePerson(person.Name)
	})
}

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
