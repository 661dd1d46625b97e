// Package pdftext reads the text of PDFs with PDFium, which runs as WebAssembly: it needs no cgo,
// sees no files, and has bounded memory. Nothing stays loaded when no more documents come.
package pdftext

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
	"github.com/tetratelabs/wazero"
	"golang.org/x/sync/semaphore"

	"crows.example/crows/internal/files/extract/pdftext/layout"
	"crows.example/crows/internal/turn/plug"
)

const (
	maxPages     = 2000
	maxTextBytes = 32 << 20
	// maxObjects is how many drawn objects one PDFium may look at before a new one takes over.
	maxObjects = 100_000
	// keepLoaded is how long PDFium waits for another document: loading it costs more than reading most.
	keepLoaded = 2 * time.Second
	// shortestTurn is how long a document is read before it makes way for another person's.
	shortestTurn = 500 * time.Millisecond

	unreadable = "[this page could not be read: it is damaged, or too complex]"
	splitIt    = "split it, and use the pages that matter"
)

var (
	errDamaged   = errors.New("the PDF is damaged, or too complex to read; print it to a new PDF and use that")
	errEncrypted = errors.New("the PDF is encrypted; use a copy that opens without a password")
	errScan      = errors.New("the PDF has no text, as with a scan; run OCR on it, or attach its pages as images")
)

// pageTime gives the part of a document's time that one page may take.
func pageTime(limit time.Duration) time.Duration { return max(limit/3, 3*time.Second) }

var shared = newReader(wazero.NewRuntimeConfig, keepLoaded)

// Read is a plug.PDF. People who ask at the same time take turns, a few pages each.
func Read(ctx context.Context, data []byte, limit time.Duration) (pages []string, took time.Duration, err error) {
	return shared.read(ctx, plug.PersonOf(ctx), data, limit)
}

// reader has one document open at a time, so that its bound on memory is the process's.
type reader struct {
	engine

	queues     queues
	busy       *semaphore.Weighted // guards the engine, and serves those who wait in order
	idle       *time.Timer
	keepLoaded time.Duration
	turn       time.Duration
	pageTime   func(limit time.Duration) time.Duration
}

func newReader(runtime func() wazero.RuntimeConfig, keepLoaded time.Duration) *reader {
	r := &reader{
		engine: engine{runtime: runtime}, queues: queues{byPerson: map[string]*queue{}}, busy: semaphore.NewWeighted(1),
		keepLoaded: keepLoaded, turn: shortestTurn, pageTime: pageTime,
	}
	r.idle = time.AfterFunc(keepLoaded, func() {
		if r.busy.TryAcquire(1) { // otherwise the document that is being read sets the timer again
			r.unload()
			r.busy.Release(1)
		}
	})
	r.idle.Stop()
	return r
}

// job is a document as far as it has been read.
type job struct {
	data        []byte
	limit, took time.Duration
	layout      layout.Reader
	pages       []string
	count       int // of its pages; 0 until it has been opened
	size        int // of their text
}

