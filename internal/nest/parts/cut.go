// Package parts cuts a workflow's material into the named parts that its steps go through, reads each
// when its turn comes, and joins the answers into one file.
package parts

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/review"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// maxParts is how many parts of one kind a request may have, whatever calls it may make.
const maxParts = 10_000

var errTooMany = refusal.New(refusal.TooLarge, "the material has more than %d parts to go through; name fewer documents, or split the file", maxParts)

// Material is what a request brings and names.
type Material struct {
	Files     []record.File
	Documents []record.Document // of the room Library
	Library   int64
}

// Cut gives the parts of one kind, in order. A turn has room for so many tokens of its part.
func Cut(ctx context.Context, tx store.Tx, m Material, kind string, room int) (parts []record.Part, err error) {
	switch kind {
	case record.EachAttachment:
		return m.attachments()
	case record.EachRow:
		parts, err = m.rows(ctx, tx)
	default:
		parts, err = m.texts(ctx, tx, kind, room)
	}
	for i := range parts {
		parts[i].Each = kind
	}
	return parts, err
}

// Beside gives the attachments that no part was cut from, each as one part. Every step sees them whole.
func Beside(files []record.File, parts []record.Part) (beside []record.Part) {
	for n, file := range files {
		if !slices.ContainsFunc(parts, func(p record.Part) bool { return p.Version == 0 && p.File == n }) {
			beside = append(beside, whole(n, file))
		}
	}
	return beside
}

// Textless names the files and documents that gave no part, since they hold no text.
func (m Material) Textless(parts []record.Part) (names []string) {
	cut := map[int64]bool{}
	for _, part := range parts {
		cut[part.Version] = true
	}
	for _, file := range Beside(m.Files, parts) {
		names = append(names, file.Name)
	}
	for _, doc := range m.Documents {
		if !cut[doc.Version] {
			names = append(names, doc.Path)
		}
	}
	return names
}

func whole(n int, file record.File) record.Part {
	return record.Part{File: n, Name: file.Name, Tokens: prompt.FileTokens(file)}
}

func (m Material) attachments() ([]record.Part, error) {
	parts, ok := review.Parts(m.Files)
	if !ok {
		return nil, refusal.New(refusal.TooLarge, "a workflow takes a diff of at most %d files; send it in parts", review.MaxChanges)
	}
	for i, part := range parts {
		parts[i].Tokens = prompt.FileTokens(part.Of(m.Files))
	}
	return parts, nil
}

// texts cuts each file and each document into parts of at most so many tokens.
func (m Material) texts(ctx context.Context, tx store.Tx, kind string, room int) (parts []record.Part, err error) {
	if len(m.Documents) > maxParts {
		return nil, errTooMany
	}
	for n, file := range m.Files {
		if file.IsImage() && kind == record.EachDocument {
			parts = append(parts, whole(n, file))
		}
		parts = append(parts, named(record.Part{File: n, Name: file.Name}, kind, cutFile(ctx, file, kind, room))...)
	}
	for _, doc := range m.Documents {
		if len(parts) > maxParts || ctx.Err() != nil {
			break
		}
		pieces, err := m.cutDocument(ctx, tx, doc, kind, room)
		if err != nil {
			return nil, err
		}
		parts = append(parts, named(record.Part{Version: doc.Version, Name: doc.Path}, kind, pieces)...)
	}
	if len(parts) > maxParts {
		return nil, errTooMany
	}
	return parts, ctx.Err()
}

func cutFile(ctx context.Context, file record.File, kind string, room int) []record.Part {
	switch {
	case kind != record.EachSection:
		return cutText(file.Text, room)
	case strings.HasPrefix(file.Type, "text/"):
		return cutSections(file.Name, file.Text, room)
	default:
		return cutSections(file.Name, cmp.Or(extract.AsWritten(ctx, file.Name, file.Data), file.Text), room)
	}
}

// cutDocument gives runs of a document's passages, or sections of its own text where those would not keep its form.
func (m Material) cutDocument(ctx context.Context, tx store.Tx, doc record.Document, kind string, room int) ([]record.Part, error) {
	weigh := prompt.PassageTokens
	if kind == record.EachSection {
		data, err := tx.DocumentData(m.Library, doc)
		if text := extract.AsWritten(ctx, doc.Path, data); err != nil || text != "" {
			return cutSections(doc.Path, text, room), err
		}
		weigh = func(p record.Passage) int { return prompt.Tokens(p.Text) + 1 } // a section is shown as one text
	}
	passages, err := tx.DocumentPassages(m.Library, doc, 1, math.MaxInt32)
	return packPassages(passages, weigh, room), err
}

// named gives the pieces of a file its name, and each a place that tells it from the others: a section
// goes by its heading, where it has one.
func named(file record.Part, kind string, pieces []record.Part) []record.Part {
	heading := ""
	for i := range pieces {
		p := &pieces[i]
		p.File, p.Version, p.Name = file.File, file.Version, file.Name
		at := words.Brief(words.OneLine(p.At))
		switch p.At = fmt.Sprintf("part %d of %d", i+1, len(pieces)); {
		case len(pieces) == 1:
			p.At = ""
		case kind == record.EachSection && at != "" && at != heading:
			p.At, heading = at, at
		}
	}
	return pieces
}

// packPassages gives runs of passages. One that is half full ends where the document's next heading or page begins.
func packPassages(passages []record.Passage, weigh func(record.Passage) int, room int) (pieces []record.Part) {
	placeOf := func(p record.Passage) string {
		name, numbers := record.SplitPlace(p.At)
		if name == "" && !strings.HasPrefix(numbers, "line") {
			return numbers
		}
		return name
	}
	for len(passages) > 0 {
		end, tokens, atHeading := 1, []int{0, weigh(passages[0])}, 0
		for ; end < len(passages); end++ {
			if tokens[end] >= room/2 && placeOf(passages[end]) != placeOf(passages[end-1]) {
				atHeading = end
			}
			if tokens = append(tokens, tokens[end]+weigh(passages[end])); tokens[end+1] > room {
				break
			}
		}
		if end < len(passages) && atHeading > 0 {
			end = atHeading
		}
		pieces = append(pieces, record.Part{At: placeOf(passages[0]), Passages: [2]int{passages[0].N, passages[end-1].N}, Tokens: tokens[end]})
		passages = passages[end:]
	}
	return pieces
}
