package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/folders"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
)

const addHelp = `A folder's files keep their paths relative to it. Those that are hidden, unchanged, listed in a .gitignore
or linked from outside it are passed over. Any that cannot be read is named, and the exit code is then 1.`

func (a *app) docsAddCommand() *cobra.Command {
	return a.onDocuments(&cobra.Command{
		Use:     "add FILE|FOLDER...",
		Short:   "Add or replace documents",
		Long:    "Add or replace documents: text, code, Markdown, CSV, HTML, PDF, DOCX, XLSX, PPTX, mail and notebooks.\n\n" + addHelp,
		Example: "  crows docs add handbook.pdf wiki",
		Args:    takes(1, -1),
	}, func(ctx context.Context, c *client.Client, nest string, args []string) error {
		return (&docsRun{app: a, client: c, nest: nest}).run(ctx, args)
	})
}

func (a *app) docsSyncCommand() *cobra.Command {
	return a.onDocuments(&cobra.Command{
		Use:   "sync FILE|FOLDER...",
		Short: "Add a folder's documents, and remove those that have left it",
		Long: "Add documents as add does. Then remove what an earlier sync of the same folder added, and what is no\n" +
			"longer among its files. Nothing is removed for a folder that cannot be read.\n\n" + addHelp,
		Example: "  crows docs sync --nest support ~/wiki",
		Args:    takes(1, -1),
	}, func(ctx context.Context, c *client.Client, nest string, args []string) error {
		return (&docsRun{app: a, client: c, nest: nest, syncing: true}).run(ctx, args)
	})
}

// docsRun is one run of add or sync.
type docsRun struct {
	*app

	client  *client.Client
	nest    string
	syncing bool

	limit int // bytes of one document
	known map[string]crows.Document
	taken map[string]string // by path: the file that this run has put there
	moved map[move]int      // how many unchanged files

	added, replaced, unchanged, removed, failed int
}

// move is from the folder that a document was synced from to the one that has it now.
type move struct{ from, to string }

func (s *docsRun) run(ctx context.Context, args []string) error {
	me, err := s.client.Me(ctx)
	if err != nil {
		return err
	}
	docs, err := s.client.Documents(ctx, s.nest)
	if err != nil {
		return err
	}
	s.limit, s.known, s.taken, s.moved = me.Limits.MaxDocumentBytes, map[string]crows.Document{}, map[string]string{}, map[move]int{}
	for _, doc := range docs {
		s.known[doc.Path] = doc
	}
	listings, files := s.list(args)
	for i, file := range files {
		if s.log.Rich() {
			s.log.Status(s.log.Faint(fmt.Sprintf("%d of %d: %s", i+1, len(files), screen.Line(file.Path))))
		}
		if err := s.put(ctx, file); err != nil {
			return fmt.Errorf("%w; %d of %s are done, and the same command goes on from there", err, i, count(len(files), "file"))
		}
	}
	renamed := s.renames(docs, me.Name)
	for _, doc := range docs {
		left := func(l folders.Listing) bool {
			return l.Folder != "" && l.Folder == cmp.Or(renamed[doc.Folder], doc.Folder) && l.Lacks(doc.Path)
		}
		if !s.syncing || s.taken[doc.Path] != "" || !slices.ContainsFunc(listings, left) {
			continue
		}
		if err := s.client.DeleteDocument(ctx, s.nest, doc.Path); err != nil && crows.CodeOf(err) != crows.CodeNotFound {
			return err
		}
		s.removed++
		s.log.Printf("Removed %s\n", screen.Line(doc.Path))
	}
	return s.sumUp()
}

