package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/call"
)

// Work calls the turn's crow until it has a reply to store. The crow is called again after the tools
// that it asks for have run, and after a flawed reply has gone back to it.
func (w *Worker) Work(ctx context.Context, shown reply.Preview, instruct func(prompt.Speaker) prompt.Instructions) (*Reply, error) {
	material, err := w.gather(ctx)
	if err != nil {
		return nil, err
	}
	var flawed *Reply      // the last that went back, which is better than none
	var basis inspect.Turn // of the last reply
	for {
		if err := w.runTools(ctx, basis); err != nil {
			return nil, err
		}
		crow, err := w.OwnCrow()
		if err != nil {
			return nil, err
		}
		shown.Name = crow.Name
		tools := w.offerTools(ctx, crow, w.situation(material.Listed, len(w.Thread.Root().Attachments) > 0, w.Turn.Work.Layout != nil && w.Turn.Work.Layout.Tables.Any()))
		r, err := w.CallUntilGood(ctx, CallSpec{Crow: crow, mode: w.Request().Mode, Instruct: instruct, material: w.withCited(material), tools: tools, takesTools: !w.inBatch, Shown: &shown})
		again := true
		switch {
		case flawed != nil && cannotAskAgain(err):
			return flawed, nil
		case err != nil:
		case len(r.ToolCalls) > 0:
			basis, err = r.basis, w.takeStep(r)
		case r.putsOff(shown):
			r.basis.Fields, again = nil, false // the answer that is yet to come owes them
		default:
			if again, err = w.askForQuery(ctx, r, crow); !again && err == nil {
				w.markResults(r)
				again, err = w.sendBack(r)
				flawed = r
			}
		}
		if err != nil || !again {
			return r, err
		}
	}
}

// CallSpec is what a turn wants of one crow's model.
type CallSpec struct {
	Crow record.Crow
	mode record.Mode // that its persona is for
	// Instruct is called for each call, on the worker as it then stands.
	Instruct   func(prompt.Speaker) prompt.Instructions
	material   prompt.Material
	schema     json.RawMessage // that its reply is to have, in place of the turn's
	tools      toolbox
	takesTools bool           // a reply that only calls tools is a good one
	Shown      *reply.Preview // nil: the reply is not streamed to watchers
	renames    int            // how many of the nest's the crow's name follows
}

// Reply is a model's reply, read.
type Reply struct {
	brain.Reply

	Kind     record.Kind
	Body     string
	layout   record.Layout   // of the prompt that it answers
	basis    inspect.Turn    // what it was given, and what it owes
	found    *inspect.Result // in Body, once that has been inspected
	sheet    *prompt.Sheet
	stream   *reply.Stream
	tools    toolbox  // that it was offered
	notes    []string // on what its prompt lacked
	coverage *record.Coverage
}

// Message makes a message of the reply, with what its reader should know of how it came about.
func (r *Reply) Message(kind record.Kind) record.Message {
	return record.Message{Kind: kind, Body: r.Body, Truncated: r.Truncated, Notes: r.notes, Coverage: r.coverage}
}

// putsOff reports whether the reply is a relay or a claim, and so leaves the answer to a later turn.
func (r *Reply) putsOff(shown reply.Preview) bool {
	if shown.Relays {
		if _, relays := reply.Relays(r.Body); relays {
			return true
		}
	}
	return r.Kind == record.Claim && shown.HideClaim
}

// CallUntilGood calls a model until it has a good reply or a stall. Each failed call is committed
// before the next; the last call is left unsaved, to be committed with what comes of it.
func (w *Worker) CallUntilGood(ctx context.Context, spec CallSpec) (*Reply, error) {
	spec.renames = len(w.Cast.Room.Renames)
	for {
		stream := w.newStream(spec.Shown)
		result, sheet, err := w.callOnce(ctx, &spec, stream)
		if err != nil {
			return nil, err
		}
		w.unsaved.shown = words.Storable(stream.Shown())
		r := &Reply{Reply: result.Reply, layout: result.Facts.Layout, basis: sheet.ForInspection(), sheet: sheet, stream: stream, tools: spec.tools, notes: sheet.Notes(), coverage: sheet.Coverage()}
		r.basis.Fields, r.basis.File = w.owed()
		r.basis.Saved = w.Turn.Work.Files
		if !w.hasStreamed(r) {
			r.Reply = sheet.WithoutEchoes(r.Reply)
		}
		r.Kind, r.Body = reply.Read(r.Text, spec.Crow.Name)
		if result.Err == nil && len(r.ToolCalls) == 0 {
			spec.tools.readWritten(r)
		}
		if result.Err != nil && ctx.Err() == nil || len(r.ToolCalls) > 0 { // what a cancel cuts off stays
			stream.Retract()
		}
		if result.Err == nil && (r.Body != "" || spec.takesTools && len(r.ToolCalls) > 0) {
			return r, nil
		}
		failure := cmp.Or(result.Err, error(errEmpty))
		w.unsaved.Facts.Error = words.Storable(words.Clip(failure.Error(), stall.MaxReason))
		if err := w.afterFailure(ctx, spec, failure, r); err != nil {
			return nil, err
		}
	}
}

