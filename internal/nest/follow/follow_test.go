package follow_test

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/testkit/sitetest"
	"crows.example/crows/internal/testkit/want"
)

type wiki struct {
	sitetest.Site
	*follow.Follower

	t    testing.TB
	path string
	nest int64
}

func newWiki(t testing.TB) wiki {
	w := wiki{Site: sitetest.New(t), t: t, path: t.TempDir()}
	view := w.Flock.View()
	nest, err := w.Flock.Nest(t.Context(), "n")
	w.Must(err)
	w.nest, w.Follower = nest.ID, &follow.Follower{Catalog: view.Catalog, Library: view.Library, Log: slog.New(slog.DiscardHandler),
		Folders: func() []follow.Folder {
			return []follow.Folder{{Path: w.path, Nest: "N"}, {Path: w.path, Nest: "not made yet"}}
		}}
	return w
}

func (w wiki) write(name, text string, at time.Time) {
	w.Must(os.WriteFile(filepath.Join(w.path, name), []byte(text), 0o600))
	w.Must(os.Chtimes(filepath.Join(w.path, name), at, at))
}

// holds gives each document's path and text.
func (w wiki) holds() (all string) {
	nest := fmt.Sprint("@", w.nest)
	docs, err := w.Library.Documents(w.t.Context(), nest)
	w.Must(err)
	for _, doc := range docs {
		_, data, err := w.Library.OpenDocument(w.t.Context(), nest, doc.Path)
		w.Must(err)
		text, err := io.ReadAll(data)
		w.Must(err)
		all += fmt.Sprintf("%s=%s;", doc.Path, text)
	}
	return all
}

func (w wiki) read() string {
	w.Must(w.Read(w.t.Context(), w.nest))
	return w.holds()
}

func (w wiki) status() follow.Status {
	all, err := w.Statuses(w.t.Context(), w.nest)
	w.Must(err)
	return all[0]
}

var longAgo = time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC)

func TestAChangeArrivesWithinAMinuteAlsoAfterARename(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWiki(t)
		w.write("a.md", "one", longAgo)
		go w.Run(t.Context())
		synctest.Wait()
		want.Equal(t, "at the start", w.holds(), "a.md=one;")
		_, err := w.Flock.UpdateNest(t.Context(), "n", crows.NestPatch{Name: new("renamed")})
		w.Must(err)
		w.Must(os.Rename(filepath.Join(w.path, "a.md"), filepath.Join(w.path, "b.md")))
		time.Sleep(time.Minute)
		synctest.Wait()
		want.Equal(t, "later", w.holds(), "b.md=one;")
	})
}

func TestOnlyAFileThatMayHaveChangedIsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWiki(t)
		w.write("old.md", "one", longAgo)
		w.write("writing.md", "ha  ", time.Now())
		w.read()
		w.write("old.md", "two", longAgo)
		w.write("writing.md", "half", time.Now())
		want.Equal(t, "with the same size and time", w.read(), "old.md=one;writing.md=half;")
		w.Must(w.Library.DeleteDocument(t.Context(), "n", "old.md"))
		want.Equal(t, "once the nest lacks it", w.read(), "old.md=two;writing.md=half;")
	})
}

func TestWhatCannotBeReadIsToldAndRemovesNothing(t *testing.T) {
	w, outside := newWiki(t), filepath.Join(t.TempDir(), "secret.md")
	w.Must(os.WriteFile(outside, []byte("secret"), 0o600))
	w.Must(os.Symlink(outside, filepath.Join(w.path, "link.md")))
	w.write("a.md", "one", longAgo)
	w.write("half.docx", "PK\x03\x04\x00\x00", longAgo)
	w.write("logo.PNG", "\x89PNG\x00\x00", longAgo)
	for range 2 {
		want.Equal(t, "documents", w.read(), "a.md=one;")
		want.Holds(t, fmt.Sprint(w.status().Errors), "half.docx", "!logo")
		want.Equal(t, "passed over", w.status().Media, 1)
	}
	read := w.status().ReadAt
	w.Must(os.RemoveAll(w.path))
	want.Holds(t, fmt.Sprint(w.Read(t.Context(), w.nest)), "cannot read "+w.path)
	want.Equal(t, "afterwards", []any{w.holds(), w.status().ReadAt, w.status().Failed}, []any{"a.md=one;", read, 1})
}

func BenchmarkAnUnchangedFolderOf10000Files(b *testing.B) {
	w := newWiki(b)
	for i := range 10_000 {
		w.write(fmt.Sprint(i, ".md"), "a note", longAgo)
	}
	w.Must(w.Read(b.Context(), w.nest))
	for b.Loop() {
		w.Must(w.Read(b.Context(), w.nest))
	}
}
