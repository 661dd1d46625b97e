package extract

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"

	"crows.example/crows/internal/files/extract/htmltext"
	"crows.example/crows/internal/files/extract/office"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/files/extract/textfile"
	"crows.example/crows/internal/turn/plug"
)

const (
	maxDocumentText = 64 << 20
	documentKinds   = "text, a PDF, or a DOCX, XLSX or PPTX file"
)

var htmlStart = regexp.MustCompile(`(?i)^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b`)

// Passage is about a paragraph of a document, and where a person would look it up.
type Passage = outline.Passage

// Passages gives a document's media type, and its passages in order; an empty text file has none.
// Every kind of text is text/plain, and its name says how it is cut. Without pdf, PDFs are refused.
// An error's text names the cause and the fix, but not the file.
func Passages(ctx context.Context, name string, data []byte, pdf plug.PDF) (mediaType string, passages []Passage, err error) {
	var doc *outline.Outline
	r := Reader{PDF: pdf}
	if isPDF(name, data) || office.IsZip(data) {
		mediaType, doc, err = r.packed(ctx, name, data, maxDocumentText)
	} else {
		mediaType = textType
		doc, err = r.parse(ctx, len(data), maxDocumentText, func(doc *outline.Outline) error { return readText(name, data, doc) })
	}
	if err != nil {
		return "", nil, err
	}
	return mediaType, doc.Passages(), nil
}

func readText(name string, data []byte, doc *outline.Outline) error {
	text, err := decode(name, data)
	if err != nil {
		if _, format, _ := imageHeader(data); format != "" {
			return errors.New("it is a picture, which has no text to search; run OCR on it, or attach it to a message")
		}
		return unsupported(name, data, err, documentKinds)
	}
	if isHTML(name, data) {
		return htmltext.Read(text, doc)
	}
	switch extension(name) {
	case ".pdf", ".docx", ".xlsx", ".pptx", ".doc", ".xls", ".ppt", ".rtf": // such as an error page that was saved in its place
		return unsupported(name, data, textfile.ErrBinary, documentKinds)
	case ".csv", ".tsv":
		readRows(text, doc)
	case ".md", ".markdown", ".mdx":
		readMarkdown(text, doc)
	default:
		readLines(text, doc)
	}
	return nil
}

func isHTML(name string, data []byte) bool {
	ext := extension(name)
	return strings.HasPrefix(ext, ".htm") || ext == ".xhtml" || ext == "" && htmlStart.Match(data[:min(len(data), 1024)])
}

// decode gives a file's text. Only HTML can say that it is not Unicode, and what it is instead.
func decode(name string, data []byte) (string, error) {
	text, err := textfile.Decode(data)
	if err == nil || errors.Is(err, textfile.ErrBinary) || !isHTML(name, data) {
		return text, err
	}
	encoding, _, _ := charset.DetermineEncoding(data, "")
	if data, err = encoding.NewDecoder().Bytes(data); err != nil {
		return "", textfile.ErrBinary
	}
	return textfile.Decode(data)
}
