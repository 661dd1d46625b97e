package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"crows.example/crows/internal/files/extract/htmltext"
	"crows.example/crows/internal/files/extract/mailfile"
	"crows.example/crows/internal/files/extract/office"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/files/extract/textfile"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/turn/plug"
)

const (
	maxDocumentText = 96 << 20
	documentKinds   = "text, a PDF, or a DOCX, XLSX or PPTX file"
	// maxNesting bounds files inside files, such as a sheet in a report that is attached to a mail.
	maxNesting = 3
)

// Passage is about a paragraph of a document, and where a person would look it up.
type Passage = outline.Passage

// Passages gives a document's media type, and its passages in order; an empty text file has none.
// Every kind of text is text/plain, and its name says how it is cut. Without pdf, PDFs are refused.
// An error's text names the cause and the fix, but not the file.
func Passages(ctx context.Context, name string, data []byte, pdf plug.PDF) (mediaType string, passages []Passage, err error) {
	if IsLockFile(name) {
		return "", nil, errors.New("it is the lock file that Office keeps beside an open document; add the document itself")
	}
	mediaType, doc, err := (&Reader{PDF: pdf}).outline(ctx, name, data, maxDocumentText, 0)
	if err != nil {
		return "", nil, err
	}
	return mediaType, doc.Passages(), nil
}

// AsWritten gives a file's text in a form that can be rewritten: an Office or HTML file as Markdown, and a
// Markdown or CSV file that may hold a table as it is. Their passages lack the formats, and name a table's
// columns again in every row. It gives "" for any other file, and for one that it cannot read.
func AsWritten(ctx context.Context, name string, data []byte) string {
	if office.IsZip(data) || isHTML(name, data) {
		doc, err := new(Reader).parse(ctx, len(data), maxDocumentText, func(doc *outline.Outline) error {
			doc.Markdown = true
			_, _, err := read(name, data, doc, 0)
			return err
		})
		if err != nil {
			return ""
		}
		return words.Storable(doc.Text())
	}
	if !isMarkdown(name) && !isCSV(name) {
		return ""
	}
	text, err := decode(name, data)
	if err != nil || isMarkdown(name) && !strings.Contains(text, "|") {
		return ""
	}
	return words.Storable(withoutPictures(text))
}

// outline reads a file of any kind, of at most limit bytes of text, that lies inside depth others.
func (r *Reader) outline(ctx context.Context, name string, data []byte, limit, depth int) (kind string, doc *outline.Outline, err error) {
	if isPDF(name, data) {
		doc, err = r.pdf(ctx, data, limit)
		return pdfType, doc, err
	}
	var attached []mailfile.Attachment
	doc, err = r.parse(ctx, len(data), limit, func(doc *outline.Outline) (err error) {
		kind, attached, err = read(name, data, doc, depth)
		return err
	})
	// Each attachment waits for its own turn, so that a mail full of PDFs holds nobody up.
	for i := 0; err == nil && i < len(attached); i++ {
		_, inner, unread := r.outline(ctx, attached[i].Name, attached[i].Data, doc.Room(), depth+1)
		if unread == nil {
			doc.Part(attached[i].Name, "attachment "+attached[i].Name)
			doc.Include(attached[i].Name, inner)
		} else {
			doc.Part(attached[i].Name, "")
			doc.Paragraph(fmt.Sprintf("[attachment %s is not read: %v]", attached[i].Name, unread))
		}
		err = cmp.Or(ctx.Err(), doc.Overflow())
	}
	return kind, doc, err
}

// read adds a file that is no PDF to an outline. It gives its media type, and a mail's attachments.
func read(name string, data []byte, doc *outline.Outline, depth int) (kind string, attached []mailfile.Attachment, err error) {
	switch {
	case depth > maxNesting:
		return "", nil, errors.New("it lies inside too many other files")
	case office.IsZip(data):
		kind, err = office.Read(data, doc, func(name string, data []byte, doc *outline.Outline) error {
			_, _, err := read(name, data, doc, depth+1)
			return err
		})
		if errors.Is(err, office.ErrOtherKind) {
			err = unsupported(name, data, textfile.ErrBinary, "a DOCX, XLSX or PPTX file")
		}
		return kind, nil, err
	case isMail(name):
		attached, err = mailfile.Read(data, doc)
		return textType, attached, err
	}
	return textType, nil, readText(name, data, doc)
}

func readText(name string, data []byte, doc *outline.Outline) error {
	text, err := decode(name, data)
	if err != nil {
		if _, format, _ := imageHeader(data); format != "" {
			return errors.New("it is a picture, which has no text to search; run OCR on it, or attach it to a message")
		}
		return unsupported(name, data, err, documentKinds)
	}
	switch {
	case isHTML(name, data):
		return htmltext.Read(text, doc)
	case endsIn(name, "pdf", "docx", "xlsx", "pptx", "doc", "xls", "ppt", "rtf"): // such as an error page that was saved in its place
		return unsupported(name, data, textfile.ErrBinary, documentKinds)
	case isCSV(name):
		readRows(text, doc)
	case isNotebook(name):
		return readNotebook(text, doc)
	case isMarkdown(name):
		doc.Expect(len(text) + len(text)/8)
		readMarkdown(withoutPictures(text), doc)
	default:
		doc.Expect(len(text) + len(text)/8)
		readLines(withoutPictures(text), doc)
	}
	return nil
}

// decode gives a file's text. Only HTML can say that it is not Unicode, and what it is instead.
func decode(name string, data []byte) (string, error) {
	if isHTML(name, data) {
		data = textfile.ToUTF8(data, "")
	}
	return textfile.Decode(data)
}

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
