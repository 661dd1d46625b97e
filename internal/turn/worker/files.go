package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/files/write"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// A document's pictures are always attachments of its own message too, so that its next version and
// its preview need no other.

// draftFiles makes the file of a step's draft, and gives it before the pictures that it shows and the
// turn's other files.
func (w *Worker) draftFiles(ctx context.Context, step record.Step, r *Reply) ([]record.File, error) {
	saved, found := w.SavedFiles(r), r.found
	if step.File == "" || step.Join {
		return saved, nil
	}
	name, pictures := workflow.FileName(step, w.Turn.Item), picturesAmong(saved)
	if write.ShowsPictures(name) {
		earlier, err := w.picturesOf(ctx, workflow.Of(w.Thread, w.Request()).Sees(w.Turn)...)
		if err != nil {
			return nil, err
		}
		if len(pictures) > 0 || strings.Contains(found.File, "![") { // it has made its own choice
			earlier = slices.DeleteFunc(earlier, func(f record.File) bool { return !strings.Contains(found.File, f.Name) })
		}
		pictures = record.MergeFiles(earlier, pictures)
	}
	file, err := write.File(name, write.Content{Text: found.File, Data: found.Data, Citations: found.Citations, Flaws: found.Flaws, Pictures: pictures})
	if err != nil {
		return nil, stall.New(record.StallTooLong, "I "+err.Error()+".")
	}
	file.Origin = record.Drafted
	saved = slices.DeleteFunc(record.MergeFiles(pictures, saved), func(f record.File) bool { return f.Name == name })
	return append([]record.File{file}, saved...), nil
}

func picturesAmong(files []record.File) []record.File {
	return slices.DeleteFunc(slices.Clone(files), func(f record.File) bool { return !f.IsPicture() })
}

func (w *Worker) picturesOf(ctx context.Context, entries ...*record.Entry) (all []record.File, err error) {
	for _, entry := range entries {
		if !slices.ContainsFunc(entry.Attachments, record.Attachment.IsPicture) {
			continue
		}
		pictures, err := store.Transact(ctx, w.Store.Read, func(tx store.Tx) ([]record.File, error) { return store.Pictures(tx, w.Thread.Room, entry) })
		if err != nil && !errors.Is(err, store.ErrNotFound) { // it has just been erased
			return nil, err
		}
		all = record.MergeFiles(all, pictures)
	}
	return all, nil
}

// SavedFiles gives the files that the turn's tools have saved. Those that its crow wrote are made
// anew, with all the sources and charts that the turn has by its end.
func (w *Worker) SavedFiles(r *Reply) []record.File {
	files := slices.Clone(w.Turn.Work.Files)
	for i, file := range files {
		if file.Origin != record.Saved {
			continue
		}
		if remade, err := makeSaved(file.Name, file.Text, r.basis, files); err == nil { // or else it stays as it was made
			files[i] = remade
		}
	}
	return files
}

func makeSaved(name, text string, basis inspect.Turn, beside []record.File) (record.File, error) {
	basis.Fields, basis.File, basis.Saved = nil, "", []record.File{{Attachment: record.Attachment{Name: name}, Text: text, Origin: record.Saved}}
	found := inspect.Reply("", basis)
	return write.File(name, write.Content{Text: text, Citations: found.Citations, Flaws: found.Flaws, Pictures: picturesAmong(beside)})
}

// writeFile does what a crow asks of save_file or edit_file. It gives the file, and the pictures that
// come along from its last version. The crow reads an error.
func (w *Worker) writeFile(ctx context.Context, edit record.Edit, basis inspect.Turn) ([]record.File, error) {
	name, text := extract.SafeName(edit.Name), words.Storable(edit.New)
	var pictures []record.File
	if edit.Old != "" {
		last, along, err := w.lastVersion(ctx, edit.Name)
		if err != nil {
			return nil, err
		}
		if n := strings.Count(last.Text, edit.Old); n != 1 {
			return nil, fmt.Errorf("nothing was changed: %s holds that text %d times; copy words that stand there exactly once, with their Markdown", last.Name, n)
		}
		name, text, pictures = last.Name, strings.Replace(last.Text, edit.Old, text, 1), along
	}
	if words.Blank(text) {
		return nil, fmt.Errorf("%s would be empty; give its text", name)
	}
	file, err := makeSaved(name, text, basis, record.MergeFiles(pictures, w.Turn.Work.Files))
	return append([]record.File{file}, pictures...), err
}

