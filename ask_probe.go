package crows

import (
	"context"
	"errors"

	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/store"
)

// probeTokens keeps a test call cheap. A reasoning model may use it all up, which still shows that
// the address, the key and the model's name are right.
const probeTokens = 16

// Probe makes one tiny call to a provider, which need not be one of the flock's. Its error says
// what went wrong and what to do.
func (f *Flock) Probe(ctx context.Context, p Provider) error {
	if err := f.ownerOnly("test a provider"); err != nil {
		return err
	}
	if err := p.check(f.limits()); err != nil {
		return err
	}
	result, err := f.ask(ctx, callOrder{
		account:  store.Account{Nest: "(tests)", Crow: Quill, Person: Owner},
		provider: p.within(f.limits()),
		clock:    &clock{limit: f.limits().TurnTimeout},
		compose: func(context.Context, bool) (Call, error) {
			return Call{
				Crow: Quill, Model: p.Model, System: prompt.ProbeSystem, MaxTokens: probeTokens, Temperature: p.Temperature, Stream: func(string) {},
				Chat: []ChatTurn{{Role: User, Parts: []Part{{Text: prompt.ProbeText}}}},
			}, nil
		},
	})
	if _, dry := errors.AsType[*rehearsal](err); dry {
		return refuse(CodeInvalid, "a dry run calls no model; start without --dry-run to test one")
	}
	if err == nil {
		if err := f.charge(result.spend); err != nil {
			return explain(err)
		}
		err = result.err
	}
	if err == nil || ctx.Err() != nil || CodeOf(err) != "" {
		return err
	}
	return refuse(CodeInvalid, "%s", faultOf(err).sentences())
}
