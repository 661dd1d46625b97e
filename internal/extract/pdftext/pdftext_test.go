package pdftext

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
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

	for name, want := range map[string]string{
		"chromium.pdf":   "[page 1]\nWalnut report\n" + baked + "\nWalnuts 1,200\nAcorns 35\n\n[page 2]\nВороны помнят лица.",
		"mupdf.pdf":      baked,                     // object streams
		"japanese.pdf":   "カラスは顔を覚える。",              // a font that is not embedded
		"restricted.pdf": baked + "\nWalnuts 1,200", // AES-256, but no password to open it
		"mixed.pdf":      "[page 1]\n" + baked + "\nWalnuts 1,200\n\n[page 2 has no text: it is blank or a picture]",
	} {
		if got, err := r.read(t.Context(), sample(t, name)); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}

	for want, data := range map[error][]byte{
		errScan:      sample(t, "scan.pdf"),
		errEncrypted: sample(t, "locked.pdf"),
		errDamaged:   sample(t, "chromium.pdf")[:900],
	} {
		if _, err := r.read(t.Context(), data); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}

	r.limit = 50 * time.Millisecond
	if _, err := r.read(t.Context(), nested(12)); err == nil || !strings.Contains(err.Error(), "takes more than 50ms") {
		t.Errorf("an endless page: got %v", err)
	}

	r.limit = time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := r.read(ctx, nested(12)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a caller that gave up: got %v", err)
	}
	if got, err := r.read(t.Context(), sample(t, "mupdf.pdf")); got != baked {
		t.Errorf("after those: got %q, %v", got, err)
	}
}

func TestNothingStaysLoadedWhereThereIsACacheFolder(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	r := newReader(interpreted, time.Hour)
	if got, err := r.read(t.Context(), sample(t, "mupdf.pdf")); got == "" || r.inMemory != nil {
		t.Errorf("got %q, %v, and in memory %v", got, err, r.inMemory)
	}
}
