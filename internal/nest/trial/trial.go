// Package trial lets the owner try a provider, a prompt or some tools before any crow depends on them.
package trial

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/nest/access"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/route"
	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/stall"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/tools/grant"
	"crows.example/crows/internal/turn/call"
	"crows.example/crows/internal/turn/worker"
)

// View is the trials, which are the owner's alone.
type View struct {
	*access.Viewer

	Workers *worker.Shared
}

// probeTokens keeps a test call cheap. A reasoning model may use it all up, which still shows that
// the address, the key and the model's name are right.
const probeTokens = 16

// Probe makes one tiny call to a provider, which need not be one of the flock's. Its error says
// what went wrong and what to do.
func (v View) Probe(ctx context.Context, p call.Provider) error {
	if err := v.OwnerOnly("test a provider"); err != nil {
		return err
	}
	p, err := call.Checked(p, v.Limits())
	if err != nil {
		return err
	}
	result, err := v.Workers.Ask(ctx, call.Order{
		Account:  store.Account{Nest: "(tests)", Crow: "(tests)", Person: record.Owner},
		Provider: p,
		Clock:    &call.Clock{Limit: v.Limits().TurnTimeout},
		Compose: func(context.Context, bool) (brain.Call, error) {
			return brain.Call{
				Crow: record.Quill, Model: p.Model, System: prompt.ProbeSystem, MaxTokens: probeTokens, Temperature: p.Temperature, Stream: func(string) {},
				Chat: []brain.ChatTurn{{Role: brain.User, Parts: []brain.Part{{Text: prompt.ProbeText}}}},
			}, nil
		},
	})
	if _, dry := errors.AsType[*call.Rehearsal](err); dry {
		return refusal.New(refusal.Invalid, "a dry run calls no model; start without --dry-run to test one")
	}
	if over, ok := errors.AsType[*stall.Error](err); ok && over.Code == record.StallBudget {
		return refusal.New(refusal.Invalid, "a budget kept the test from being made, so the provider was not asked. %s Or keep the provider without a test", over.Text)
	}
	if err == nil {
		if err := v.Workers.Budget.Charge(result.Spend); err != nil {
			return store.Explain(err)
		}
		err = result.Err
	}
	if err == nil || ctx.Err() != nil || refusal.CodeOf(err) != "" {
		return err
	}
	return refusal.New(refusal.Invalid, "%s", call.Explain(call.FaultOf(err)))
}

// PreviewPrompt gives the system text that a crow, which need not be stored, would be sent in a
// nest. The nest may be "".
func (v View) PreviewPrompt(ctx context.Context, crow record.Crow, nest string, mode record.Mode) (string, error) {
	crow = catalog.TidyCrow(crow)
	if err := v.OwnerOnly("see a crow's prompt"); err != nil {
		return "", err
	}
	if err := route.CheckShape(record.Post{Mode: mode}); err != nil {
		return "", err
	}
	mode, crow.Prompt = cmp.Or(mode, record.Direct), cmp.Or(crow.Prompt, "…")
	return store.Transact(ctx, v.Store.Read, func(tx store.Tx) (_ string, err error) {
		room := &record.Room{}
		if nest != "" {
			if room, err = v.Room(tx, nest); err != nil {
				return "", err
			}
		}
		cast, err := store.CastOf(tx, room)
		if words.Same(crow.Name, record.Quill) {
			crow.Name = record.Quill
			return v.Workers.Speaker(crow, record.Direct, cast).Relaying("").System, err
		}
		return v.Workers.Speaker(crow, mode, cast).Answering(record.Message{Mode: mode}, record.Turn{}).System, err
	})
}

// OfferedTools gives what a model is offered for these grants, each "server" or "server/tool". Where
// a server is unknown or down, it gives the others' tools and an error that says so.
func (v View) OfferedTools(ctx context.Context, grants ...string) ([]brain.Tool, error) {
	if err := v.OwnerOnly("start tool servers"); err != nil {
		return nil, err
	}
	tools, err := grant.Offer(ctx, v.Workers.ToolServers(nil, v.Who, record.Tables{}), grants)
	return worker.Offered(tools), err
}

// ToolServers names all that a crow can be granted, without starting any.
func (v View) ToolServers() ([]string, error) {
	if err := v.OwnerOnly("see the tools"); err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(v.Workers.ToolServers(nil, v.Who, record.Tables{}))), nil
}

// CheckEquipment refuses a provider or a tool that this server does not have. The tools of a server that
// is down are taken on trust.
func (v View) CheckEquipment(ctx context.Context, provider string, grants []string) error {
	names, err := v.ToolServers()
	if err != nil {
		return err
	}
	if provider != "" && !v.Workers.Settings().HasProvider(provider) {
		return refusal.New(refusal.Invalid, "there is no provider named %q; connect it, or choose another", words.Brief(provider))
	}
	servers := v.Workers.ToolServers(nil, v.Who, record.Tables{})
	for _, grant := range grants {
		name, tool, single := strings.Cut(grant, "/")
		if !slices.Contains(names, name) {
			return refusal.New(refusal.Invalid, "there is no tool server %q; did you mean %s?", words.Brief(name), words.Nearest(names, name))
		}
		if !single {
			continue
		}
		tools, err := servers[name].Tools(ctx)
		has := words.Each(tools, func(t record.RunnableTool) string { return t.Name })
		if err == nil && !slices.Contains(has, tool) {
			return refusal.New(refusal.Invalid, "the tool server %s has no tool %q; did you mean %s?", name, words.Brief(tool), words.Nearest(has, tool))
		}
	}
	return nil
}
