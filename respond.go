package crows

import (
	"context"
	"errors"

	"crows.example/crows/internal/ballot"
	"crows.example/crows/internal/record"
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
func (f *Flock) respond(ctx context.Context, j *job) error {
	if f.open.Err() != nil {
		return errClosing
	}
	if err := f.load(ctx, j); err != nil {
		return err
	}
	var err error
	switch {
	case j.turn.Purpose == record.ToDecide:
		err = f.respondVerdict(ctx, j)
	case j.turn.Crow == Quill:
		err = f.respondQuill(ctx, j)
	default:
		err = f.respondToRequest(ctx, j)
	}
	if s, ok := errors.AsType[*stall](err); ok {
		return f.settle(j, s.entry())
	}
	if r, ok := errors.AsType[*rehearsal](err); ok {
		return f.settle(j, r.entry())
	}
	return err
}

// respondToRequest is the must-respond loop: the crow thinks, and uses tools, until it has an answer.
func (f *Flock) respondToRequest(ctx context.Context, j *job) error {
	crow, err := j.crow(j.turn.Crow)
	if err != nil {
		return err
	}
	request := j.request().Message
	mayClaim := j.turn.Purpose == record.ToAnswer
	mayRelay := mayClaim && mayHandOff(j.cast.room, request.Mode)
	for {
		if err := f.runTools(ctx, j); err != nil {
			return err
		}
		tools := f.offerTools(ctx, crow)
		said, err := f.consult(ctx, j, question{
			crow: crow, tools: tools, takesTools: true,
			script: func(p Provider) script { return crowScript(j, crow, p, tools.trouble) },
			shown:  &preview{name: crow.Name, relays: mayRelay, hideClaim: mayClaim && request.Mode != Conspiracy},
		})
		if err != nil {
			return err
		}
		if len(said.ToolCalls) > 0 {
			if err := f.takeStep(j, said.Reply, tools); err != nil {
				return err
			}
			continue
		}
		if mayRelay {
			if relays, ok := readRelays(said.body); ok {
				return f.relay(j, relays)
			}
		}
		answer := Message{Kind: Deliver, Body: said.body, Truncated: said.Truncated}
		if mayClaim {
			answer.Kind = said.kind
		}
		if request.Verdict == Vote {
			answer.Vote = storable(ballot.Cast(said.body, request.Choices))
		}
		return f.settle(j, spoken(answer))
	}
}

func mayHandOff(room *record.Room, mode Mode) bool { return room.Handoffs && mode == Direct }