// callOnce makes one call for the turn, and also gives its prompt.
func (w *Worker) callOnce(ctx context.Context, spec *CallSpec, stream *reply.Stream) (*call.Result, *prompt.Sheet, error) {
	provider, err := w.Settings().ProviderFor(spec.Crow)
	if err != nil {
		return nil, nil, err
	}
	if !w.Turn.Funded {
		limit, setting := w.Settings().Limits.CallCap(w.Thread)
		return nil, nil, stall.New(record.StallBudget, fmt.Sprintf("This thread has used its %d model calls. Ask again in a new message, or raise %s and retry.", limit, setting))
	}
	var sheet *prompt.Sheet
	turn := w.Named()
	result, err := w.Ask(ctx, call.Order{
		Turn: turn.TurnKey, Provider: provider, Clock: &w.clock,
		Account: store.Account{Nest: w.Thread.Room.Payer(), Crow: spec.Crow.Name, Person: w.Thread.Root().Author},
		Waiting: func(place int) {
			n := store.ProgressOf(turn, record.TurnQueued)
			n.Status.Place = place
			w.Store.Broadcast(n)
		},
		Compose: func(ctx context.Context, waited bool) (none brain.Call, err error) {
			if waited || w.outdated { // a message may have been erased meanwhile
				if err := w.Load(ctx); err != nil {
					return none, err
				}
			}
			if sheet, err = w.composeWithTools(ctx, spec); err != nil {
				return none, err
			}
			w.report(record.TurnThinking, "")
			return brain.Call{
				Crow: spec.Crow.Name, Model: provider.Model, System: sheet.SystemText(), Chat: prompt.Chat(sheet, w.Turn.Work.Steps),
				MaxTokens: provider.ReplyTokens(), FallbackTokens: provider.MaxReplyTokens,
				Temperature: provider.Temperature, Effort: spec.Crow.Effort, Tools: Offered(spec.tools.tools), Schema: w.schema(*spec),
				Stream: stream.Write, StreamReasoning: stream.WriteReasoning,
			}, nil
		},
	})
	if err != nil {
		return nil, nil, err
	}
	w.outdated = true
	result.Facts.Layout = sheet.Layout
	w.unsaved = &unsavedCall{spend: result.Spend, Call: store.Call{
		TurnKey: turn.TurnKey, Epoch: w.Epoch, Number: w.Turn.Calls, System: sheet.Encode(), Facts: result.Facts,
		Output: store.CallOutput{Reply: words.Storable(result.Reply.Text), Reasoning: words.Storable(result.Reply.Reasoning)},
	}}
	return result, sheet, nil
}

// errPartGone says that the document of a turn's part has been replaced or deleted.
var errPartGone = errors.New("the turn's part is gone")

// compose makes the sheet of the turn's next call.
func (w *Worker) compose(ctx context.Context, spec CallSpec) (*prompt.Sheet, error) {
	if err := w.checkInputs(); err != nil {
		return nil, err
	}
	speaker := w.Speaker(spec.Crow, spec.mode, w.Cast)
	if speaker.Offered = len(spec.tools.tools) > 0; w.Turn.Work.NoTools {
		speaker.Tools = nil
	}
	if last := w.Turn.Work.Layout; last != nil {
		speaker.Day = last.Day
	}
	log, err := w.Library.TurnReader(ctx, w.Thread, w.Turn, spec.Crow.Name)
	if err != nil {
		return nil, err
	}
	sheet, err := prompt.Compose(log, prompt.Input{
		Speaker: speaker, Instructions: spec.Instruct(speaker), Thread: w.Thread, Turn: w.Turn, Pins: w.pins, Renames: spec.renames,
		Material: spec.material, ToolTokens: prompt.ToolTokens(Offered(spec.tools.tools)), ToolTrouble: spec.tools.trouble,
	})
	if err == nil && w.Turn.Purpose == record.ToDraft && sheet.LacksPart() {
		return nil, errPartGone
	}
	return sheet, err
}

// newStream sends what may be shown of a reply, and its reasoning, to the nest's watchers.
func (w *Worker) newStream(shown *reply.Preview) *reply.Stream {
	room, status := w.Turn.Room, w.Named().Status(record.TurnThinking)
	return reply.NewStream(shown, w.Epoch > 0, func(text string, reset bool) {
		w.Store.Broadcast(store.News{Subject: store.Streamed, Room: room, Delta: status.Delta(words.Storable(text), reset)})
	}, func(text string, reset bool) {
		w.Store.Broadcast(store.News{Subject: store.Streamed, Room: room, Reasoning: status.Delta(words.Storable(text), reset)})
	})
}
