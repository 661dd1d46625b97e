// Package extract tells what kind of file an attachment or a document is, and what a model reads of it.
package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/semaphore"

	"crows.example/crows/internal/files/extract/office"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/turn/plug"
)

const (
	textType = "text/plain" // HTML and SVG too, so that no browser ever runs one
	pdfType  = "application/pdf"

	maxAttachedText = 8 << 20

	// A file gets more time the larger it is. A small file that is slow to read is hostile or broken.
	leastTime, timePerMiB, mostTime = 5 * time.Second, time.Minute, 90 * time.Second
)

// One large file is parsed at a time, so the limits on a file's memory also limit the process's. Small
// files have a turn of their own, so they never wait for a large one.
var parsingLarge, parsingSmall = semaphore.NewWeighted(1), semaphore.NewWeighted(1)

var errEmpty = errors.New("it is empty; check the file, or leave it out")

// Reader reads the files of one message, which share one limit on time.
type Reader struct {
	PDF plug.PDF // without it, PDFs are refused

	bytes int
	spent time.Duration
}

// Read makes a stored file of an upload, going by its content; only a mail and a notebook are known by
// their names. An error's text names the cause and the fix.
func (r *Reader) Read(ctx context.Context, name string, data []byte) (record.File, error) {
	file := record.File{Attachment: record.Attachment{Name: SafeName(name), Size: len(data)}, Data: data}
	var err error
	file.Type, file.Text, err = r.attachment(ctx, file.Name, data)
	if err == nil && file.IsImage() {
		file.Picture, err = r.picture(ctx, data)
	}
	if err != nil {
		return record.File{}, fmt.Errorf("cannot attach %s: %w", file.Name, err)
	}
	return file, nil
}

// picture gives what a model sees of an image, or nil where that is the image itself. Even one that
// fits is decoded, since one that is cut short would fail every later call of its nest.
func (r *Reader) picture(ctx context.Context, data []byte) ([]byte, error) {
	if r.allow(len(data)) <= 0 {
		return nil, r.charge(ctx, 0, context.DeadlineExceeded)
	}
	fitted, _, took, err := fit(data)
	if err := r.charge(ctx, took, err); err != nil || bytes.Equal(fitted, data) {
		return nil, err
	}
	return fitted, nil
}

func (r *Reader) attachment(ctx context.Context, name string, data []byte) (kind, text string, err error) {
	// A PDF may be plain ASCII, and a text may start like a GIF: hence this order.
	if isPDF(name, data) || office.IsZip(data) || isMail(name) || isNotebook(name) {
		kind, doc, err := r.outline(ctx, name, data, maxAttachedText, 0)
		if err != nil {
			return "", "", err
		}
		if doc.Empty() && kind == textType {
			return "", "", errEmpty
		}
		return kind, doc.Text(), nil
	}
	switch text, err = decode(name, data); {
	case err == nil && text == "":
		return "", "", errEmpty
	case err == nil:
		return textType, text, nil
	}
	if _, format, imageErr := imageHeader(data); format != "" {
		return "image/" + format, "", imageErr
	}
	return "", "", unsupported(name, data, err, "text, a PDF, a DOCX, XLSX or PPTX file, or a PNG, JPEG, GIF or WebP image")
}

// parse waits until no file of this size is being parsed, and runs read for the time that is left.
func (r *Reader) parse(ctx context.Context, size, limit int, read func(*outline.Outline) error) (*outline.Outline, error) {
	parsing := parsingSmall
	if size > 1<<20 {
		parsing = parsingLarge
	}
	if err := parsing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer parsing.Release(1)
	start := time.Now()
	timed, cancel := context.WithTimeout(ctx, r.allow(size))
	defer cancel()
	doc := outline.New(timed, limit)
	err := read(doc)
	return doc, r.charge(ctx, time.Since(start), cmp.Or(doc.Err(), err))
}

// allow gives the time for the next file.
func (r *Reader) allow(size int) time.Duration {
	r.bytes += size
	return min(leastTime+time.Duration(r.bytes>>10)*(timePerMiB>>10), mostTime) - r.spent
}

// charge notes the time that a file took, and explains an error that says it ran out.
func (r *Reader) charge(ctx context.Context, took time.Duration, err error) error {
	earlier := r.spent
	r.spent += took
	switch {
	case !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil:
		return err
	case earlier > time.Second:
		return fmt.Errorf("it and the files before it take more than %s to read; send fewer in one message", r.spent.Truncate(time.Second))
	}
	return fmt.Errorf("it takes more than %s to read; split it, and use the parts that matter", r.spent.Truncate(time.Second))
}

// Edition numbers the way in which files are read. Raise it in a release that reads some file
// differently, and stored documents are read again from their bytes.
const Edition = 1

const (
	maxNameBytes      = 255
	maxExtensionBytes = 16
)

// SafeName gives a name that can stand in a header, a prompt, a terminal or a folder: one line,
// with no path and nothing that reorders text.
func SafeName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, name)
	name = words.OneLine(name)
	if len(name) > maxNameBytes {
		ext := path.Ext(name)
		if len(ext) > maxExtensionBytes {
			ext = ""
		}
		name = strings.TrimSpace(strings.ToValidUTF8(name[:maxNameBytes-len(ext)], "")) + ext
	}
	if strings.Trim(name, ". ") == "" {
		return "attachment"
	}
	return name
}