// renames gives the new names of folders by their old ones. A folder counts as renamed if it is gone,
// only this person synced it, and at least half of its documents have turned up unchanged in another.
func (s *docsRun) renames(docs []crows.Document, me string) map[string]string {
	renamed := map[string]string{}
	for m, found := range s.moved {
		had := slices.DeleteFunc(slices.Clone(docs), func(doc crows.Document) bool { return doc.Folder != m.from })
		shared := slices.ContainsFunc(had, func(doc crows.Document) bool { return doc.AddedBy != me })
		if _, err := os.Lstat(m.from); errors.Is(err, fs.ErrNotExist) && !shared && 2*found >= len(had) {
			renamed[m.from] = m.to
		}
	}
	return renamed
}

// list gives the files that the arguments stand for, and says what cannot be listed.
func (s *docsRun) list(args []string) (listings []folders.Listing, files []folders.File) {
	for _, arg := range args {
		for _, path := range matching(arg) {
			listing := folders.List(path)
			for _, err := range listing.Failures {
				s.fail(err)
			}
			for _, link := range listing.Links {
				s.log.Printf("%s\n", s.log.Faint("Passed over "+screen.Line(link)+": it links to no file of its folder."))
			}
			listings, files = append(listings, listing), append(files, listing.Files...)
		}
	}
	return listings, files
}

// put adds a file unless the nest has it. It gives only an error that every other file would meet too.
func (s *docsRun) put(ctx context.Context, file folders.File) error {
	if other := s.taken[file.Path]; other != "" {
		if other != file.Source {
			s.fail(fmt.Errorf("%s would take the place of %s; name the folder that holds both", file.Source, other))
		}
		return nil
	}
	s.taken[file.Path] = file.Source
	if file.Size > int64(s.limit) {
		s.fail(fmt.Errorf("%s has %s, and MaxDocumentBytes is %s; split it, or raise that guardrail", file.Source, humanize.IBytes(uint64(file.Size)), humanize.IBytes(uint64(s.limit))))
		return nil
	}
	data, err := os.ReadFile(file.Source)
	if err != nil {
		s.fail(folders.Unreadable(file.Source, err))
		return nil
	}
	old, had := s.known[file.Path]
	sum := sha256.Sum256(data)
	same := old.SHA256 == hex.EncodeToString(sum[:])
	// A synced file belongs to the folder that synced it last, so that a renamed folder keeps its files.
	moved := same && s.syncing && old.Folder != "" && file.Folder != "" && old.Folder != file.Folder
	if same && !moved {
		s.unchanged++
		return nil
	}
	folder := ""
	if s.syncing || old.Folder == file.Folder { // or a later sync would no longer know it for its own
		folder = file.Folder
	}
	_, err = s.client.PutDocument(ctx, s.nest, crows.Upload{Name: file.Path, Data: data}, folder)
	switch {
	case slices.Contains([]crows.Code{crows.CodeBadAttachment, crows.CodeTooLarge, crows.CodeInvalid}, crows.CodeOf(err)):
		s.fail(err)
	case err != nil:
		return err
	case moved:
		s.unchanged++
		s.moved[move{old.Folder, file.Folder}]++
	case !had:
		s.added++
		s.log.Printf("Added %s\n", screen.Line(file.Path))
	case old.Folder != "" && old.Folder != file.Folder:
		s.replaced++
		s.log.Printf("Replaced %s, which was synced from %s\n", screen.Line(file.Path), screen.Line(old.Folder))
	default:
		s.replaced++
		s.log.Printf("Replaced %s\n", screen.Line(file.Path))
	}
	return nil
}

func (s *docsRun) fail(err error) {
	s.failed++
	s.log.Printf("%s\n", s.log.Bad("crows: "+screen.Line(err.Error())))
}

func (s *docsRun) sumUp() error {
	s.log.Printf("") // takes the progress away
	summary := fmt.Sprintf("%d added, %d replaced, %d unchanged", s.added, s.replaced, s.unchanged)
	if s.syncing {
		summary += fmt.Sprintf(", %d removed", s.removed)
	}
	if s.failed > 0 {
		s.out.Printf("%s: %s, %d not read\n", s.nest, summary, s.failed)
		return errReported
	}
	s.out.Printf("%s: %s\n", s.nest, summary)
	return nil
}
