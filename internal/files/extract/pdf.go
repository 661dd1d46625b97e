package extract

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"crows.example/crows/internal/files/extract/outline"
)

// pdf marks where pages start, and says which have no text.
func (r *Reader) pdf(ctx context.Context, data []byte, limit int) (*outline.Outline, error) {
	if r.PDF == nil {
		return nil, errors.New("this program reads no PDFs; use the document's text instead")
	}
	pages, took, err := r.PDF(ctx, data, r.allow(len(data)))
	if err := r.charge(ctx, took, err); err != nil {
		return nil, err
	}
	doc := outline.New(ctx, limit)
	for i, text := range pages {
		at := fmt.Sprintf("page %d", i+1)
		switch {
		case len(pages) == 1:
			doc.Part(at, "")
		case strings.TrimSpace(text) == "":
			doc.Part(at, at+" has no text: it is blank or a picture")
		default:
			doc.Part(at, at)
		}
		addPage(doc, text)
	}
	return doc, doc.Err()
}

// addPage adds each row of a table on its own, so that no passage ends within one.
func addPage(doc *outline.Outline, text string) {
	from, at := 0, 0
	for line := range strings.Lines(text) {
		if strings.Contains(line, "| ") {
			doc.Paragraph(text[from:at])
			doc.Item(line)
			from = at + len(line)
		}
		at += len(line)
	}
	doc.Paragraph(text[from:])
}
