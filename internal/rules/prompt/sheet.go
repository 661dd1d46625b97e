package prompt

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/review"
)

// Log is the nest that a prompt is made from, as one turn sees it.
type Log interface {
	// Sight gives what the turn sees.
	Sight() record.Sight
	// Renames gives the nest's crows' changes of name.
	Renames() record.Renames
	// Entries gives those of the seqs that exist, in seq order.
	Entries(seqs ...int64) ([]record.Entry, error)
	// History gives the last entries with after < seq < before that the sight may remember, in seq order.
	History(after, before int64, limit int) ([]record.Entry, error)
	// Thread gives the thread that began at seq root.
	Thread(root int64) (record.Thread, error)
	// Files gives a message's files as a model gets them.
	Files(seq int64) ([]record.File, error)
	// Recall gives the messages below a seq that bear most on a text, best first.
	Recall(text string, before int64) ([]record.Entry, error)
	// Named gives those of some passages that still exist, in order.
	Named(names ...record.PassageName) ([]record.Passage, error)
	// Paths gives the paths of the documents up to a version, or with 0 of all, and their highest version.
	Paths(upTo int64) (paths []string, newest int64, err error)
	// Places gives the At of each passage of a document's version, or none if that is gone.
	Places(version int64) ([]string, error)
	// Tables tells of those of some tables that still exist.
	Tables(record.TableLayout) (record.TablesTold, error)
}

// Sheet is all that goes into a prompt. A call and its trace write out the same sheet, which is how
// a call's record can do without a copy of any message.
type Sheet struct {
	Preface
	Layout record.Layout

	crow     string
	reviews  bool        // its turn is a review
	turnItem record.Item // of its turn
	sight    record.Sight
	entries  map[int64]*record.Entry // those that the layout lists
	history  []*record.Entry
	files    map[int64][]record.File
	steps    []record.ToolStep // all of its turn's, including any that came after this call
	passages map[record.PassageName]record.Passage
	lists    map[record.Listing]list
	outlines []string // of Layout.Named.Outlined
	tables   record.TablesTold
	code     review.Change // the part of a change that it shows
	suffix   string        // that its tags end in; see chooseSuffix
}

func newSheet(log Log, turn record.Turn, crow string, preface Preface, layout record.Layout) *Sheet {
	return &Sheet{
		Preface: preface, Layout: layout, crow: crow, sight: log.Sight(), steps: turn.Work.Steps, turnItem: turn.Work.Item, reviews: turn.Purpose == record.ToReview,
		entries: map[int64]*record.Entry{}, files: map[int64][]record.File{}, passages: map[record.PassageName]record.Passage{},
		lists: map[record.Listing]list{},
	}
}

// ErrGone is what Reload gives for a nest that is being deleted.
var ErrGone = errors.New("a message of the prompt is gone")

// Reload makes the sheet that a crow had in a turn, from the log as it is now.
func Reload(log Log, turn record.Turn, crow string, preface Preface, l record.Layout) (*Sheet, error) {
	s, seqs := newSheet(log, turn, crow, preface, l), slices.Concat(l.Pins, l.Recalled, l.Quoted, l.Thread, l.Judged, l.Steers)
	for _, seq := range l.Thread {
		if seq < 0 {
			s.list(foldEntry(turn, int(-seq)))
		}
	}
	listed, err := log.Entries(slices.DeleteFunc(slices.Clone(seqs), func(seq int64) bool { return seq < 0 })...)
	if err != nil {
		return nil, err
	}
	for i := range listed {
		s.list(&listed[i])
	}
	if slices.ContainsFunc(seqs, func(seq int64) bool { return s.entries[seq] == nil }) {
		return nil, ErrGone
	}
	if l.From < l.To {
		history, err := log.History(l.From-1, l.To, int(l.To-l.From))
		if err != nil {
			return nil, err
		}
		for i := range history {
			if s.inHistory(&history[i], turn.Root) {
				s.history = append(s.history, &history[i])
			}
		}
	}
	return s, s.finish(log)
}

// list adds entries to the sheet, and gives their seqs for one of its layout's lists.
func (s *Sheet) list(entries ...*record.Entry) []int64 {
	var seqs []int64
	for _, entry := range entries {
		s.entries[entry.Seq] = entry
		seqs = append(seqs, entry.Seq)
	}
	return seqs
}

// inHistory reports whether a message belongs in the history of a turn of the thread at root:
// within its sight, and neither that thread's own nor shown elsewhere on the sheet.
func (s *Sheet) inHistory(entry *record.Entry, root int64) bool {
	return entry.Root != root && s.entries[entry.Seq] == nil && s.sight.Remembers(entry)
}

// finish reads the attachments and passages that the sheet shows, and readies it to be written out.
func (s *Sheet) finish(log Log) error {
	for entry := range s.all() {
		if shown, some := s.partsShown(entry); some && shown == nil || entry.FileTokens == 0 || slices.Contains(s.Layout.NoFiles, entry.Seq) {
			continue
		}
		files, err := log.Files(entry.Seq)
		if err != nil {
			return err
		}
		s.files[entry.Seq] = s.filesShown(entry, files)
		for i, file := range s.files[entry.Seq] {
			if s.isToldOf(entry.Seq, file.Name) {
				s.files[entry.Seq][i].Text = ""
			}
		}
	}
	for _, read := range []func(Log) error{s.readPassages, s.readLists, s.readOutlines, s.readTables} {
		if err := read(log); err != nil {
			return err
		}
	}
	s.rename(log.Renames()[:s.Layout.Renames])
	slices.SortStableFunc(s.history, func(a, b *record.Entry) int { return cmp.Compare(placeOf(a), placeOf(b)) })
	s.chooseSuffix()
	return nil
}

// ShowsFiles reports whether any message is shown with its files. A draft that is replied to is its file.
func (s *Sheet) ShowsFiles() bool {
	return len(s.files) > 0 || slices.ContainsFunc(s.Layout.Quoted, func(seq int64) bool { return s.entries[seq].Step != "" && s.entries[seq].Attachments != nil })
}

// placeOf keeps an answer that was asked for again beside its question, whatever was said since.
func placeOf(entry *record.Entry) int64 {
	if entry.ByCrow() && entry.Kind == record.Deliver && entry.First != 0 {
		return entry.First
	}
	return entry.Seq
}

// rename shows every crow by the name that it has by now.
func (s *Sheet) rename(renames record.Renames) {
	for i, entry := range s.history {
		s.history[i] = renames.Entry(entry)
	}
	for seq, entry := range s.entries {
		s.entries[seq] = renames.Entry(entry)
	}
}

// all yields each message of the sheet.
func (s *Sheet) all() iter.Seq[*record.Entry] {
	return slices.Values(slices.AppendSeq(slices.Clone(s.history), maps.Values(s.entries)))
}
