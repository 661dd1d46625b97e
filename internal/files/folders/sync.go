package folders

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
)

// Library holds the nests' documents, in this process or behind a server.
type Library interface {
	Documents(ctx context.Context, nest string) ([]record.Document, error)
	PutDocument(ctx context.Context, nest string, file record.Upload, folder string) (record.Document, error)
	DeleteDocument(ctx context.Context, nest, path string) error
}

// Outcome is what a Sync has done about a document.
type Outcome int

// The outcomes.
const (
	Unchanged Outcome = iota
	Added
	Replaced
	Removed
	Failed
)

// Event tells of one file or document.
type Event struct {
	Outcome Outcome
	Path    string
	Folder  string // as its listing's
	From    string // the other folder that a replaced document was synced from
	Err     error  // why it failed
}

// Sync puts files among a nest's documents. One that is run again reads only the files that look changed.
type Sync struct {
	Library  Library
	Nest     string
	Who      string
	MaxBytes int  // of one document
	Removes  bool // what an earlier Sync of the same folder added, and what has left that since
	Tell     func(Event)

	readings map[string]reading         // by a file's Source
	known    map[string]record.Document // by path
	taken    map[string]string          // by path: the file that this run has put there
	moved    map[move]int               // how many unchanged files
}

// reading is what was found in a file, which holds as long as the file looks the same.
type reading struct {
	info    fs.FileInfo
	digest  string
	refused error
}

// clockStep is the coarsest that file systems keep time. Within it, a second write may look like none.
const clockStep = 2 * time.Second

// move is from the folder that a document was synced from to the one that has it now.
type move struct{ from, to string }

// Run takes in some listings' files. It tells of a file that fails and goes on, and gives only an error
// that every other file would meet too.
func (s *Sync) Run(ctx context.Context, listings []Listing) error {
	docs, err := s.Library.Documents(ctx, s.Nest)
	if err != nil {
		return err
	}
	earlier := s.readings
	s.readings, s.known, s.taken, s.moved = map[string]reading{}, map[string]record.Document{}, map[string]string{}, map[move]int{}
	for _, doc := range docs {
		s.known[doc.Path] = doc
	}
	for _, listing := range listings {
		for _, file := range listing.Files {
			event, err := s.put(ctx, file, earlier[file.Source])
			if err = cmp.Or(err, ctx.Err()); err != nil {
				maps.Copy(s.readings, earlier)
				return err
			}
			event.Path, event.Folder = file.Path, file.Folder
			s.Tell(event)
		}
	}
	renamed := s.renames(docs)
	for _, doc := range docs {
		folder := cmp.Or(renamed[doc.Folder], doc.Folder)
		left := func(l Listing) bool { return l.Folder != "" && l.Folder == folder && l.Lacks(doc.Path) }
		if !s.Removes || s.taken[doc.Path] != "" || !slices.ContainsFunc(listings, left) {
			continue
		}
		if err := s.Library.DeleteDocument(ctx, s.Nest, doc.Path); err != nil && refusal.CodeOf(err) != refusal.NotFound {
			return err
		}
		s.Tell(Event{Outcome: Removed, Path: doc.Path, Folder: folder})
	}
	return nil
}

// renames gives the new names of folders by their old ones. A folder counts as renamed if it is gone,
// only this person synced it, and at least half of its documents have turned up unchanged in another.
func (s *Sync) renames(docs []record.Document) map[string]string {
	renamed := map[string]string{}
	for m, found := range s.moved {
		had := slices.DeleteFunc(slices.Clone(docs), func(doc record.Document) bool { return doc.Folder != m.from })
		shared := slices.ContainsFunc(had, func(doc record.Document) bool { return doc.AddedBy != s.Who })
		if _, err := os.Lstat(m.from); errors.Is(err, fs.ErrNotExist) && !shared && 2*found >= len(had) {
			renamed[m.from] = m.to
		}
	}
	return renamed
}

func failure(err error) (Event, error) { return Event{Outcome: Failed, Err: err}, nil }

// put adds a file unless the nest has it.
func (s *Sync) put(ctx context.Context, file File, last reading) (Event, error) {
	if other := s.taken[file.Path]; other == file.Source {
		return Event{}, nil
	} else if other != "" {
		return failure(fmt.Errorf("%s would take the place of %s; name the folder that holds both", file.Source, other))
	}
	s.taken[file.Path] = file.Source
	if size := file.info.Size(); size > int64(s.MaxBytes) {
		return failure(fmt.Errorf("%s has %s, and MaxDocumentBytes is %s; split it, or raise that guardrail", file.Source, humanize.IBytes(uint64(size)), humanize.IBytes(uint64(s.MaxBytes))))
	}
	old, had := s.known[file.Path]
	// A synced file belongs to the folder that synced it last, so that a renamed folder keeps its files.
	elsewhere := s.Removes && old.Folder != "" && file.Folder != "" && old.Folder != file.Folder
	if looksSame(last.info, file.info) && last.refused != nil {
		s.readings[file.Source] = last
		return failure(last.refused)
	} else if looksSame(last.info, file.info) && last.digest == old.SHA256 && !elsewhere {
		s.readings[file.Source] = last
		return Event{}, nil
	}

	// The file was looked at before it is read, so one that is still being written looks changed next time.
	now := reading{info: file.info}
	if time.Since(file.info.ModTime()).Abs() <= clockStep {
		now.info = nil
	}
	data, err := file.read(s.MaxBytes + 1)
	if err != nil {
		return failure(Unreadable(file.Source, err))
	}
	now.digest = record.Digest(data)
	s.readings[file.Source] = now
	same := old.SHA256 == now.digest
	if same && !elsewhere {
		return Event{}, nil
	}
	folder := ""
	if s.Removes || old.Folder == file.Folder { // or a later sync would no longer know it for its own
		folder = file.Folder
	}
	_, err = s.Library.PutDocument(ctx, s.Nest, record.Upload{Name: file.Path, Data: data}, folder)
	switch code := refusal.CodeOf(err); {
	case code == refusal.BadAttachment || code == refusal.Invalid:
		now.refused = err
		s.readings[file.Source] = now
		return failure(err)
	case code == refusal.TooLarge:
		return failure(err)
	case err != nil:
		return Event{}, err
	case same:
		s.moved[move{old.Folder, file.Folder}]++
		return Event{}, nil
	case !had:
		return Event{Outcome: Added}, nil
	case old.Folder != file.Folder:
		return Event{Outcome: Replaced, From: old.Folder}, nil
	default:
		return Event{Outcome: Replaced}, nil
	}
}

func looksSame(a, b fs.FileInfo) bool {
	return a != nil && os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size()
}

// read gives at most so many bytes. It stays within the folder, also if the file has become a link since it was listed.
func (f File) read(most int) ([]byte, error) {
	open := func() (*os.File, error) { return os.OpenInRoot(f.Folder, f.within) }
	if f.Folder == "" {
		open = func() (*os.File, error) { return os.Open(f.Source) }
	}
	file, err := open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(most)))
}
