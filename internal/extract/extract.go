// Package extract tells what kind of file an attachment is, and what a model reads of it.
package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"crows.example/crows/internal/extract/textfile"
	"crows.example/crows/internal/plug"
	"crows.example/crows/internal/record"
)

const (
	textType = "text/plain" // HTML and SVG too, so that no browser ever runs one
	pdfType  = "application/pdf"

	// pdfHeaderWithin is how far into a file PDF readers look for its header.
	pdfHeaderWithin = 1024
)

// Read makes a stored file of an upload, going by its content and not its name. An error's text
// names the cause and the fix.
func Read(ctx context.Context, name string, data []byte, pdf plug.PDF) (record.File, error) {
	name = safeName(name)
	kind, text, err := read(ctx, name, data, pdf)
	if err != nil {
		return record.File{}, fmt.Errorf("cannot attach %s: %w", name, err)
	}
	return record.File{Attachment: record.Attachment{Name: name, Type: kind, Size: len(data)}, Data: data, Text: text}, nil
}

func read(ctx context.Context, name string, data []byte, pdf plug.PDF) (kind, text string, err error) {
	// A PDF may be plain ASCII, and a text may start like a GIF: hence this order.
	if isPDF(name, data) {
		if pdf == nil {
			return "", "", errors.New("this program reads no PDFs; attach the document's text instead")
		}
		text, err = pdf(ctx, data)
		return pdfType, text, err
	}
	switch text, err = textfile.Decode(data); {
	case err == nil && text == "":
		return "", "", errors.New("it is empty; check the file, or leave it out")
	case err == nil:
		return textType, text, nil
	}
	if _, format, imageErr := imageHeader(data); format != "" {
		return "image/" + format, "", imageErr
	}
	return "", "", unsupported(name, err)
}

// isPDF takes a late header only from a file that is named as a PDF, since a text may quote one.
func isPDF(name string, data []byte) bool {
	at := bytes.Index(data[:min(len(data), pdfHeaderWithin)], []byte("%PDF-"))
	return at == 0 || at > 0 && strings.EqualFold(path.Ext(name), ".pdf")
}

// unsupported says what to do with a file that is not text, for the given reason.
func unsupported(name string, reason error) error {
	fix := "convert it to one of these"
	switch strings.ToLower(path.Ext(name)) {
	case ".doc", ".docx", ".odt", ".pages", ".ppt", ".pptx", ".odp":
		fix = "export it as a PDF"
	case ".xls", ".xlsx", ".ods", ".numbers":
		fix = "export it as CSV"
	case ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp":
		fix = "export it as a JPEG or PNG"
	case ".zip", ".gz", ".tgz", ".tar", ".7z", ".rar":
		fix = "unpack it and attach the files"
	default:
		if !errors.Is(reason, textfile.ErrBinary) {
			return reason
		}
	}
	return fmt.Errorf("it is not text, a PDF or a PNG, JPEG, GIF or WebP image; %s", fix)
}
