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
	TurnEnded(Turn)
	ThreadSettled(Thread)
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

// Turn is a turn that has closed.
type Turn struct {
	Key        record.TurnKey
	Nest, Crow string
	Outcome    string // its message's kind, or its stall code
	Start, End time.Time
}

// Thread is a thread whose last turn has closed.
type Thread struct {
	Room, Root int64
	Nest, Mode string
	Start, End time.Time
}
