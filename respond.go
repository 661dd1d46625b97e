package crows

import (
	"context"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/turn/worker"
)

// responder is a worker with the ways in which a turn is answered.
type responder struct{ *worker.Worker }

// respond answers a turn in the way that its purpose asks for.
func (w responder) respond(ctx context.Context) error {
	switch {
	case w.Turn.Purpose == record.ToDecide:
		return w.RespondVerdict(ctx)
	case w.Turn.Purpose == record.ToPlan:
		return w.RespondPlan(ctx)
	case w.Turn.Step != "":
		return w.RespondStep(ctx)
	case w.Turn.Crow == Quill:
		return w.respondQuill(ctx)
	default:
		return w.respondToRequest(ctx)
	}
}

// respondToRequest is the must-respond loop: the crow thinks, and uses tools, until it has an answer.
func (w responder) respondToRequest(ctx context.Context) error {
	request := w.Cast.Room.Renames.Entry(w.Request()).Message
	request.Fields = w.Thread.Root().Fields // also where Quill has relayed it
	mayClaim := w.Turn.Purpose == record.ToAnswer
	mayRelay := mayClaim && w.Cast.Room.HandsOff(request.Mode) && request.Fields == nil
	shown := reply.Preview{Relays: mayRelay, HideClaim: mayClaim && request.Mode != Conspiracy}
	r, err := w.Work(ctx, shown, func(s prompt.Speaker) prompt.Instructions { return s.Answering(request, w.Turn) })
	if err != nil {
		return err
	}
	if relays, ok := reply.Relays(r.Body); ok && mayRelay {
		return w.relay(relays, reply.Around(r.Body))
	}
	answer := r.Message(Deliver)
	if mayClaim {
		answer.Kind = r.Kind
	}
	if request.Verdict == Vote {
		answer.Vote = words.Storable(ballot.Cast(r.Body, request.Choices))
	}
	return w.Settle(r.Checked(answer), w.SavedFiles(r)...)
}
