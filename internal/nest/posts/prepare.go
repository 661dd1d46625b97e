// Package posts takes a message from a person, a schedule or a hook into a nest. It is prepared first,
// which may be slow and needs no lock, and then stored in one commit with the turns that it opens.
package posts

import (
	"context"
	"encoding/json"
	"time"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/nest/route"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/mention"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/turn/plug"
)

// Poster prepares and stores posts. It checks nobody's right to a nest.
type Poster struct {
	route.Router

	Threads *thread.Keeper
	PDF     plug.PDF
	Speaker Speaker
}

// Speaker gives a crow as its prompts are written for it.
type Speaker func(record.Crow, record.Mode, record.Cast) prompt.Speaker

const (
	maxKeyBytes = 255
	// MaxAttachments is how many files one message may have.
	MaxAttachments = 100
)

// Prepared is a post with all that can be worked out before the nest is locked.
type Prepared struct {
	record.Post

	Author string
	Since  time.Time // as in access.Viewer
	Prose  string    // Body without the places where a mention does not count
	Files  []record.File
	// The name of whichever posts it for the owner.
	Schedule, Hook string

	cut    Cut    // of a workflow's material,
	uncut  error  // or why that failed
	digest string // of a post that has a key
}

// Prepare checks a post and reads its files.
func (p *Poster) Prepare(ctx context.Context, author string, post record.Post) (Prepared, error) {
	if err := CheckSize(p.Limits(), post); err != nil {
		return Prepared{}, err
	}
	if words.Blank(post.Body) {
		return Prepared{}, refusal.New(refusal.Invalid, "the message is blank; write something in its body")
	}
	post.Body = words.Storable(post.Body)
	d := Prepared{Post: post, Author: author, Prose: mention.Prose(post.Body)}
	var err error
	d.Files, err = p.ReadFiles(plug.WithPerson(ctx, author), post.Attachments)
	if err != nil || post.Key == "" {
		return d, err
	}
	whole, err := json.Marshal(post)
	d.Key, d.digest = record.Digest([]byte(author+"/"+post.Key)), record.Digest(whole) // each person has their own keys
	return d, err
}

// CheckSize refuses a post that is past a limit.
func CheckSize(limits record.Limits, post record.Post) error {
	size, inputBytes := 0, 0
	for name, value := range post.Inputs {
		inputBytes += len(name) + len(value)
	}
	for _, upload := range post.Attachments {
		size += len(upload.Data)
	}
	switch {
	case len(post.Body) > limits.MaxBodyBytes:
		return refusal.New(refusal.TooLarge, "the message has %d bytes and MaxBodyBytes is %d; shorten it, or attach the text as a file", len(post.Body), limits.MaxBodyBytes)
	case size > limits.MaxAttachmentBytes:
		return refusal.New(refusal.TooLarge, "the attachments have %d bytes and MaxAttachmentBytes is %d; send less, or raise it", size, limits.MaxAttachmentBytes)
	case len(post.Attachments) > MaxAttachments:
		return refusal.New(refusal.TooLarge, "a message takes at most %d attachments, not %d; send fewer", MaxAttachments, len(post.Attachments))
	case inputBytes > limits.MaxBodyBytes:
		return refusal.New(refusal.TooLarge, "the inputs have %d bytes and MaxBodyBytes is %d; attach long texts as files", inputBytes, limits.MaxBodyBytes)
	case len(post.Key) > maxKeyBytes:
		return refusal.New(refusal.Invalid, "the idempotency key has %d bytes; use at most %d", len(post.Key), maxKeyBytes)
	}
	return nil
}

// ReadFiles gives attachments with what a model reads of each.
func (p *Poster) ReadFiles(ctx context.Context, uploads []record.Upload) ([]record.File, error) {
	var files []record.File
	reader := extract.Reader{PDF: p.PDF}
	for _, upload := range uploads {
		file, err := reader.Read(ctx, upload.Name, upload.Data)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, refusal.New(refusal.BadAttachment, "%v", err)
		}
		file.Text = words.Storable(file.Text)
		files = append(files, file)
	}
	return files, nil
}
