package extract

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"crows.example/crows/internal/turn/plug"
)

const webpPixel = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"

func pictures(t *testing.T) (asPNG, asJPEG, asGIF string) {
	t.Helper()
	var p, j, g bytes.Buffer
	picture := image.NewGray(image.Rect(0, 0, 2, 2))
	if err := errors.Join(png.Encode(&p, picture), jpeg.Encode(&j, picture, nil), gif.Encode(&g, picture, nil)); err != nil {
		t.Fatal(err)
	}
	return p.String(), j.String(), g.String()
}

// pdfOf is a PDF reader that takes two seconds, or its limit.
func pdfOf(pages ...string) plug.PDF {
	return func(ctx context.Context, _ []byte, limit time.Duration) ([]string, time.Duration, error) {
		if limit < 2*time.Second {
			return nil, limit, context.DeadlineExceeded
		}
		return pages, 2 * time.Second, ctx.Err()
	}
}

func TestContentDecidesTheType(t *testing.T) {
	asPNG, asJPEG, asGIF := pictures(t)
	for _, c := range []struct{ name, data, kind, text string }{
		{"notes.md", "crème\n", "text/plain", "crème\n"},
		{"notepad.txt", "\xef\xbb\xbfcrème\r\nbrûlée", "text/plain", "crème\nbrûlée"},
		{"little.txt", "\xff\xfeh\x00\xe9\x00", "text/plain", "hé"},
		{"big.txt", "\xfe\xff\x00h\x00\xe9", "text/plain", "hé"},
		{"build.log", "\x1b[31mfailed\x1b[0m", "text/plain", "\x1b[31mfailed\x1b[0m"},
		{"page.html", "<script>go()</script>", "text/plain", "<script>go()</script>"},
		{"formats.txt", "GIF89a is old, as is %PDF-1.4", "text/plain", "GIF89a is old, as is %PDF-1.4"},
		{"misnamed.jpg", asPNG, "image/png", ""},
		{"photo", asJPEG, "image/jpeg", ""},
		{"loop.gif", asGIF, "image/gif", ""},
		{"pixel.webp", webpPixel, "image/webp", ""},
		{"stdin", "%PDF-1.7\n", "application/pdf", "its pages"},
		{"mailed.PDF", "\r\n%PDF-1.4\n", "application/pdf", "its pages"},
	} {
		file, err := (&Reader{PDF: pdfOf("its pages")}).Read(t.Context(), c.name, []byte(c.data))
		if err != nil || file.Type != c.kind || file.Text != c.text || file.Size != len(c.data) || string(file.Data) != c.data {
			t.Errorf("%s: got %s %q, %v; want %s %q", c.name, file.Type, file.Text, err, c.kind, c.text)
		}
	}
}

func TestARefusalNamesTheFileAndTheFix(t *testing.T) {
	asPNG, _, _ := pictures(t)
	for _, c := range []struct{ name, data, want string }{
		{"a.bin", "\x00\x01\x02", "not text, a PDF, a DOCX"},
		{"plan.DOCX", "PK\x03\x04\x00", "damaged"},
		{"locked.xlsx", "\xD0\xCF\x11\xE0\x00", "without a password"},
		{"sums.xls", "\xD0\xCF\x11\xE0\x00", "save it as XLSX"},
		{"old.csv", "name\ncr\xe8me\n", "line 2 is not UTF-8"},
		{"half.png", asPNG[:20], "damaged PNG"},
		{"blank.txt", "\xef\xbb\xbf", "is empty"},
		{"paper.pdf", "%PDF-1.7", "reads no PDFs"},
	} {
		_, err := (&Reader{}).Read(t.Context(), c.name, []byte(c.data))
		if err == nil || !strings.Contains(err.Error(), c.name) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestAPDFReadersErrorIsKept(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (&Reader{PDF: pdfOf()}).Read(ctx, "a.pdf", []byte("%PDF-1.7")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAPDFsPagesAreMarked(t *testing.T) {
	file, err := (&Reader{PDF: pdfOf("Rye", "", "Spelt")}).Read(t.Context(), "a.pdf", []byte("%PDF-1.7"))
	if want := "[page 1]\nRye\n\n[page 2 has no text: it is blank or a picture]\n\n[page 3]\nSpelt"; file.Text != want {
		t.Errorf("got %q, %v", file.Text, err)
	}
}

func TestAMessagesFilesShareTheirTime(t *testing.T) {
	r := Reader{PDF: pdfOf("Rye")}
	for i := range 3 {
		_, err := r.Read(t.Context(), "a.pdf", []byte("%PDF-1.7"))
		if refused := err != nil && strings.Contains(err.Error(), "more than 5s to read; send fewer"); refused != (i == 2) {
			t.Errorf("file %d: got %v", i+1, err)
		}
	}
	if _, err := r.Read(t.Context(), "large.pdf", append([]byte("%PDF-1.7"), make([]byte, 1<<20)...)); err != nil {
		t.Errorf("a large file brings time of its own, but got %v", err)
	}
}

func TestSafeName(t *testing.T) {
	for name, want := range map[string]string{
		"Zoë's notes.md":                  "Zoë's notes.md",
		"../../notes.md":                  "notes.md",
		`C:\Users\me\notes.md`:            "notes.md",
		"two\r\nlines\x1b.txt":            "two lines.txt",
		"report\u202efdp.txt":             "reportfdp.txt",
		"..":                              "attachment",
		"":                                "attachment",
		strings.Repeat("é", 200) + ".pdf": strings.Repeat("é", 125) + ".pdf",
	} {
		if got := SafeName(name); got != want {
			t.Errorf("SafeName(%q) = %q, want %q", name, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		got := SafeName(string(rapid.SliceOfN(rapid.Byte(), 0, 600).Draw(t, "name")))
		if got == "" || len(got) > maxNameBytes || !utf8.ValidString(got) || SafeName(got) != got ||
			strings.ContainsAny(got, `/\`) || strings.ContainsFunc(got, unicode.IsControl) {
			t.Fatalf("got %q", got)
		}
	})
}
