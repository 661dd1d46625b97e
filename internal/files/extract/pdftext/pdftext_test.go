package pdftext

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// nested gives a small PDF whose page draws ten to the power of depth words.
func nested(depth int) []byte {
	pdf := "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj\n" +
		"3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Resources<</XObject<</X 5 0 R>>>>>> endobj\n"
	for i := range depth + 1 {
		content := strings.Repeat("/X Do ", 10)
		if i == depth {
			content = "BT /F 9 Tf (caw) Tj ET"
		}
		pdf += fmt.Sprintf("%d 0 obj <</Subtype/Form/BBox[0 0 99 99]/Resources<</XObject<</X %d 0 R>>>>/Length %d>> stream\n%s\nendstream endobj\n",
			4+i, 5+i, len(content), content)
	}
	return []byte(pdf + "trailer <</Root 1 0 R>>\n%%EOF")
}

func TestReading(t *testing.T) {
	// With no cache folder to be had, one reader loads PDFium from memory for every document.
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", "")
	r := newReader(interpreted, time.Hour)
	const baked = "The first office baked crème brûlée."

	read := func(ctx context.Context, data []byte, limit time.Duration) (string, error) {
		pages, _, err := r.read(ctx, data, limit)
		return strings.Join(pages, "\f"), err
	}

	for name, want := range map[string]string{
		"chromium.pdf":   "Walnut report\n" + baked + "\nWalnuts 1,200\nAcorns 35\fВороны помнят лица.",
		"mupdf.pdf":      baked,                     // object streams
		"japanese.pdf":   "カラスは顔を覚える。",              // a font that is not embedded
		"restricted.pdf": baked + "\nWalnuts 1,200", // AES-256, but no password to open it
		"mixed.pdf":      baked + "\nWalnuts 1,200\f",
		"form.pdf": "Name [f1: Zoë] Town [Where you live: Tromsø]\n[c1: checked] Rye [c2: not checked] Spelt\n" +
			"Small [size: L, checked] Large\nOven [oven: Wood fired]\nRemarks, if any [f3: Ring twice]\nUnfilled\n[note: Typed on top]",
	} {
		if got, err := read(t.Context(), sample(t, name), time.Hour); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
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

	if _, err := read(t.Context(), nested(12), 50*time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an endless page: got %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := read(ctx, nested(12), time.Hour); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a caller that gave up: got %v", err)
	}
	if got, err := read(t.Context(), sample(t, "mupdf.pdf"), time.Hour); got != baked {
		t.Errorf("after those: got %q, %v", got, err)
	}
}

func TestNothingStaysLoadedWhereThereIsACacheFolder(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		r := newReader(interpreted, linger)
		got, _, err := r.read(t.Context(), sample(t, "mupdf.pdf"), time.Hour)
		time.Sleep(2 * linger)
		r.busy <- struct{}{}
		if got == nil || r.inMemory != nil || r.pool != nil {
			t.Errorf("got %q, %v, in memory %v, and loaded %v", got, err, r.inMemory, r.pool)
		}
	})
}
