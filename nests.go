package crows

import (
	"context"
	"io"

	"crows.example/crows/internal/store"
)

// Messages gives a page of a nest's log, oldest first, and whether there is more in its direction.
func (f *Flock) Messages(ctx context.Context, nest string, page Page) (messages []Message, more bool, err error) {
	return f.view.Log.Messages(ctx, nest, page)
}

// Attachment gives a message's n-th file, from 0.
func (f *Flock) Attachment(ctx context.Context, nest, id string, n int) (Attachment, []byte, error) {
	file, pieces, err := f.view.Log.OpenAttachment(ctx, nest, id, n)
	if err != nil {
		return file, nil, err
	}
	data, err := io.ReadAll(pieces)
	return file, data, store.Explain(err)
}

// Pin puts a message into every later prompt of its nest, or takes it out again.
func (f *Flock) Pin(ctx context.Context, nest, id string, pinned bool) (Message, error) {
	return f.view.Log.Pin(ctx, nest, id, pinned)
}

// Erase removes a message's text and attachments from the log, search, traces and later prompts,
// with all that Crows copied or made from it. What others wrote about it stays, and so does its
// seq. Erasing a request that is still being answered cancels its thread.
func (f *Flock) Erase(ctx context.Context, nest, id string) (Message, error) {
	return f.view.Threads.Erase(ctx, nest, id)
}

// CreateTopic begins a conversation with a history of its own. The brief and the pins hold in all.
func (f *Flock) CreateTopic(ctx context.Context, nest string, topic NewTopic) (Topic, error) {
	return f.view.Topics.CreateTopic(ctx, nest, topic)
}

// PutDocument adds a file to a nest's documents, or replaces the one that has its name, which is a
// path such as hr/leave.md. Once it returns, the next question finds it. folder names the synced
// folder that it comes from, or is "".
func (f *Flock) PutDocument(ctx context.Context, nest string, file Upload, folder string) (Document, error) {
	return f.view.Library.PutDocument(ctx, nest, file, folder)
}

// Documents lists a nest's documents by path.
func (f *Flock) Documents(ctx context.Context, nest string) ([]Document, error) {
	return f.view.Library.Documents(ctx, nest)
}

// DeleteDocument removes a document. Its text leaves search, traces, later prompts and the store's files.
func (f *Flock) DeleteDocument(ctx context.Context, nest, path string) error {
	return f.view.Library.DeleteDocument(ctx, nest, path)
}
