package crows

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// Person is someone besides the owner who may sign in, with the nests that list them.
type Person struct {
	Name    string    `json:"name"`
	Nests   []string  `json:"nests"`
	AddedAt time.Time `json:"added_at"`
}

// SignIn gives the flock as the holder of a token sees it. They reach only the nests that list
// them, where they may read, post and pin, and cancel, retry or erase what is their own.
func (f *Flock) SignIn(ctx context.Context, token string) (*Flock, error) {
	hash := digest([]byte(token))
	return f.viewOf(ctx, func(tx store.Tx) (string, error) {
		people, err := tx.People()
		if err != nil {
			return "", err
		}
		i := slices.IndexFunc(people, func(p store.Person) bool { return p.TokenHash == hash })
		if i < 0 {
			return "", refuse(CodeUnauthorized, "this token is not valid; ask the owner for a new sign-in link")
		}
		return people[i].Name, nil
	})
}

// People gives everyone who was added.
func (f *Flock) People(ctx context.Context) ([]Person, error) {
	if err := f.ownerOnly("see the people"); err != nil {
		return nil, err
	}
	return read(ctx, f, func(tx store.Tx) ([]Person, error) {
		stored, err := tx.People()
		if err != nil {
			return nil, err
		}
		rooms, err := f.rooms(tx)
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

// AddPerson gives a new person's token. Only its hash is kept, so it cannot be shown again.
func (f *Flock) AddPerson(ctx context.Context, name string) (token string, err error) {
	token = rand.Text()
	err = f.editCatalog(ctx, "add a person", func(tx store.Tx) error {
		if err := checkName("person", name); err != nil {
			return err
		}
		if err := checkFreeName(tx, name); err != nil {
			return err
		}
		return tx.PutPerson(store.Person{Name: name, TokenHash: digest([]byte(token)), AddedAt: now()})
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// ReplaceToken gives a person a new token. The old one ends with its sessions and subscriptions;
// the person keeps their nests and their marks.
func (f *Flock) ReplaceToken(ctx context.Context, name string) (token string, err error) {
	token = rand.Text()
	err = f.editCatalog(ctx, "replace a person's token", func(tx store.Tx) error {
		person, err := storedPerson(tx, name, CodeNotFound)
		if err != nil {
			return err
		}
		person.TokenHash = digest([]byte(token))
		announceAccess(tx)
		return tx.PutPerson(person)
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// RemovePerson revokes a person's token, takes them out of every nest, cancels their threads and
// ends their subscriptions. Their messages stay.
func (f *Flock) RemovePerson(ctx context.Context, name string) error {
	var cancelled []*threadTx
	err := f.editCatalog(ctx, "remove a person", func(tx store.Tx) error {
		name, err := findPerson(tx, name, CodeNotFound)
		if err != nil {
			return err
		}
		cancelled = nil
		err = eachRoom(tx, func(room *record.Room) error {
			if err := leave(tx, room, &room.People, name); err != nil {
				return err
			}
			threads, err := f.cancelStrangers(tx, room)
			cancelled = append(cancelled, threads...)
			return err
		})
		if err != nil {
			return err
		}
		announceAccess(tx)
		return tx.DeletePerson(name)
	})
	if err == nil {
		f.observe(cancelled...)
	}
	return err
}

// findPerson gives a person's name as it is stored, or an error with this code.
func findPerson(tx store.Tx, name string, code Code) (string, error) {
	person, err := storedPerson(tx, name, code)
	return person.Name, err
}

func storedPerson(tx store.Tx, name string, code Code) (store.Person, error) {
	people, err := tx.People()
	if err != nil {
		return store.Person{}, err
	}
	i := slices.IndexFunc(people, func(p store.Person) bool { return words.Same(p.Name, name) })
	if i < 0 {
		return store.Person{}, refuse(code, "there is no person named %q; add them first", words.Brief(name))
	}
	return people[i], nil
}

// checkFreeName keeps crows and people apart, since a mention or an author may be either.
func checkFreeName(tx store.Tx, name string) error {
	crows, err := tx.Crows()
	if err != nil {
		return err
	}
	if crow, ok := crows[words.Key(name)]; ok {
		return refuse(CodeExists, "%s is a crow's name; choose another", crow.Name)
	}
	switch person, err := findPerson(tx, name, CodeNotFound); {
	case err == nil:
		return refuse(CodeExists, "%s is a person's name; choose another", person)
	case CodeOf(err) != CodeNotFound:
		return err
	}
	return nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// now is the time as records keep it.
func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
