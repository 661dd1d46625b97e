package crows

import (
	"context"
)

// Crows gives every crow: Quill, then the others by name.
func (f *Flock) Crows(ctx context.Context) ([]Crow, error) {
	return f.view.Catalog.Crows(ctx)
}

// Crow gives one crow.
func (f *Flock) Crow(ctx context.Context, name string) (Crow, error) {
	return f.view.Catalog.Crow(ctx, name)
}

// PutCrow creates or replaces a crow, and gives it as stored. A name keeps its first spelling.
func (f *Flock) PutCrow(ctx context.Context, crow Crow) (Crow, error) {
	return f.view.Catalog.PutCrow(ctx, crow)
}

// DeleteCrow removes a crow from the flock and from every nest. Its messages stay, and the turns
// that it owes stall with unknown_crow.
func (f *Flock) DeleteCrow(ctx context.Context, name string) error {
	return f.view.Catalog.DeleteCrow(ctx, name)
}

// Nests gives the nests that the caller may see, oldest first.
func (f *Flock) Nests(ctx context.Context) ([]Nest, error) {
	return f.view.Catalog.Nests(ctx)
}

// Nest gives one nest.
func (f *Flock) Nest(ctx context.Context, name string) (Nest, error) {
	return f.view.Catalog.Nest(ctx, name)
}

// CreateNest makes a nest, and gives it as stored.
func (f *Flock) CreateNest(ctx context.Context, nest Nest) (Nest, error) {
	return f.view.Catalog.CreateNest(ctx, nest)
}

// UpdateNest changes a nest, and gives it as stored. Turns that are owed stay owed, except to
// a person who is taken out.
func (f *Flock) UpdateNest(ctx context.Context, name string, patch NestPatch) (nest Nest, err error) {
	return f.view.Catalog.UpdateNest(ctx, name, patch)
}

// DeleteNest removes a nest with its whole log, and stops its calls. Its usage stays.
func (f *Flock) DeleteNest(ctx context.Context, name string) error {
	return f.view.Catalog.DeleteNest(ctx, name)
}

// AddPerson gives a new person's token. Only its hash is kept, so it cannot be shown again.
func (f *Flock) AddPerson(ctx context.Context, name string) (token string, err error) {
	return f.view.People.AddPerson(ctx, name)
}

// RemovePerson revokes a person's token, takes them out of every nest, cancels their threads and
// ends their subscriptions. Their messages stay.
func (f *Flock) RemovePerson(ctx context.Context, name string) error {
	return f.view.People.RemovePerson(ctx, name)
}