// lastVersion finds a file among those that the turn has saved or sees, with its marks as the turn
// numbers them.
func (w *Worker) lastVersion(ctx context.Context, name string) (file record.File, pictures []record.File, err error) {
	named := func(a record.Attachment) bool { return words.Same(path.Base(a.Name), path.Base(name)) }
	var from *record.Entry
	if i := slices.IndexFunc(w.Turn.Work.Files, func(f record.File) bool { return named(f.Attachment) }); i >= 0 {
		file = w.Turn.Work.Files[i]
	} else if from, file, err = w.seenFile(ctx, named); err != nil {
		return file, nil, err
	}
	switch {
	case file.Name == "":
		return file, nil, fmt.Errorf("you see no file named %q; check its name, or write it with save_file", words.Brief(name))
	case file.Origin == "" && !strings.HasPrefix(file.Type, "text/"):
		return file, nil, fmt.Errorf("%s was not made from text here, so it cannot be edited; write a new file with save_file", file.Name)
	case from == nil:
		return file, nil, nil
	}
	if from.ByCrow() && write.ShowsPictures(file.Name) {
		pictures, err = w.picturesOf(ctx, from)
	}
	layout := *w.Turn.Work.Layout
	layout.Steps = len(w.Turn.Work.Steps)
	numbered := layout.Sources(w.Turn.Work.Steps)
	carried := cite.Carry(numbered, []*record.Entry{from})
	if err == nil && len(carried) > 0 {
		err = w.save(func(work *record.Work) { work.Layout.Carried = append(work.Layout.Carried, carried...) })
	}
	file.Text = cite.RenumberText(file.Source(), from.Sources, append(numbered, carried...))
	return file, pictures, err
}

// seenFile reads a file of a message in the turn's prompt: its own thread's, or else that of the
// message replied to, or else the newest.
func (w *Worker) seenFile(ctx context.Context, named func(record.Attachment) bool) (*record.Entry, record.File, error) {
	log, err := w.Library.TurnReader(ctx, w.Thread, w.Turn, w.Named().Crow)
	if err != nil {
		return nil, record.File{}, err
	}
	l, repliedTo := w.Turn.Work.Layout, record.SeqOf(w.Turn.Room, w.Thread.Root().RefersTo)
	seen, err := log.Entries(slices.Concat(l.Pins, l.Recalled, l.Quoted, l.Thread, l.Steers)...)
	if err == nil && l.From < l.To {
		var history []record.Entry
		history, err = log.History(l.From-1, l.To, int(l.To-l.From))
		seen = append(seen, slices.DeleteFunc(history, func(e record.Entry) bool { return !log.Sight().Remembers(&e) })...)
	}
	place := func(e record.Entry) int64 {
		if e.Seq == repliedTo {
			return w.Turn.Root*2 - 1
		}
		return e.Seq * 2
	}
	seen = slices.DeleteFunc(seen, func(e record.Entry) bool { return !slices.ContainsFunc(e.Attachments, named) })
	if err != nil || len(seen) == 0 {
		return nil, record.File{}, err
	}
	from := slices.MaxFunc(seen, func(a, b record.Entry) int { return cmp.Compare(place(a), place(b)) })
	file, err := store.Transact(ctx, w.Store.Read, func(tx store.Tx) (record.File, error) {
		return tx.File(w.Thread.Room, from.Seq, slices.IndexFunc(from.Attachments, named))
	})
	return &from, file, err
}
