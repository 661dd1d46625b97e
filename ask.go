package crows

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/plug"
	"crows.example/crows/internal/turn/slots"
)

// callOrder is one wish to call a model.
type callOrder struct {
	turn     record.TurnKey
	account  store.Account // whom to charge; ask sets the day
	provider Provider
	clock    *clock
	// waiting hears the call's place in the queue. It may be nil.
	waiting func(place int)
	// compose writes the call once its slot is held, so that a long queue holds no prompts, and a
	// prompt holds nothing that was erased during the wait.
	compose func(ctx context.Context, waited bool) (Call, error)
	// embeds, unless it is nil, is the texts to embed once compose has run. The call then only stands
	// for them in the accounts.
	embeds *[]string
}

// slotHolder is the key of a context in which a prompt is composed. Its value is the provider's name.
type slotHolder struct{}

// callResult is a model call that was made, well or badly.
type callResult struct {
	reply   Reply
	vectors [][]float32
	err     error
	facts   store.CallFacts
	spend   store.Spend // what to add to its account: its use, less what it had reserved
}

// ask makes one model call within the guardrails. It is the only caller of a Brain. An error means
// that no call was made; a call that failed is a result with an error of its own.
func (f *Flock) ask(ctx context.Context, order callOrder) (*callResult, error) {
	queued := time.Now()
	inTime, unbind := order.clock.bound(ctx)
	release, waited, err := f.reserve(inTime, order)
	unbind()
	if err != nil {
		return nil, err
	}
	defer release()

	order.clock.start()
	ctx, cancel := order.clock.bound(ctx)
	defer cancel()
	call, err := order.compose(context.WithValue(ctx, slotHolder{}, order.provider.Name), waited)
	if err != nil {
		return nil, orCause(ctx, err)
	}
	if f.dryRun {
		return nil, rehearse(call)
	}
	reserved, err := f.reserveBudget(order.account, call)
	if err != nil {
		return nil, orCause(ctx, err)
	}

	result := &callResult{facts: store.CallFacts{Crow: call.Crow, Provider: order.provider.Name, Model: call.Model, StartedAt: time.Now()}}
	f.plugs.Observer.Flying(+1)
	result.err = f.guard("my model's client", func() (err error) {
		if order.embeds != nil {
			result.vectors, result.reply.InputTokens, err = order.provider.Brain.(Embedder).Embed(ctx, call.Model, *order.embeds)
		} else {
			result.reply, err = order.provider.Brain.Think(ctx, call)
		}
		return orCause(ctx, err)
	})
	f.plugs.Observer.Flying(-1)
	result.facts.Took = time.Since(result.facts.StartedAt)
	cutOff(&result.reply, call.MaxTokens)
	f.meter(result, call, reserved)
	f.plugs.Observer.CallEnded(plug.Call{
		Turn: order.turn, Crow: call.Crow, Provider: order.provider.Name, Model: call.Model,
		Start: result.facts.StartedAt, End: result.facts.StartedAt.Add(result.facts.Took), Waited: result.facts.StartedAt.Sub(queued),
		InputTokens: result.facts.InputTokens, OutputTokens: result.facts.OutputTokens, Failed: result.err != nil,
	})
	return result, nil
}

// cutOff bounds the reply of a model that ignores its limit.
func cutOff(r *Reply, maxTokens int) {
	const tolerance = 10
	if text := prompt.FirstTokens(r.Text, tolerance*maxTokens); text != r.Text {
		r.Text, r.Truncated = text, true
	}
	r.Reasoning, r.ToolCalls = prompt.FirstTokens(r.Reasoning, tolerance*maxTokens), r.ToolCalls[:min(len(r.ToolCalls), maxToolCalls)]
}

// reserve waits for one of the flock's slots, and reports whether it had to. A call made to compose
// another has that one's slot, and waits only for the limits of a provider that is not the same.
func (f *Flock) reserve(ctx context.Context, order callOrder) (release func(), waited bool, err error) {
	ctx, cancel := f.untilClosing(ctx)
	defer cancel()
	if ctx.Err() != nil {
		return nil, false, context.Cause(ctx)
	}
	flockSlots := f.limits().MaxCrowsInFlight
	if holder := ctx.Value(slotHolder{}); holder != nil {
		if holder == order.provider.Name || order.provider.MaxInFlight+order.provider.RequestsPerMinute == 0 {
			return func() {}, false, nil
		}
		flockSlots = math.MaxInt32
	}
	f.plugs.Observer.Queued(+1)
	defer f.plugs.Observer.Queued(-1)
	var inQueue atomic.Bool
	release, err = f.store.Reserve(ctx, slots.Ticket{
		Room: order.turn.Room, Person: order.account.Person, Provider: order.provider.Name,
		Slots: flockSlots, ProviderSlots: order.provider.MaxInFlight, Spacing: order.provider.spacing(),
		Waiting: func(place int) {
			inQueue.Store(true)
			if order.waiting != nil {
				order.waiting(place)
			}
		},
	})
	if err != nil {
		return nil, false, orCause(ctx, err)
	}
	if f.open.Err() != nil { // the slot of a call that was let finish
		release()
		return nil, false, errClosing
	}
	return release, inQueue.Load(), nil
}
