// Package pdftext reads the text of PDFs with PDFium, which runs as WebAssembly: it needs no cgo,
// sees no files, and has bounded memory. Nothing stays loaded when no more documents come.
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
	maxTextBytes = 32 << 20
	// linger is how long PDFium waits for another document: loading it costs more than reading most.
	linger = 2 * time.Second

	split = "split it, and use the pages that matter"
)

var (
	errDamaged   = errors.New("the PDF is damaged, or too complex to read; print it to a new PDF and use that")
	errEncrypted = errors.New("the PDF is encrypted; use a copy that opens without a password")
	errScan      = errors.New("the PDF has no text, as with a scan; run OCR on it, or attach its pages as images")
)

var shared = newReader(wazero.NewRuntimeConfig, linger)

// Read is a plug.PDF.
func Read(ctx context.Context, data []byte, limit time.Duration) (pages []string, took time.Duration, err error) {
	return shared.read(ctx, data, limit)
}

// reader reads one document at a time, so that its bound on memory is the process's.
type reader struct {
	engine

	busy   chan struct{} // holding it gives the engine
	linger time.Duration
	idle   *time.Timer
}

func newReader(runtime func() wazero.RuntimeConfig, linger time.Duration) *reader {
	r := &reader{engine: engine{runtime: runtime}, busy: make(chan struct{}, 1), linger: linger}
	r.idle = time.AfterFunc(linger, func() {
		select {
		case r.busy <- struct{}{}:
			r.unload()
			<-r.busy
		default: // the document that is being read sets the timer again
		}
	})
	r.idle.Stop()
	return r
}

func (r *reader) read(ctx context.Context, data []byte, limit time.Duration) ([]string, time.Duration, error) {
	select {
	case r.busy <- struct{}{}:
	case <-ctx.Done():
		return nil, 0, ctx.Err()
	}
	var pages []string
	var took time.Duration
	done := make(chan error, 1)
	go func() { // compiling PDFium cannot be interrupted, and the caller need not wait for that
		var err error
		pages, took, err = r.run(ctx, data, limit)
		<-r.busy
		r.idle.Reset(r.linger)
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return pages, took, err
		}
	case <-ctx.Done():
	}
	return nil, 0, ctx.Err()
}

func (r *reader) run(ctx context.Context, data []byte, limit time.Duration) ([]string, time.Duration, error) {
	instance, err := r.instance()
	if err != nil {
		return nil, 0, fmt.Errorf("the PDF reader did not start (%w); use the document's text instead", err)
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	spare := context.AfterFunc(ctx, r.interrupt)
	pages, err := extract(instance, data)
	_ = instance.Close()
	if !spare() {
		r.unload()
		return nil, time.Since(start), ctx.Err()
	}
	return pages, time.Since(start), err
}

func extract(instance pdfium.Pdfium, data []byte) ([]string, error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return nil, errEncrypted
	} else if err != nil {
		return nil, errDamaged
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil || count.PageCount == 0 {
		return nil, errDamaged
	}
	if count.PageCount > maxPages {
		return nil, fmt.Errorf("the PDF has %d pages, and the limit is %d; %s", count.PageCount, maxPages, split)
	}

	doc := document{Pdfium: instance, handle: opened.Document}
	pages, size := make([]string, count.PageCount), 0
	for i := range pages {
		text, err := doc.text(requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}})
		if err != nil {
			return nil, errDamaged
		}
		pages[i] = tidy(text)
		if size += len(pages[i]); size > maxTextBytes {
			return nil, fmt.Errorf("the PDF holds more than %d MiB of text; %s", maxTextBytes>>20, split)
		}
	}
	if size == 0 {
		return nil, errScan
	}
	return pages, nil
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
