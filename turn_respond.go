package crows

import (
	"context"
	"errors"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/words"
)

// stall is an error that ends a turn: the crow says why it has no answer, and what to do.
type stall struct {
	code Stall
	text string
}

func (s *stall) Error() string { return s.text }

func (s *stall) entry() record.Entry {
	return record.Entry{Message: Message{Kind: Say, Stall: s.code, Body: s.text}}
}

// spoken makes an entry of what a crow says, for later turns to see.
func spoken(message Message) record.Entry { return record.Entry{Message: message, History: true} }

// respond takes a turn from wherever it stands to its one message. After any error but
// store.ErrStale the turn is still open.
func (w *worker) respond(ctx context.Context) error {
	if w.open.Err() != nil {
		return errClosing
	}
	if err := w.load(ctx); err != nil {
		return err
	}
	err := w.guard("my turn", func() error {
		switch {
		case w.turn.Purpose == record.ToDecide:
			return w.respondVerdict(ctx)
		case w.turn.Purpose == record.ToPlan:
			return w.respondPlan(ctx)
		case w.turn.Step != "":
			return w.respondStep(ctx)
		case w.turn.Crow == Quill:
			return w.respondQuill(ctx)
		default:
			return w.respondToRequest(ctx)
		}
	})
	if s, ok := errors.AsType[*stall](err); ok {
		return w.settleStall(s)
	}
	if r, ok := errors.AsType[*rehearsal](err); ok {
		return w.settle(r.entry())
	}
	return err
}

// respondToRequest is the must-respond loop: the crow thinks, and uses tools, until it has an answer.
func (w *worker) respondToRequest(ctx context.Context) error {
	request := w.cast.Room.Renames.Entry(w.request()).Message
	mayClaim := w.turn.Purpose == record.ToAnswer
	mayRelay := mayClaim && w.cast.Room.HandsOff(request.Mode)
	shown := reply.Preview{Relays: mayRelay, HideClaim: mayClaim && request.Mode != Conspiracy}
	r, err := w.work(ctx, shown, func(s prompt.Speaker) prompt.Instructions { return s.Answering(request, w.turn) })
	if err != nil {
		return err
	}
	if relays, ok := reply.Relays(r.body); ok && mayRelay {
		return w.relay(relays, reply.Around(r.body))
	}
	answer := r.message(Deliver)
	if mayClaim {
		answer.Kind = r.kind
	}
	if request.Verdict == Vote {
		answer.Vote = words.Storable(ballot.Cast(r.body, request.Choices))
	}
	return w.settle(r.cited(answer))
}

// work calls the turn's crow, and runs the tools that it asks for, until it gives a reply with none.
func (w *worker) work(ctx context.Context, shown reply.Preview, instruct func(prompt.Speaker) prompt.Instructions) (readReply, error) {
	bearing, err := w.findBearing(ctx)
	if err != nil {
		return readReply{}, err
	}
	for {
		if err := w.runTools(ctx); err != nil {
			return readReply{}, err
		}
		crow, err := w.ownCrow()
		if err != nil {
			return readReply{}, err
		}
		shown.Name = crow.Name
		tools := w.offerTools(ctx, crow)
		r, err := w.callUntilGood(ctx, brief{crow: crow, mode: w.request().Mode, instruct: instruct, bearing: bearing, tools: tools, takesTools: true, shown: &shown})
		if err != nil || len(r.ToolCalls) == 0 {
			return r, err
		}
		if err := w.takeStep(r, tools); err != nil {
			return readReply{}, err
		}
	}
}
