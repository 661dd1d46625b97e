package messages

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/files/write"
	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// withFiles is a message with some of its files.
type withFiles struct {
	*record.Entry

	content write.Content // of the message itself
	file    record.File
}

// readWithFiles reads a message with its pictures, and with its n-th file if it has one.
func (v View) readWithFiles(ctx context.Context, nest, id string, n int) (withFiles, error) {
	return access.AtMessage(ctx, v.Viewer, v.Store.Read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (m withFiles, err error) {
		if entry.Erased {
			return m, refusal.New(refusal.NotFound, "the message is erased, and its files with it")
		}
		m = withFiles{Entry: entry, content: write.Content{Text: cmp.Or(entry.Partial, entry.Body), Citations: entry.Citations, Flaws: entry.Flaws}}
		if strings.Contains(entry.Body, "```markdown") || strings.Contains(entry.Body, "```md") {
			m.content.Text = inspect.Content("answer.md", entry.Body)
		}
		if entry.Outcome == nil { // a review's closing message says its data in words
			m.content.Data = entry.Data
		}
		if m.content.Pictures, err = store.Pictures(tx, room, entry); err == nil && n >= 0 && n < len(entry.Attachments) {
			m.file, err = tx.File(room, entry.Seq, n)
		}
		return m, err
	})
}

// As makes a file of a message, with its sources, charts and flaws. The kind is docx, html, xlsx or md.
func (v View) As(ctx context.Context, nest, id, kind string) (record.File, error) {
	m, err := v.readWithFiles(ctx, nest, id, -1)
	if err != nil {
		return record.File{}, err
	}
	if kinds := []string{"docx", "html", "xlsx", "md"}; !slices.Contains(kinds, kind) {
		return record.File{}, refusal.New(refusal.Invalid, "a message cannot be had as %q, only as %s; the page prints it to PDF", words.Brief(kind), words.List(kinds))
	}
	name := fmt.Sprintf("%s-%d", m.Author, m.Seq)
	if m.Step != "" && len(m.Attachments) > 0 {
		name = words.Stem(m.Attachments[0].Name)
	}
	file, err := write.File(name+"."+kind, m.content)
	if err != nil {
		return file, refusal.New(refusal.TooLarge, "%v", err)
	}
	return file, nil
}

// Preview shows a message's n-th file, from 0, as inert HTML. Below 0, it shows the message as a document.
func (v View) Preview(ctx context.Context, nest, id string, n int) (string, error) {
	m, err := v.readWithFiles(ctx, nest, id, n)
	if err != nil {
		return "", err
	}
	switch {
	case n < 0:
		return write.Preview("answer.html", m.content)
	case m.file.Name == "" || m.file.IsPicture():
		return "", refusal.New(refusal.NotFound, "the message has no file number %d that has a text", n)
	}
	m.content.Text, m.content.Data = m.file.Source(), nil
	return write.Preview(m.file.Name, m.content)
}
