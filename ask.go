package crows

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/turn/call"
	"crows.example/crows/internal/turn/plug"
	"crows.example/crows/internal/turn/slots"
)

// slotHolder is the key of a context in which a prompt is composed. Its value is the provider's name.
type slotHolder struct{}

// ask makes one model call within the guardrails. It is the only caller of a Brain. An error means
// that no call was made; a call that failed is a result with an error of its own.
func (f *Flock) ask(ctx context.Context, order call.Order) (*call.Result, error) {
	queued := time.Now()
	inTime, unbind := order.Clock.Bound(ctx)
	release, waited, err := f.reserve(inTime, order)
	unbind()
	if err != nil {
		return nil, err
	}
	defer release()

	order.Clock.Start()
	ctx, cancel := order.Clock.Bound(ctx)
	defer cancel()
	asked, err := order.Compose(context.WithValue(ctx, slotHolder{}, order.Provider.Name), waited)
	if err != nil {
		return nil, call.OrCause(ctx, err)
	}
	if f.settings.Load().DryRun {
		return nil, call.Rehearse(asked)
	}
	reserved, err := f.budget.Reserve(order.Account, asked)
	if err != nil {
		return nil, call.OrCause(ctx, err)
	}

	result := &call.Result{Facts: store.CallFacts{Crow: asked.Crow, Provider: order.Provider.Name, Model: asked.Model, StartedAt: time.Now()}}
	f.plugs.Observer.Flying(+1)
	result.Err = call.Guard(f.log, "my model's client", func() (err error) {
		if order.Embeds != nil {
			result.Vectors, result.Reply.InputTokens, err = order.Provider.Brain.(Embedder).Embed(ctx, asked.Model, *order.Embeds)
		} else {
			result.Reply, err = order.Provider.Brain.Think(ctx, asked)
		}
		return call.OrCause(ctx, err)
	})
	f.plugs.Observer.Flying(-1)
	result.Facts.Took = time.Since(result.Facts.StartedAt)
	call.CutOff(&result.Reply, asked.MaxTokens)
	f.budget.Meter(result, asked, reserved)
	f.plugs.Observer.CallEnded(plug.Call{
		Turn: order.Turn, Crow: asked.Crow, Provider: order.Provider.Name, Model: asked.Model,
		Start: result.Facts.StartedAt, End: result.Facts.StartedAt.Add(result.Facts.Took), Waited: result.Facts.StartedAt.Sub(queued),
		InputTokens: result.Facts.InputTokens, OutputTokens: result.Facts.OutputTokens, Failed: result.Err != nil,
	})
	return result, nil
}

// reserve waits for one of the flock's slots, and reports whether it had to wait. A call that is made while
// another is being composed, such as for an embedding, shares that call's slot. It waits only if it goes to
// another provider that has limits of its own.
func (f *Flock) reserve(ctx context.Context, order call.Order) (release func(), waited bool, err error) {
	ctx, cancel := f.life.UntilClosing(ctx)
	defer cancel()
	if ctx.Err() != nil {
		return nil, false, context.Cause(ctx)
	}
	flockSlots := f.limits().MaxCrowsInFlight
	if holder := ctx.Value(slotHolder{}); holder != nil {
		if holder == order.Provider.Name || order.Provider.MaxInFlight+order.Provider.RequestsPerMinute == 0 {
			return func() {}, false, nil
		}
		flockSlots = math.MaxInt32
	}
	f.plugs.Observer.Queued(+1)
	defer f.plugs.Observer.Queued(-1)
	var inQueue atomic.Bool
	release, err = f.store.Reserve(ctx, slots.Ticket{
		Room: order.Turn.Room, Person: order.Account.Person, Provider: order.Provider.Name,
		Slots: flockSlots, ProviderSlots: order.Provider.MaxInFlight, Spacing: call.Spacing(order.Provider),
		Waiting: func(place int) {
			inQueue.Store(true)
			if order.Waiting != nil {
				order.Waiting(place)
			}
		},
	})
	if err != nil {
		return nil, false, call.OrCause(ctx, err)
	}
	if f.life.Open.Err() != nil { // the slot of a call that was let finish
		release()
		return nil, false, refusal.ErrClosing
	}
	return release, inQueue.Load(), nil
}

// embed gives a vector for each text of an order, by one call through ask.
func (f *Flock) embed(ctx context.Context, order library.EmbedOrder) ([][]float32, error) {
	settings := f.settings.Load()
	provider := settings.Embedder()
	if provider.Model != order.Model {
		return nil, errors.New("the embedding model was changed meanwhile")
	}
	var texts []string
	result, err := f.ask(ctx, call.Order{
		Turn: record.TurnKey{Room: order.Room}, Account: store.Account{Nest: order.Nest, Crow: library.EmbeddingAccount, Person: order.Person},
		Provider: provider, Clock: &call.Clock{Limit: settings.Limits.TurnTimeout}, Embeds: &texts,
		Compose: func(ctx context.Context, _ bool) (_ Call, err error) {
			texts, err = order.Texts(ctx)
			return Call{Crow: library.EmbeddingAccount, Model: order.Model, System: strings.Join(texts, "\n")}, err
		},
	})
	if err != nil {
		return nil, err
	}
	return result.Vectors, errors.Join(result.Err, f.budget.Charge(result.Spend))
}
