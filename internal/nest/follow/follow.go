// Package follow keeps nests' documents in step with folders of the server's machine. It looks at them
// again and again, since network and container mounts tell of no change.
package follow

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"sync"
	"time"

	"crows.example/crows/internal/files/folders"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/turn/wait"
)

// Folder is an entry of folders in the settings.
type Folder struct {
	Path string // absolute
	Nest string // its name, now or earlier
}

// Status is how the last reading of a folder went.
type Status struct {
	Path   string    `json:"path"`
	ReadAt time.Time `json:"read_at,omitzero"` // when it could last be read
	Files  int       `json:"files"`
	Media  int       `json:"media,omitempty"` // of those, the pictures and recordings, which hold no text
	Failed int       `json:"failed,omitempty"`
	Errors []string  `json:"errors,omitempty"` // of the first that failed
}

func (s *Status) fail(err error) {
	const shown = 20
	if s.Failed++; len(s.Errors) < shown {
		s.Errors = append(s.Errors, err.Error())
	}
}

// media are files that any wiki has, so that they must not hide its real errors.
var media = regexp.MustCompile(`(?i)\.(png|jpe?g|gif|webp|avif|heic|bmp|tiff?|ico|mp[34]|m4[av]|mov|webm|mkv|avi|wav|ogg|flac)$`)

const (
	// Between two readings, a nest rests for restFactor times as long as the last took, within these bounds.
	shortestRest, longestRest = 3 * time.Second, 30 * time.Second
	restFactor                = 100
)

// Follower is safe for concurrent use. It works as the owner.
type Follower struct {
	Folders func() []Folder // as the settings have them now
	Catalog catalog.View
	Library library.View
	Log     *slog.Logger

	mu    sync.Mutex
	nests map[int64]*followed
}

// followed is one nest. Its folders are read together, so that two files of one path do not replace each other for ever.
type followed struct {
	turn chan struct{} // held while they are read, and for sync
	sync folders.Sync

	due      time.Time // these are guarded by Follower.mu
	statuses map[string]Status
}

// Run reads each nest's folders whenever it has rested, until ctx ends.
func (f *Follower) Run(ctx context.Context) {
	var readers sync.WaitGroup
	defer readers.Wait()
	for waited := error(nil); waited == nil; waited = wait.For(ctx, shortestRest) {
		byNest, _ := f.paths(ctx) // the store may answer next time
		for id := range byNest {
			n := f.nest(id)
			f.mu.Lock()
			if len(n.turn) == 0 && !time.Now().Before(n.due) {
				readers.Go(func() { _ = f.Read(ctx, id) }) // the statuses have its errors
			}
			f.mu.Unlock()
		}
	}
}

// paths gives the folders by the ID of their nest. One whose nest does not exist waits for that.
func (f *Follower) paths(ctx context.Context) (map[int64][]string, error) {
	byNest := map[int64][]string{}
	for _, folder := range f.Folders() {
		switch room, err := f.Catalog.NestKnownAs(ctx, folder.Nest); {
		case err == nil && !slices.Contains(byNest[room.ID], folder.Path):
			byNest[room.ID] = append(byNest[room.ID], folder.Path)
		case err != nil && refusal.CodeOf(err) != refusal.NotFound:
			return nil, err
		}
	}
	return byNest, nil
}

func (f *Follower) nest(id int64) *followed {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.nests == nil {
		f.nests = map[int64]*followed{}
	}
	if f.nests[id] == nil {
		f.nests[id] = &followed{
			turn: make(chan struct{}, 1), statuses: map[string]Status{},
			sync: folders.Sync{Library: f.Library, Nest: fmt.Sprint("@", id), Who: record.Owner, Removes: true},
		}
	}
	return f.nests[id]
}

// Read syncs a nest's folders now. It fails if one of them could not be read at all.
func (f *Follower) Read(ctx context.Context, nest int64) error {
	byNest, err := f.paths(ctx)
	paths := byNest[nest]
	if len(paths) == 0 {
		return err
	}
	n := f.nest(nest)
	select {
	case n.turn <- struct{}{}:
		defer func() { <-n.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	began := time.Now()
	statuses, err := n.read(ctx, paths, f.Library.Limits().MaxDocumentBytes)
	f.mu.Lock()
	defer f.mu.Unlock()
	n.due = time.Now().Add(min(restFactor*time.Since(began), longestRest))
	for _, s := range statuses {
		old := n.statuses[s.Path]
		if s.Failed > 0 && !slices.Equal(s.Errors, old.Errors) && ctx.Err() == nil {
			f.Log.Warn("not all of a followed folder could be read", "folder", s.Path, "error", s.Errors[0])
		}
		s.ReadAt = cmp.Or(s.ReadAt, old.ReadAt)
		n.statuses[s.Path] = s
	}
	return err
}

func (n *followed) read(ctx context.Context, paths []string, maxBytes int) (_ []Status, unread error) {
	statuses, listings := make([]Status, len(paths)), make([]folders.Listing, len(paths))
	for i, path := range paths {
		listings[i] = folders.List(path)
		statuses[i] = Status{Path: path, Files: len(listings[i].Files), ReadAt: record.Now()}
		for _, err := range listings[i].Failures {
			if statuses[i].fail(err); statuses[i].Files == 0 {
				statuses[i].ReadAt, unread = time.Time{}, err
			}
		}
	}
	n.sync.MaxBytes, n.sync.Tell = maxBytes, func(e folders.Event) {
		if e.Outcome != folders.Failed {
			return
		}
		s := &statuses[slices.IndexFunc(listings, func(l folders.Listing) bool { return l.Folder == e.Folder })]
		if media.MatchString(e.Path) {
			s.Media++
		} else {
			s.fail(e.Err)
		}
	}
	err := n.sync.Run(ctx, listings)
	for i := 0; err != nil && i < len(statuses); i++ {
		statuses[i].ReadAt = time.Time{}
		statuses[i].fail(err)
	}
	return statuses, cmp.Or(err, unread)
}

// Statuses gives a nest's folders, in the order of the settings.
func (f *Follower) Statuses(ctx context.Context, nest int64) ([]Status, error) {
	byNest, err := f.paths(ctx)
	n, statuses := f.nest(nest), []Status{}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, path := range byNest[nest] {
		s := n.statuses[path]
		s.Path = path
		statuses = append(statuses, s)
	}
	return statuses, err
}
