package pdftext

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tetratelabs/wazero"
)

// interpreted spares the tests the compiler's seconds.
var interpreted = wazero.NewRuntimeConfigInterpreter

func sample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// pdfOf gives a PDF with a page for each content stream. Drawing /X takes for ever: it holds 10^12 words.
func pdfOf(pageExtra string, contents ...string) []byte {
	const depth = 12
	var pdf, kids strings.Builder
	stream := func(n int, keys, content string) {
		fmt.Fprintf(&pdf, "%d 0 obj <<%s/Length %d>> stream\n%s\nendstream endobj\n", n, keys, len(content), content)
	}
	resources := func(x int) string {
		return fmt.Sprintf("/Resources<</XObject<</X %d 0 R/Line 3 0 R>>/Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>", x)
	}
	stream(3, "/Subtype/Form/BBox[0 0 99 99]", "0 0 11 0.5 re f")
	for i := range depth {
		stream(4+i, "/Subtype/Form/BBox[0 0 99 99]"+resources(5+i), strings.Repeat("/X Do ", 10))
	}
	stream(4+depth, "/Subtype/Form/BBox[0 0 99 99]", says("caw"))
	for i, content := range contents {
		fmt.Fprintf(&kids, "%d 0 R ", 100+2*i)
		if content != missing {
			fmt.Fprintf(&pdf, "%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents %d 0 R%s%s>> endobj\n", 100+2*i, 101+2*i, resources(4), pageExtra)
			stream(101+2*i, "", content)
		}
	}
	return fmt.Appendf(nil, "%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Count %d/Kids[%s]>> endobj\n%strailer <</Root 1 0 R>>\n%%%%EOF",
		len(contents), &kids, &pdf)
}

// These are contents for pdfOf.
const endless, missing = "/X Do", ""

func says(text string) string { return "BT /F 10 Tf 10 50 Td (" + text + ") Tj ET " }

// seen is what testdata/seen.html shows. Chromium and LibreOffice each printed it.
const seen = `The tank holds 10^4 litres of H2O, and 101_2 is five.
Notice [struck out: shall] may be [struck out: 30] 60 days.
Order AB-1200 was re-signed.
Date | Item | Out | In
Date: 02/03 | Item: Rye flour | Out: 310.00
Date: 05/03 | Item: Market | In: 1,250.00
سعر الخبز 12.50 درهما (خلال الأسبوع) من 2026-03-01.
שָׁלוֹם, המחיר 20% פחות ב-2026.`

func TestReading(t *testing.T) {
	// With no cache folder to be had, one reader loads PDFium from memory for every document.
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", "")
	r := newReader(interpreted, time.Hour)
	const baked = "The first office baked crème brûlée."

	read := func(ctx context.Context, data []byte, limit time.Duration) (string, error) {
		pages, _, err := r.read(ctx, "", data, limit)
		return strings.Join(pages, "\f"), err
	}

	for name, want := range map[string]string{
		"chromium.pdf":   "Walnut report\n" + baked + "\nWalnuts | 1,200\nAcorns | 35\fВороны помнят лица.",
		"mupdf.pdf":      baked,                       // object streams
		"japanese.pdf":   "カラスは顔を覚える。",                // a font that is not embedded
		"restricted.pdf": baked + "\nWalnuts | 1,200", // AES-256, but no password to open it
		"mixed.pdf":      baked + "\nWalnuts | 1,200\f",
		"form.pdf": "Name | [f1: Zoë] | Town | [Where you live: Tromsø]\n[c1: checked] Rye | [c2: not checked] Spelt\n" +
			"Small | [size: L, checked] Large\nOven | [oven: Wood fired]\nRemarks, if any\n[f3: Ring twice]\nUnfilled\n[note: Typed on top]",
		"seen-chromium.pdf":    seen,
		"seen-libreoffice.pdf": seen,
	} {
		if got, err := read(t.Context(), sample(t, name), time.Hour); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}

	for want, data := range map[string][]byte{
		"[struck out: 30] 60":          pdfOf("", says("3060")+"1 0 0 1 10 53 cm /Line Do"),
		"30 [struck out: 60]":          pdfOf("/Annots[<</Subtype/StrikeOut/Rect[21 48 33 58]/QuadPoints[21 58 33 58 21 48 33 48]>>]", says("3060")),
		"Rye flour\nSpelt":             pdfOf("/Rotate 90", "BT /F 10 Tf 0 1 -1 0 20 10 Tm (Rye flour) Tj 0 -12 Td (Spelt) Tj ET"),
		"Rye\f" + unreadable + "\fOat": pdfOf("", says("Rye"), missing, says("Oat")),
	} {
		if got, err := read(t.Context(), data, time.Hour); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}

	loaded := r.pool
	for want, data := range map[error][]byte{
		errScan:      sample(t, "scan.pdf"),
		errEncrypted: sample(t, "locked.pdf"),
		errDamaged:   sample(t, "chromium.pdf")[:900],
	} {
		if _, err := read(t.Context(), data, time.Hour); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if loaded == nil || r.pool != loaded {
		t.Error("PDFium was loaded again between documents")
	}

	if _, err := read(t.Context(), pdfOf("", endless), 50*time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an endless page: got %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := read(ctx, pdfOf("", endless), time.Hour); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a caller that gave up: got %v", err)
	}
	if got, err := read(t.Context(), sample(t, "mupdf.pdf"), time.Hour); got != baked {
		t.Errorf("after those: got %q, %v", got, err)
	}
}

func TestAnEndlessPageCostsOnlyItself(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", "")
	r := newReader(interpreted, time.Hour)
	page := 0
	r.pageTime = func(limit time.Duration) time.Duration {
		if page++; page == 2 {
			return 50 * time.Millisecond
		}
		return limit
	}
	got, _, err := r.read(t.Context(), "", pdfOf("", says("Rye"), endless, says("Oat")), time.Hour)
	if want := []string{"Rye", unreadable, "Oat"}; !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestPeopleTakeTurns(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		r := newReader(interpreted, keepLoaded)
		r.turn = 0
		_ = r.busy.Acquire(t.Context(), 1) // until all are waiting
		finished := make(chan string, 3)
		for _, words := range [][]string{{"ada", "b", "c", "d"}, {"ada", "again"}, {"bob"}} {
			go func() {
				var contents []string
				for _, word := range words {
					contents = append(contents, says(word))
				}
				pages, _, _ := r.read(t.Context(), words[0], pdfOf("", contents...), time.Hour)
				finished <- strings.Join(pages, " ")
			}()
			synctest.Wait()
		}
		r.busy.Release(1)
		if got, want := []string{<-finished, <-finished, <-finished}, []string{"bob", "ada b c d", "ada again"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		time.Sleep(2 * keepLoaded)
		if len(r.queues.byPerson) > 0 {
			t.Errorf("queues are left: %v", r.queues.byPerson)
		}
	})
}

func TestNothingStaysLoadedWhereThereIsACacheFolder(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		r := newReader(interpreted, keepLoaded)
		got, _, err := r.read(t.Context(), "", sample(t, "mupdf.pdf"), time.Hour)
		time.Sleep(2 * keepLoaded)
		_ = r.busy.Acquire(t.Context(), 1)
		if got == nil || r.inMemory != nil || r.pool != nil {
			t.Errorf("got %q, %v, in memory %v, and loaded %v", got, err, r.inMemory, r.pool)
		}
	})
}
