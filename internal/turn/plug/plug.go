// Package plug names what the crows binary plugs into a flock: parts too heavy for the library,
// behind interfaces that are free to change.
package plug

import (
	"context"
	"time"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/tools/grant"
)

// Set is the parts. Any may be left out.
type Set struct {
	Tools    Tools
	PDF      PDF
	Observer Observer
	// BeforeTurn is called as each turn or tick is taken up, and may change the flock's settings.
	BeforeTurn func()
	// ReadFolders brings a room's documents in step with the folders that it follows, before a schedule
	// posts there. It fails if one of them cannot be read at all.
	ReadFolders func(ctx context.Context, room int64) error
	// Idle makes a flock that reads and edits but takes no turns, and so needs no lock.
	Idle bool
	// Brief makes a flock that lasts for one command, and so leaves schedules to a server.
	Brief bool
}

// Tools has the MCP servers. It is safe for concurrent use.
type Tools interface {
	// Servers gives those that are configured now, by name.
	Servers() map[string]grant.Server
}

// PDF gives the text of each of a document's pages, and how long reading took, without any wait
// for its turn. Past limit it gives context.DeadlineExceeded. Other errors name the cause and the fix.
type PDF func(ctx context.Context, data []byte, limit time.Duration) (pages []string, took time.Duration, err error)

// Observer hears of finished work, and never of any message's text. It is safe for concurrent
// use, and does not block.
type Observer interface {
	// Queued and Flying report a change, by +1 or -1, in this process's waiting and running calls.
	Queued(change int)
	Flying(change int)
	CallEnded(Call)
	TurnEnded(record.EndedTurn)
	ThreadSettled(record.SettledThread)
}

// Call is a model call that has ended.
type Call struct {
	Turn                      record.TurnKey // zero for a provider's test
	Crow, Provider, Model     string
	Start, End                time.Time
	Waited                    time.Duration // for its slot
	InputTokens, OutputTokens int64
	Failed                    bool
}

type personKey struct{}

// WithPerson says for whom a file is read, so that the PDF reader can share its time among people.
func WithPerson(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, personKey{}, name)
}

// PersonOf gives the name that WithPerson was given, or "".
func PersonOf(ctx context.Context) string {
	name, _ := ctx.Value(personKey{}).(string)
	return name
}

// Unobserved is the Observer that hears nothing.
var Unobserved Observer = unobserved{}

type unobserved struct{}

func (unobserved) Queued(int)                         {}
func (unobserved) Flying(int)                         {}
func (unobserved) CallEnded(Call)                     {}
func (unobserved) TurnEnded(record.EndedTurn)         {}
func (unobserved) ThreadSettled(record.SettledThread) {}
