package trial

import (
	"context"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
)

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
		if err == nil && !slices.ContainsFunc(tools, func(t record.RunnableTool) bool { return t.Name == tool }) {
			has := words.Each(tools, func(t record.RunnableTool) string { return t.Name })
			return refusal.New(refusal.Invalid, "the tool server %s has no tool %q; did you mean %s?", name, words.Brief(tool), words.Nearest(has, tool))
		}
	}
	return nil
}
