package worker

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"time"

	"crows.example/crows/internal/nest/library"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/tools/builtin"
	"crows.example/crows/internal/tools/grant"
	"crows.example/crows/internal/turn/call"
	"crows.example/crows/internal/turn/plug"
	"crows.example/crows/internal/turn/wait"
)

// Shared is what all of a process's workers are handed.
type Shared struct {
	call.Life

	Store    store.Store
	Log      *slog.Logger
	Settings func() *call.Settings
	Budget   call.Budget
	Threads  *thread.Keeper
	Library  *library.Library
	Tools    plug.Tools // may be nil

	// Ask makes one model call within the guardrails.
	Ask func(context.Context, call.Order) (*call.Result, error)
	// Persona gives what a crow is told about itself.
	Persona func(record.Crow, record.Mode) string
	// ReadFiles reads the files that a tool saves, as those of a post are read.
	ReadFiles func(context.Context, []record.Upload) ([]record.File, error)
}

// StoredTurn reads one turn.
func (s *Shared) StoredTurn(ctx context.Context, key record.TurnKey) (record.Turn, error) {
	turn, err := store.Transact(ctx, s.Store.Read, func(tx store.Tx) (*record.Turn, error) { return tx.Turn(key) })
	if err != nil {
		return record.Turn{}, err
	}
	return *turn, nil
}

const (
	firstStoreWait = 50 * time.Millisecond
	longestWait    = 2 * time.Second
)

// Persist repeats fn while the store fails. It gives up when the turn is stale, fn has
// panicked, the flock closes or ctx ends.
func (s *Shared) Persist(ctx context.Context, fn func() error) error {
	for failures := 0; ; failures++ {
		err := fn()
		_, panicked := errors.AsType[call.Crashed](err)
		switch {
		case err == nil, panicked, errors.Is(err, store.ErrStale), errors.Is(err, refusal.ErrClosing):
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case failures == 0:
			s.Log.Warn("a turn is waiting for the store, and goes on once it works again", "error", err)
		}
		if err := wait.For(ctx, wait.Backoff(firstStoreWait, longestWait, failures)); err != nil {
			return err
		}
	}
}

// ToolServers gives all that a crow of this room can be granted. Of one name, an MCP server wins
// over the program's tools, and those over the built-in ones.
func (s *Shared) ToolServers(room *record.Room, person string, tables record.Tables) map[string]grant.Server {
	servers := builtin.Servers(s.Library, room, person, tables)
	for name, tools := range s.Settings().Tools {
		servers[name] = grant.Fixed(tools...)
	}
	if s.Tools != nil {
		maps.Copy(servers, s.Tools.Servers())
	}
	return servers
}

// Speaker gives a crow as its prompts are written for it.
func (s *Shared) Speaker(crow record.Crow, mode record.Mode, cast record.Cast) prompt.Speaker {
	return prompt.Speaker{Crow: crow, Persona: s.Persona(crow, mode), Cast: cast, Size: s.Settings().SizeFor(crow), Day: record.DayOf(time.Now())}
}
