package test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/approvals"
	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// watchedStore counts what is read from a store, and may say that its nests have more documents.
type watchedStore struct {
	store.Store

	threads, passages, counts int
	moreDocuments             int
}

type watchedTx struct {
	store.Tx

	seen *watchedStore
}

func (s *watchedStore) Read(ctx context.Context, fn func(store.Tx) error) error {
	return s.Store.Read(ctx, func(tx store.Tx) error { return fn(watchedTx{tx, s}) })
}

func (tx watchedTx) Thread(room, root int64) (record.Thread, error) {
	tx.seen.threads++
	return tx.Tx.Thread(room, root)
}

func (tx watchedTx) DocumentPassages(room int64, doc record.Document, n, limit int) ([]record.Passage, error) {
	found, err := tx.Tx.DocumentPassages(room, doc, n, limit)
	tx.seen.passages += len(found)
	return found, err
}

func (tx watchedTx) CountDocuments(room int64) (int, error) {
	tx.seen.counts++
	count, err := tx.Tx.CountDocuments(room)
	return count + tx.seen.moreDocuments, err
}

func (r *rig) watched(who string) (*watchedStore, *access.Viewer) {
	s := &watchedStore{Store: store.Unwrap(r.store)}
	return s, &access.Viewer{Store: s, Limits: r.View().Limits, Who: who}
}

func (r *rig) addDocument(path, text string) (record.Document, error) {
	return r.View().Library.PutDocument(r.ctx, "n", crows.Upload{Name: path, Data: []byte(text)}, "")
}

func TestListingApprovalsReadsEachThreadOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		r.admit("bob")
		ada := must(r.SignIn(r.ctx, r.admit("ada")))
		r.brain.script("Munin", strings.Repeat("- an item\n", 5))
		r.brain.script("Hugin", "a draft")
		must(ada.Post(r.ctx, "n", crows.Post{Body: "go", Steps: []crows.Step{
			{ID: "list", Crow: "Munin", Task: "List."}, {ID: "one", Crow: "Hugin", Task: "Write.", Each: "list", Confirm: true},
		}}))
		synctest.Wait()
		for who, wanted := range map[string][]int{crows.Owner: {5, 1}, "ada": {5, 1}, "bob": {0, 0}} {
			seen, viewer := r.watched(who)
			view := approvals.View{Viewer: viewer}
			var ids []string
			for _, approval := range must(view.Approvals(r.ctx)) {
				ids = append(ids, approval.ID)
			}
			equal(t, "the IDs alone", must(view.IDs(r.ctx)), ids)
			equal(t, "approvals, and threads read for "+who, []int{len(ids), seen.threads}, wanted)
		}
	})
}

func TestReadingPartOfADocumentLoadsOnlyThat(t *testing.T) {
	r := newRig(t, three)
	doc := must(r.addDocument("long.txt", strings.Repeat("A line of some length, which says nothing new.\n", 5000)))
	seen, viewer := r.watched(crows.Owner)
	reader := (&library.Library{Store: seen}).Reader(r.ctx, must(viewer.RoomNamed(r.ctx, "n")), crows.Owner)
	holds(t, must(reader.ReadDocument("long.txt", "passage 7")).Text, fmt.Sprint("Passages 7 to 46 of ", doc.Passages))
	equal(t, "the last line", must(reader.ReadDocument("long.txt", "line 5000")).Passages[0].N, doc.Passages)
	_, err := reader.ReadDocument("long.txt", "page 9")
	holds(t, fmt.Sprint(err), "no such place", "!store")
	equal(t, "passages loaded in order", seen.passages, 40)
}

func TestANestHasALimitedNumberOfDocuments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		seen, viewer := r.watched(crows.Owner)
		put := func(path, text string) error {
			_, err := library.View{Viewer: viewer, Library: r.View().Library.Library}.PutDocument(r.ctx, "n", crows.Upload{Name: path, Data: []byte(text)}, "")
			return err
		}
		for _, path := range []string{"a.txt", "b.txt", "last.txt"} {
			check(put(path, "one"))
		}
		equal(t, "how often an import counts", seen.counts, 1)
		seen.moreDocuments = library.MaxDocuments - 3
		<-time.After(time.Second)
		holds(t, fmt.Sprint(put("more.bin", "\x00 is refused before it is read")), "50000 documents", "delete some")
		check(put("last.txt", "two"))
	})
}

func TestStoredDocumentsAreReadAgainOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, three)
		view := func() library.View { return r.View().Library }
		text := func(path string) string { return must(view().DocumentPassages(r.ctx, "n", path, 1, 0))[0].Text }
		must(r.addDocument("same.txt", "walnuts"))
		same, room := must(view().DocumentPassages(r.ctx, "n", "same.txt", 1, 0)), must(view().RoomNamed(r.ctx, "n")).ID
		stored := func(path, mediaType, data string, cut ...record.Passage) record.Document {
			doc := record.Document{Path: path, Type: mediaType, Folder: "wiki", AddedBy: "ada", AddedAt: record.Now()}
			return must(store.Unwrap(r.store).PutDocument(r.ctx, store.NewDocument{Document: doc, Room: room, Data: []byte(data), Cut: cut, Allow: func(store.Tx) error { return nil }}))
		}
		old := []record.Document{
			stored("broken.docx", "application/zip", "no zip", record.Passage{Text: "as it was"}),
			stored("power.html", "text/html", "<p>10<sup>3</sup> grains</p>", record.Passage{Text: "103 grains"}),
			stored("same.txt", "text/plain", "walnuts", same...),
		}
		restart := func() []record.Document {
			r.restart()
			pass(time.Minute)
			return must(view().Documents(r.ctx, "n"))
		}
		now := restart()
		for i, doc := range now {
			equal(t, doc.Path, []any{doc.Reader, doc.Version == old[i].Version, doc.Folder, doc.AddedBy, doc.AddedAt},
				[]any{extract.Edition, doc.Path != "power.html", "wiki", "ada", old[i].AddedAt})
		}
		equal(t, "texts", []string{text("broken.docx"), text("power.html")}, []string{"as it was", "10^3 grains"})
		holds(t, must(view().Passages(r.ctx, "n", "grains", 0))[0].Text, "10^3")

		marked := stored("power.html", "text/html", "<p>other</p>", record.Passage{Text: "read by this edition"})
		marked.Reader = extract.Edition
		r.write(func(tx store.Tx, room int64) error { return tx.SaveDocument(room, marked) })
		now[1] = marked
		equal(t, "after another start", restart(), now)
	})
}

func TestADocumentThatOnlyChangesFolderKeepsItsVersion(t *testing.T) {
	r, file := newRig(t, three), crows.Upload{Name: "nuts.txt", Data: []byte("Walnuts keep.")}
	first := must(r.PutDocument(r.ctx, "n", file, "/shed"))
	must(r.PutDocument(r.ctx, "n", file, "/barn"))
	now := must(r.View().Library.Documents(r.ctx, "n"))[0]
	equal(t, "version and folder", []any{now.Version, now.Folder}, []any{first.Version, "/barn"})
}
