package crows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// brief is what a turn wants of one crow's model.
type brief struct {
	crow Crow
	mode Mode // that its persona is for
	// instruct is called for each call, on the worker as it then stands.
	instruct   func(prompt.Speaker) prompt.Instructions
	bearing    []record.PassageName
	tools      toolbox
	takesTools bool           // a reply that only calls tools is a good one
	shown      *reply.Preview // nil: the reply is not streamed to watchers
	renames    int            // how many of the nest's the crow's name follows
}

// readReply is a model's reply, read.
type readReply struct {
	Reply

	kind   Kind
	body   string
	layout record.Layout // of the prompt that it answers
	given  cite.Given    // the passages that it may cite
}

// message makes a message of the reply, with what its reader should know of how it came about.
func (r readReply) message(kind Kind) Message {
	return Message{Kind: kind, Body: r.body, Truncated: r.Truncated, Notes: prompt.Omissions(r.layout)}
}

// callUntilGood calls a model until it has a good reply or a stall. Each failed call is committed
// before the next; the last call is left unsaved, to be committed with what comes of it.
func (w *worker) callUntilGood(ctx context.Context, b brief) (readReply, error) {
	b.renames = len(w.cast.Room.Renames)
	for {
		stream := w.newStream(b.shown)
		result, given, err := w.callOnce(ctx, b, stream)
		if err != nil {
			return readReply{}, err
		}
		w.unsaved.shown = words.Storable(stream.Shown())
		r := readReply{Reply: result.reply, layout: result.facts.Layout, given: given}
		r.kind, r.body = reply.Read(r.Text, b.crow.Name)
		if result.err == nil && len(r.ToolCalls) == 0 {
			b.tools.readWritten(&r)
		}
		if result.err != nil && ctx.Err() == nil || len(r.ToolCalls) > 0 { // what a cancel cuts off stays
			stream.Retract()
		}
		if result.err == nil && (r.body != "" || b.takesTools && len(r.ToolCalls) > 0) {
			return r, nil
		}
		failure := cmp.Or(result.err, error(errEmpty))
		w.unsaved.Facts.Error = words.Storable(words.Clip(failure.Error(), maxFaultLength))
		if err := w.afterFailure(ctx, b, failure, r); err != nil {
			return readReply{}, err
		}
	}
}

// callOnce makes one call for the turn, and also gives the passages that its prompt had.
func (w *worker) callOnce(ctx context.Context, b brief, stream *reply.Stream) (*callResult, cite.Given, error) {
	provider, err := w.providerFor(b.crow)
	if err != nil {
		return nil, nil, err
	}
	if !w.turn.Funded {
		limit, setting := w.limits().callCap(w.thread)
		return nil, nil, &stall{StallBudget, fmt.Sprintf("This thread has used its %d model calls. Ask again in a new message, or raise %s and retry.", limit, setting)}
	}
	var sheet *prompt.Sheet
	turn := w.named()
	result, err := w.door.ask(ctx, callOrder{
		turn: turn.TurnKey, provider: provider, clock: &w.clock,
		account: store.Account{Nest: w.thread.Room.Payer(), Crow: b.crow.Name, Person: w.thread.Root().Author},
		waiting: func(place int) {
			n := store.ProgressOf(turn, TurnQueued)
			n.Status.Place = place
			w.store.Broadcast(n)
		},
		compose: func(ctx context.Context, waited bool) (call Call, err error) {
			if waited || w.stale { // a message may have been erased meanwhile
				if err := w.load(ctx); err != nil {
					return call, err
				}
			}
			tools := b.tools.offered()
			if sheet, err = w.compose(ctx, b, tools); err != nil {
				return call, err
			}
			w.report(TurnThinking, "")
			return Call{
				Crow: b.crow.Name, Model: provider.Model, System: sheet.SystemText(), Chat: chatOf(sheet, w.turn.Work.Steps),
				MaxTokens: provider.MaxReplyTokens, Temperature: provider.Temperature, Effort: b.crow.Effort, Tools: tools,
				Stream: stream.Write, StreamReasoning: stream.WriteReasoning,
			}, nil
		},
	})
	if err != nil {
		return nil, nil, err
	}
	w.stale = true
	result.facts.Layout = sheet.Layout
	w.unsaved = &unsavedCall{spend: result.spend, Call: store.Call{
		TurnKey: turn.TurnKey, Epoch: w.epoch, Number: w.turn.Calls, System: sheet.Encode(), Facts: result.facts,
		Output: store.CallOutput{Reply: words.Storable(result.reply.Text), Reasoning: words.Storable(result.reply.Reasoning)},
	}}
	return result, sheet.Given(), nil
}

// compose makes the sheet of the turn's next call.
func (w *worker) compose(ctx context.Context, b brief, tools []Tool) (*prompt.Sheet, error) {
	speaker := w.speaker(b.crow, b.mode, w.cast)
	if last := w.turn.Work.Layout; last != nil {
		speaker.Day = last.Day
	}
	log, err := w.logFor(ctx, w.thread, w.turn, b.crow.Name)
	if err != nil {
		return nil, err
	}
	sheet, err := prompt.Compose(log, prompt.Input{
		Speaker: speaker, Instructions: b.instruct(speaker), Thread: w.thread, Turn: w.turn, Pins: w.pins, Renames: b.renames,
		Bearing: b.bearing, ToolTokens: toolTokens(tools), ToolTrouble: b.tools.trouble,
	})
	if long, ok := errors.AsType[*prompt.TooLong](err); ok {
		return nil, w.tooLong(b.crow, long)
	}
	return sheet, err
}

func (c *core) speaker(crow Crow, mode Mode, cast record.Cast) prompt.Speaker {
	return prompt.Speaker{Crow: crow, Persona: Prompt(crow, mode), Cast: cast, Size: c.sizeFor(crow), Day: dayOf(time.Now())}
}