func (r *reader) read(ctx context.Context, person string, data []byte, limit time.Duration) ([]string, time.Duration, error) {
	leave, err := r.queues.enter(ctx, person)
	if err != nil {
		return nil, 0, err
	}
	defer leave()
	j := &job{data: data, limit: limit}
	for j.count == 0 || len(j.pages) < j.count {
		if err := r.busy.Acquire(ctx, 1); err != nil {
			return nil, 0, err
		}
		done := make(chan error, 1)
		go func() { // compiling PDFium cannot be interrupted, and the caller need not wait for that
			err := r.takeTurn(ctx, j)
			r.busy.Release(1)
			r.idle.Reset(r.keepLoaded)
			done <- err
		}()
		select {
		case err = <-done:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
		if err != nil {
			return nil, j.took, err
		}
	}
	switch {
	case slices.ContainsFunc(j.pages, func(text string) bool { return text != unreadable && strings.Trim(text, "\uFFFD| \n") != "" }):
		layout.Rejoin(j.pages)
		return j.pages, j.took, nil
	case slices.Contains(j.pages, unreadable):
		return nil, j.took, errDamaged
	}
	return nil, j.took, errScan
}

// takeTurn reads a job's next pages with a new PDFium. It stops for another person's document,
// and after a page that failed, since that may have left PDFium broken.
func (r *reader) takeTurn(ctx context.Context, j *job) error {
	instance, err := r.instance()
	if err != nil {
		return fmt.Errorf("the PDF reader did not start (%w); use the document's text instead", err)
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, j.limit-j.took)
	defer cancel()
	stopWatching := context.AfterFunc(ctx, r.interrupt)
	overran, err := r.readPages(instance, j)
	_ = instance.Close()
	j.took += time.Since(start)
	if !stopWatching() {
		overran, err = true, ctx.Err()
	}
	if overran {
		r.unload()
	}
	return err
}

// readPages reports whether it interrupted PDFium for a page that took too long.
func (r *reader) readPages(instance pdfium.Pdfium, j *job) (overran bool, err error) {
	start := time.Now()
	doc, err := j.open(instance)
	if err != nil {
		return false, err
	}
	turn := max(r.turn, 5*time.Since(start)) // each turn opens the document again
	for len(j.pages) < j.count && doc.objects < maxObjects {
		alarm := time.AfterFunc(r.pageTime(j.limit), r.interrupt)
		text, err := doc.text(len(j.pages), &j.layout)
		overran = !alarm.Stop()
		if err != nil {
			j.pages = append(j.pages, unreadable)
			break
		}
		j.pages = append(j.pages, text)
		if j.size += len(text); j.size > maxTextBytes {
			return overran, fmt.Errorf("the PDF holds more than %d MiB of text; %s", maxTextBytes>>20, splitIt)
		}
		if overran || time.Since(start) >= turn && r.queues.contested() {
			break
		}
	}
	return overran, nil
}

func (j *job) open(instance pdfium.Pdfium) (*document, error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &j.data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return nil, errEncrypted
	} else if err != nil {
		return nil, errDamaged
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil || count.PageCount <= 0 {
		return nil, errDamaged
	}
	if count.PageCount > maxPages {
		return nil, fmt.Errorf("the PDF has %d pages, and the limit is %d; %s", count.PageCount, maxPages, splitIt)
	}
	j.count = count.PageCount
	return &document{Pdfium: instance, handle: opened.Document}, nil
}

// maxPageChars bounds the memory that a page's layout takes. A newspaper's page has 40,000.
const maxPageChars = 200_000

// document is an open PDF. Nothing in it needs closing, as its PDFium is thrown away.
type document struct {
	pdfium.Pdfium

	handle  references.FPDF_DOCUMENT
	form    references.FPDF_FORMHANDLE // made for the first field
	objects int                        // that have been looked at; each takes memory for as long as PDFium lives
}

// text gives the text of a page, counted from 0.
func (d *document) text(index int, reader *layout.Reader) (text string, err error) {
	defer func() {
		if recover() != nil { // nothing above this goroutine would, and a file must not end the server
			err = errDamaged
		}
	}()
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: d.handle, Index: index}}
	var drawn layout.Page
	if err := d.annotations(page, &drawn); err != nil {
		return "", err
	}
	loaded, err := d.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	count, err := d.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil || count.Count > maxPageChars {
		return "", errDamaged
	}
	if count.Count > 0 {
		found, err := d.drawings(page, &drawn)
		if err != nil {
			return "", err
		}
		if found.tooMany() {
			text = "\n[this page has too many drawings to tell whether any text is struck out]"
		}
		chars := characters{Pdfium: d.Pdfium, page: loaded.TextPage, rules: drawn.Rules}
		if drawn.Chars, err = chars.read(count.Count); err != nil {
			return "", err
		}
		// Some programs draw no spaces at all. Those that draw a letter at a time draw each space so too.
		if 4*len(found.texts) > count.Count || slices.ContainsFunc(drawn.Chars, func(c layout.Char) bool { return c.Rune == ' ' && !c.Inferred }) {
			drawn.Spaces = found.spaces
		}
	}
	text = reader.Text(drawn) + text
	_, err = d.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return text, err
}

func boxOf(r structs.FPDF_FS_RECTF) layout.Box { return boxBetween(r.Left, r.Bottom, r.Right, r.Top) }

func boxBetween(x1, y1, x2, y2 float32) layout.Box {
	return layout.Box{Left: float64(min(x1, x2)), Bottom: float64(min(y1, y2)), Right: float64(max(x1, x2)), Top: float64(max(y1, y2))}
}
