package worker

import (
	"encoding/json"
	"errors"

	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// How often a flawed reply goes back to its crow.
const answerReturns, draftReturns = 1, 2

// owed gives the fields that the turn's reply must have, and the name of the file that it is to be.
func (w *Worker) owed() (_ fields.Fields, file string) {
	switch w.Turn.Purpose {
	case record.ToDraft:
		step := workflow.Of(w.Thread, w.Request()).Step(w.Turn.Step)
		switch {
		case w.inBatch:
			return nil, ""
		case step.Join: // its reply is only a part of the file
			return step.Fields, ""
		}
		return step.Fields, step.File
	case record.ToAnswer, record.ToFinish:
		return w.Thread.Root().Fields, ""
	default:
		return nil, ""
	}
}

// schema gives the structured output that the turn's calls ask for, or nil. Quill has to be free to relay.
func (w *Worker) schema(spec CallSpec) json.RawMessage {
	if wanted, _ := w.owed(); spec.schema == nil && len(wanted) > 0 && w.Turn.Crow != record.Quill {
		return wanted.Schema()
	}
	return spec.schema
}

// inspect looks for flaws in a text that was written from the reply.
func (r *Reply) inspect(body string) inspect.Result {
	if r.found != nil && body == r.Body {
		return *r.found
	}
	return inspect.Reply(words.Storable(body), r.basis)
}

// Checked makes an entry of a message that was written from the reply, with its citations, its data
// and its flaws.
func (r *Reply) Checked(message record.Message) record.Entry {
	entry, found := record.Spoken(message), r.inspect(message.Body)
	entry.Citations, entry.Sources, entry.Data, entry.Flaws = found.Citations, found.Sources, found.Data, found.Flaws
	return entry
}

// sendBack inspects a reply. If that is flawed and its crow has another try, it stores it as one of
// the turn's steps, after which the next call tells the crow the flaws.
func (w *Worker) sendBack(r *Reply) (sent bool, err error) {
	r.found = new(r.inspect(r.Body))
	if r.found.Flaws == nil || r.Truncated || w.returnsLeft() <= 0 || w.hasStreamed(r) {
		return false, nil
	}
	r.stream.Retract()
	return true, w.save(func(work *record.Work) {
		work.AddStep(record.ToolStep{Text: words.Storable(r.Body), Flaws: r.found.Flaws}, r.layout)
	})
}

// hasStreamed reports whether a reply has reached a caller from whom it cannot be taken back.
func (w *Worker) hasStreamed(r *Reply) bool {
	aside := w.Thread.Room.Hidden
	return aside != nil && aside.Streamed && r.stream.Shown() != ""
}

func (w *Worker) returnsLeft() int {
	left := answerReturns
	switch {
	case w.Request().Mode == record.Conspiracy:
		return 0
	case w.Turn.Purpose == record.ToDraft:
		left = draftReturns
	}
	for _, step := range w.Turn.Work.Steps {
		if step.Flaws != nil {
			left--
		}
	}
	return left
}

// cannotAskAgain reports whether a call failed for lack of budget or room, so that no retry would help.
func cannotAskAgain(err error) bool {
	s, ok := errors.AsType[*stall.Error](err)
	return ok && (s.Code == record.StallBudget || s.Code == record.StallTooLong)
}
