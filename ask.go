package crows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"crows.example/crows/internal/plug"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/slots"
	"crows.example/crows/internal/store"
)

// inquiry is one wish to call a model.
type inquiry struct {
	turn     record.TurnKey
	account  store.Account // whom to charge; ask sets the day
	provider Provider
	clock    *clock
	// waiting hears the call's place in the queue. It may be nil.
	waiting func(place int)
	// compose writes the call once its slot is held, so that a long queue holds no prompts, and a
	// prompt holds nothing that was erased during the wait.
	compose func(ctx context.Context, waited bool) (Call, error)
}

// attempt is a model call that was made, well or badly.
type attempt struct {
	reply Reply
	err   error
	facts store.CallFacts
	spend store.Spend // what to add to its account: its use, less what it had reserved
}

// ask makes one model call within the guardrails. It is the only caller of a Brain. An error means
// that no call was made; a call that failed is an attempt with an error of its own.
func (f *Flock) ask(ctx context.Context, q inquiry) (*attempt, error) {
	queued := time.Now()
	release, waited, err := f.reserve(ctx, q)
	if err != nil {
		return nil, err
	}
	defer release()

	q.clock.start()
	ctx, cancel := q.clock.bound(ctx)
	defer cancel()
	call, err := q.compose(ctx, waited)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	if f.dryRun {
		return nil, rehearse(call)
	}
	reserved, err := f.reserveBudget(ctx, q.account, call)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}

	a := &attempt{facts: store.CallFacts{Crow: call.Crow, Provider: q.provider.Name, Model: call.Model, StartedAt: time.Now()}}
	f.plugs.Observer.Flying(+1)
	func() {
		defer func() {
			if p := recover(); p != nil {
				a.err = fmt.Errorf("the brain panicked: %v", p)
			}
		}()
		a.reply, a.err = q.provider.Brain.Think(ctx, call)
	}()
	f.plugs.Observer.Flying(-1)
	a.facts.Took = time.Since(a.facts.StartedAt)
	if a.err != nil {
		a.err = cmp.Or(context.Cause(ctx), a.err)
	}
	f.meter(a, call, reserved)
	f.plugs.Observer.CallEnded(plug.Call{
		Turn: q.turn, Crow: call.Crow, Provider: q.provider.Name, Model: call.Model,
		Start: a.facts.StartedAt, End: a.facts.StartedAt.Add(a.facts.Took), Waited: a.facts.StartedAt.Sub(queued),
		InputTokens: a.facts.InputTokens, OutputTokens: a.facts.OutputTokens, Failed: a.err != nil,
	})
	return a, nil
}

// reserve waits for one of the flock's slots, and reports whether it had to.
func (f *Flock) reserve(ctx context.Context, q inquiry) (release func(), waited bool, err error) {
	ctx, cancel := f.patience(ctx, q.clock)
	defer cancel()
	if ctx.Err() != nil {
		return nil, false, context.Cause(ctx)
	}
	f.plugs.Observer.Queued(+1)
	defer f.plugs.Observer.Queued(-1)
	var inQueue atomic.Bool
	release, err = f.store.Reserve(ctx, slots.Ticket{
		Room: q.turn.Room, Provider: q.provider.Name,
		Slots: f.limits.MaxCrowsInFlight, ProviderSlots: q.provider.MaxInFlight, Spacing: q.provider.spacing(),
		Waiting: func(place int) {
			inQueue.Store(true)
			if q.waiting != nil {
				q.waiting(place)
			}
		},
	})
	if err != nil {
		return nil, false, cmp.Or(context.Cause(ctx), err)
	}
	if f.open.Err() != nil { // the slot of a call that was let finish
		release()
		return nil, false, errClosing
	}
	return release, inQueue.Load(), nil
}

// patience bounds a wait by the turn's clock, if there is one, and by the flock's closing.
func (f *Flock) patience(ctx context.Context, c *clock) (context.Context, context.CancelFunc) {
	ctx, unbind := c.bound(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(f.open, func() { cancel(errClosing) })
	return ctx, func() {
		stop()
		cancel(nil)
		unbind()
	}
}

// clock is a turn's TurnTimeout. It runs from the turn's first slot.
type clock struct {
	limit    time.Duration
	deadline time.Time // zero until it is started
}

func (c *clock) start() {
	if c.deadline.IsZero() {
		c.deadline = time.Now().Add(c.limit)
	}
}

// pause stops the clock until resume is called.
func (c *clock) pause() (resume func()) {
	since := time.Now()
	return func() {
		if !c.deadline.IsZero() {
			c.deadline = c.deadline.Add(time.Since(since))
		}
	}
}

// bound gives a context whose cause is a timeout stall once the time is up.
func (c *clock) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if c == nil || c.deadline.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadlineCause(ctx, c.deadline, &stall{StallTimeout,
		"I had no answer within " + c.limit.String() + ". Retry, or raise TurnTimeout if the model is just slow."})
}

// probeTokens keeps a test call cheap. A reasoning model may use it all up, which still shows that
// the address, the key and the model's name are right.
const probeTokens = 16

// Probe makes one tiny call to a provider, which need not be one of the flock's. Its error says
// what went wrong and what to do.
func (f *Flock) Probe(ctx context.Context, p Provider) error {
	if err := cmp.Or(f.ownerOnly("test a provider"), p.complete(f.limits)); err != nil {
		return err
	}
	a, err := f.ask(ctx, inquiry{
		account:  store.Account{Nest: "(tests)", Crow: Quill, Person: Owner},
		provider: p,
		clock:    &clock{limit: f.limits.TurnTimeout},
		compose: func(context.Context, bool) (Call, error) {
			return Call{
				Crow: Quill, Model: p.Model, System: probeSystem, MaxTokens: probeTokens, Temperature: p.Temperature, Stream: func(string) {},
				Chat: []ChatTurn{{Role: User, Parts: []Part{{Text: probeText}}}},
			}, nil
		},
	})
	if _, dry := errors.AsType[*rehearsal](err); dry {
		return refuse(CodeInvalid, "a dry run calls no model; start without --dry-run to test one")
	}
	if err == nil {
		if err := f.store.Write(f.alive, func(tx store.Tx) error { return tx.AddSpend(a.spend) }); err != nil {
			return explain(err)
		}
		err = a.err
	}
	if err == nil || ctx.Err() != nil || CodeOf(err) != "" {
		return err
	}
	return refuse(CodeInvalid, "%s", faultOf(err).sentences())
}
