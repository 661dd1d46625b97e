package catalog

import (
	"slices"

	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// FindPerson gives a person, or an error with this code.
func FindPerson(tx store.Tx, name string, code refusal.Code) (store.Person, error) {
	people, err := tx.People()
	if err != nil {
		return store.Person{}, err
	}
	i := slices.IndexFunc(people, func(p store.Person) bool { return words.Same(p.Name, name) })
	if i < 0 {
		return store.Person{}, refusal.New(code, "there is no person named %q; add them first", words.Brief(name))
	}
	return people[i], nil
}

// CheckFreeName keeps crows and people apart, since a mention or an author may be either.
func CheckFreeName(tx store.Tx, name string) error {
	crows, err := tx.Crows()
	if err != nil {
		return err
	}
	if crow, ok := crows[words.Key(name)]; ok {
		return refusal.New(refusal.Exists, "%s is a crow's name; choose another", crow.Name)
	}
	switch person, err := FindPerson(tx, name, refusal.NotFound); {
	case err == nil:
		return refusal.New(refusal.Exists, "%s is a person's name; choose another", person.Name)
	case refusal.CodeOf(err) != refusal.NotFound:
		return err
	}
	return nil
}
