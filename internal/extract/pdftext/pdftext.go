// Package pdftext reads the text of PDFs with PDFium, which runs as WebAssembly: it needs no cgo,
// sees no files, and has bounded memory. Nothing is loaded between documents.
package pdftext

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/tetratelabs/wazero"
)

const (
	maxPages     = 2000
	maxTextBytes = 8 << 20
	timeLimit    = 30 * time.Second

	split = "split it, and attach the pages that matter"
)

var (
	errDamaged   = errors.New("the PDF is damaged, or too complex to read; print it to a new PDF and attach that")
	errEncrypted = errors.New("the PDF is encrypted; attach a copy that opens without a password")
	errScan      = errors.New("the PDF has no text, as with a scan; run OCR on it, or attach its pages as images")
)

var shared = newReader(wazero.NewRuntimeConfig, timeLimit)

// Read is a plug.PDF. It marks where pages start, and says which have no text.
func Read(ctx context.Context, data []byte) (string, error) { return shared.read(ctx, data) }

// reader reads one document at a time, so that its bound on memory is the process's.
type reader struct {
	engine

	limit time.Duration
	busy  chan struct{}
}

func newReader(runtime func() wazero.RuntimeConfig, limit time.Duration) *reader {
	return &reader{engine: engine{runtime: runtime}, limit: limit, busy: make(chan struct{}, 1)}
}

func (r *reader) read(ctx context.Context, data []byte) (string, error) {
	select {
	case r.busy <- struct{}{}:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	var text string
	done := make(chan error, 1)
	go func() { // compiling PDFium cannot be interrupted, and the caller need not wait for that
		defer func() { <-r.busy }()
		var err error
		text, err = r.run(ctx, data)
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return text, err
		}
	case <-ctx.Done():
	}
	return "", ctx.Err()
}

func (r *reader) run(ctx context.Context, data []byte) (string, error) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	instance, unload, err := r.load(ctx)
	if err != nil {
		return "", fmt.Errorf("the PDF reader did not start (%w); attach the document's text instead", err)
	}
	defer unload()

	timer := time.AfterFunc(r.limit, interrupt)
	text, err := extract(instance, data)
	if !timer.Stop() {
		return "", fmt.Errorf("the PDF takes more than %s to read; %s", r.limit, split)
	}
	return text, err
}

func extract(instance pdfium.Pdfium, data []byte) (string, error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return "", errEncrypted
	} else if err != nil {
		return "", errDamaged
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil || count.PageCount == 0 {
		return "", errDamaged
	}
	if count.PageCount > maxPages {
		return "", fmt.Errorf("the PDF has %d pages, and the limit is %d; %s", count.PageCount, maxPages, split)
	}

	pages, size := make([]string, count.PageCount), 0
	for i := range pages {
		page, err := instance.GetPageText(&requests.GetPageText{
			Page: requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}},
		})
		if err != nil {
			return "", errDamaged
		}
		pages[i] = tidy(page.Text)
		if size += len(pages[i]); size > maxTextBytes {
			return "", fmt.Errorf("the PDF holds more than %d MiB of text; %s", maxTextBytes>>20, split)
		}
	}
	if size == 0 {
		return "", errScan
	}
	return join(pages), nil
}

// tidy drops carriage returns, and the marks that PDFium puts where a line's end split a word.
func tidy(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '\uFFFE' || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text))
}

func join(pages []string) string {
	if len(pages) == 1 {
		return pages[0]
	}
	for i, text := range pages {
		if text == "" {
			pages[i] = fmt.Sprintf("[page %d has no text: it is blank or a picture]", i+1)
		} else {
			pages[i] = fmt.Sprintf("[page %d]\n%s", i+1, text)
		}
	}
	return strings.Join(pages, "\n\n")
}
