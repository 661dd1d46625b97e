// Package attach tells what kind of file an attachment is, and what a model reads of it.
package attach

import (
	"context"
	"fmt"
	"unicode/utf8"

	"crows.example/crows/internal/plug"
	"crows.example/crows/internal/store"
)

// Read makes a stored file of an upload. An error's text names the cause and the fix.
func Read(ctx context.Context, name string, data []byte, pdf plug.PDF) (store.File, error) {
	if !utf8.Valid(data) {
		return store.File{}, fmt.Errorf("%s is not text", name)
	}
	return store.File{Attachment: store.Attachment{Name: name, Type: "text/plain", Size: len(data)}, Data: data, Text: string(data)}, nil
}
