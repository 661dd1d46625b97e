package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/tools/grant"
	"crows.example/crows/internal/turn/plug"
)

// runTools brings each call of the turn's newest step to a result, in order. basis is what the reply
// that asked for them was given, unless that was before a restart.
func (w *Worker) runTools(ctx context.Context, basis inspect.Turn) error {
	for {
		uses := w.Turn.Work.LastUses()
		i := slices.IndexFunc(uses, func(u record.ToolUse) bool { return u.State != record.Done })
		if i < 0 {
			return nil
		}
		var err error
		switch uses[i].State {
		case record.Asking:
			err = w.awaitApproval(ctx)
		case record.Allowed:
			err = w.runTool(ctx, i, basis)
		default: // it was running when its worker died
			err = w.finishUse(i, record.ToolOutput{Text: prompt.LostResult}, record.ErrOutcomeUnknown, w.Turn.Work.Files)
		}
		if err != nil {
			return err
		}
	}
}

// runTool notes that a tool is running before it runs, so that no later worker runs it again.
func (w *Worker) runTool(ctx context.Context, i int, basis inspect.Turn) error {
	if w.Open.Err() != nil {
		return refusal.ErrClosing
	}
	tool, err := w.stillGranted(ctx, w.Turn.Work.LastUses()[i].Tool)
	if err != nil {
		return err
	}
	if tool == nil {
		return w.finishUse(i, record.ToolOutput{Text: prompt.WithdrawnResult}, errWithdrawn, w.Turn.Work.Files)
	}
	if err := w.save(func(work *record.Work) { work.LastUses()[i].State = record.Running }); err != nil {
		return err
	}
	use := w.Turn.Work.LastUses()[i]
	w.report(record.TurnTool, use.Tool)

	w.clock.Start() // after a restart, no slot has started it yet
	ctx, cancel := w.clock.Bound(ctx)
	defer cancel()
	out, err := tool.Run(ctx, record.ToolInput{Arguments: json.RawMessage(use.Arguments), Nest: w.Thread.Room.Account(), Crow: w.Named().Crow, Person: w.Thread.Root().Author})
	files := w.Turn.Work.Files
	if out = storable(out, tool.Server); err == nil && out.Edit != nil {
		out.Made, err = w.writeFile(ctx, *out.Edit, basis)
	}
	if err == nil && len(out.Files)+len(out.Made) > 0 {
		files, err = w.readSaved(ctx, out)
	}
	switch {
	case err == nil:
		return w.finishUse(i, out, nil, files)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return w.finishUse(i, record.ToolOutput{Text: words.Storable(err.Error())}, err, w.Turn.Work.Files)
	}
}

// stillGranted gives a tool if the crow has it now, or nil: it may have lost it while the call waited.
func (w *Worker) stillGranted(ctx context.Context, id string) (*grant.Tool, error) {
	if err := w.Load(ctx); err != nil {
		return nil, err
	}
	crow, err := w.OwnCrow()
	if err != nil {
		return nil, err
	}
	box := w.offerTools(ctx, crow, w.situation(true, true, true)) // only a tool that was offered is asked for
	if i := slices.IndexFunc(box.tools, func(t grant.Tool) bool { return t.ID == id }); i >= 0 {
		return &box.tools[i], context.Cause(ctx)
	}
	return nil, context.Cause(ctx)
}

// storable readies a tool's output for the store. Only a built-in tool can name the passages of the
// nest's documents: any other's might be another nest's.
func storable(out record.ToolOutput, from grant.Server) record.ToolOutput {
	out.Text, out.Passages = words.Storable(out.Text), slices.Clone(out.Passages)
	if !from.BuiltIn {
		out.Listing, out.Finds, out.Query, out.Made, out.Edit = record.Listing{}, nil, nil, nil, nil
		for i, p := range out.Passages {
			out.Passages[i] = record.Outside(record.Passage{Path: words.Storable(p.Path), At: words.Storable(p.At), Text: words.Storable(p.Text)})
		}
	}
	return out
}

var errWithdrawn = errors.New("the crow no longer has the tool")

// finishUse stores a tool's output, and all the files that the turn has saved by now.
func (w *Worker) finishUse(i int, out record.ToolOutput, failure error, files []record.File) error {
	crow, _ := w.OwnCrow()
	size := w.Settings().SizeFor(crow)
	return w.save(func(work *record.Work) {
		use := &work.LastUses()[i]
		prompt.FitOutput(use, out, *work, size)
		use.State, use.Failed, use.Unknown, work.Files = record.Done, failure != nil, errors.Is(failure, record.ErrOutcomeUnknown), files
	})
}

// awaitApproval parks a turn until it is poked. It holds no slot, and its clock stands still.
func (w *Worker) awaitApproval(ctx context.Context) error {
	w.Store.Broadcast(store.News{Subject: store.Progress, Room: w.Turn.Room, Status: w.Named().StoredStatus()})
	defer w.clock.Pause()()
	ctx, cancel := w.UntilClosing(ctx)
	defer cancel()
	select {
	case <-w.Poked:
		return w.Load(ctx)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// readSaved checks a tool's files as those of a post are, together with the turn's earlier ones.
func (w *Worker) readSaved(ctx context.Context, out record.ToolOutput) ([]record.File, error) {
	var uploads []record.Upload
	for _, name := range slices.Sorted(maps.Keys(out.Files)) {
		uploads = append(uploads, record.Upload{Name: name, Data: out.Files[name]})
	}
	files, err := w.ReadFiles(plug.WithPerson(ctx, w.Thread.Root().Author), uploads)
	if err != nil {
		return nil, err
	}
	all, size := record.MergeFiles(w.Turn.Work.Files, append(files, out.Made...)), 0
	for _, file := range all {
		size += file.Size
	}
	switch limit := w.Settings().Limits.MaxAttachmentBytes; {
	case size > limit:
		return nil, fmt.Errorf("nothing was saved: the answer's files would have %d bytes, and MaxAttachmentBytes is %d; save less", size, limit)
	case len(all) > posts.MaxAttachments:
		return nil, fmt.Errorf("nothing was saved: an answer takes %d files; save fewer", posts.MaxAttachments)
	}
	return all, nil
}
