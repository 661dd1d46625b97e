package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"crows.example/crows"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/tools"
)

func (d *doctor) checkTools(ctx context.Context) {
	box := tools.New(d.config.MCPServers, version(), slog.New(slog.DiscardHandler))
	sound := true
	for _, name := range slices.Sorted(maps.Keys(d.config.MCPServers)) {
		sound = d.check(ctx, "tool server "+name, func(ctx context.Context) (string, error) {
			offered, err := box.Tools(ctx, name, box.Run)
			return "offers " + count(len(offered), "tool"), err
		}) && sound
	}
	box.Close() // the flock starts its own, and a server may hold a port or a lock
	for _, crow := range d.crows {
		if sound && len(crow.Tools) > 0 {
			d.check(ctx, "crow "+crow.Name, func(ctx context.Context) (string, error) {
				offered, err := d.view.Trials.OfferedTools(ctx, crow.Tools...)
				if err != nil {
					return "", err
				}
				return weighTools(crow, offered, d.providerOf(crow))
			})
		}
	}
}

// providerOf gives a crow's provider, with the guardrails' sizes where it has none of its own.
func (d *doctor) providerOf(crow crows.Crow) (p crows.Provider) {
	all := d.config.Brains()
	if i := slices.IndexFunc(all, func(p crows.Provider) bool { return crow.Provider == "" || words.Same(p.Name, crow.Provider) }); i >= 0 {
		p = all[i]
	}
	p.ContextTokens = cmp.Or(p.ContextTokens, d.config.Guardrails.ContextTokens)
	p.MaxReplyTokens = cmp.Or(p.MaxReplyTokens, d.config.Guardrails.MaxReplyTokens)
	return p
}

// weighTools fails where a crow's tools leave too little of the context for a question and their
// results, and remarks on those that crowd out its history.
func weighTools(crow crows.Crow, offered []crows.Tool, p crows.Provider) (string, error) {
	taken := 0
	for _, tool := range offered {
		taken += prompt.LabelTokens + prompt.Tokens(tool.Name+tool.Description+string(tool.Schema))
	}
	usual, most := p.ContextTokens-p.MaxReplyTokens, max(p.ContextTokens, p.WindowTokens)-p.MaxReplyTokens
	found := fmt.Sprintf("is offered %s, in about %s of each prompt", count(len(offered), "tool"), count(taken, "token"))
	fix := fmt.Sprintf("give it only those that it needs (crows crow set %s --tools server/tool,…), or raise its provider's context_tokens (CROWS_CONTEXT_TOKENS) to %d if the model has that much",
		quoted(crow.Name), (3*taken+p.MaxReplyTokens)/1000*1000+1000)
	switch {
	case 4*taken > 3*most:
		return "", fmt.Errorf("%s, which fills the context: it has room for %s in all; %s", found, count(most, "token"), fix)
	case 2*taken > usual:
		return fmt.Sprintf("%s, which leaves little of the context for history; %s", found, fix), nil
	default:
		return found, nil
	}
}
