package record

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"
)

// TurnKey names a turn: the N-th, from 0, of the thread that began at seq Root.
type TurnKey struct {
	Room int64 `json:"room"`
	Root int64 `json:"root"`
	N    int   `json:"n"`
}

// String gives the id that events carry.
func (k TurnKey) String() string { return MessageID(k.Room, k.Root) + "t" + strconv.Itoa(k.N) }

// State is where a turn stands. It only ever moves forward.
type State int

// The states of a turn.
const (
	Held   State = iota // owed, but others of its thread answer first
	Open                // a worker should be on it
	Closed              // it has its one message
)

// Purpose is why a crow owes a turn.
type Purpose string

// The purposes of a turn.
const (
	ToAnswer Purpose = "answer"
	ToFinish Purpose = "finish" // after a claim
	ToDecide Purpose = "decide" // Quill's verdict
)

// Turn is one answer that one crow owes to one request. Within a thread, turns are unique by
// Request, Step, Item, Crow, Purpose, Round and Retry.
type Turn struct {
	TurnKey

	Request  int64  // the seq of the request
	Person   string // who posted the thread
	Step     string // of a workflow
	Item     int    // of a step that runs for each, from 1
	Crow     string
	Purpose  Purpose
	Round    int
	Retry    int
	OpenedAt time.Time

	// Epoch grows when a store takes the turn from one worker to give it to another.
	Epoch int64

	// SaveTurn writes the fields from here on.
	State  State
	Answer int64 // the seq of its message, once Closed
	Calls  int   // model calls recorded
	Funded bool  // the thread's budget of calls covers its next one
	Parked bool  // it waits for an approval
	Work   Work
}

// Work is what a turn resumes from after a crash. It is empty for a plain turn.
type Work struct {
	Failures  int        `json:"failures,omitempty"`  // failed calls since the last good one
	Overflows int        `json:"overflows,omitempty"` // each halves the history
	Blind     bool       `json:"blind,omitempty"`     // the model turned down images
	Mute      bool       `json:"mute,omitempty"`      // the last of the failures was an empty reply
	Steps     []ToolStep `json:"steps,omitempty"`
	Rankings  []Ranking  `json:"rankings,omitempty"`
}

// ToolStep is a reply that asked for tools.
type ToolStep struct {
	Text   string          `json:"text,omitempty"`
	Opaque json.RawMessage `json:"opaque,omitempty"`
	Uses   []ToolUse       `json:"uses"`
}

// UseState is where a tool call stands.
type UseState string

// The states of a tool call.
const (
	Asking  UseState = "asking"
	Allowed UseState = "allowed"
	Running UseState = "running" // stored before the tool runs, so that it never runs twice
	Done    UseState = "done"
)

// ToolUse is one tool call and its outcome.
type ToolUse struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"` // as offered to the model
	Tool      string   `json:"tool"` // server/tool
	Arguments string   `json:"arguments"`
	State     UseState `json:"state"`
	Result    string   `json:"result,omitempty"`
	Failed    bool     `json:"failed,omitempty"`
}

// Ranking is one crow's order of the others' answers, best first. It has none if it was unreadable.
type Ranking struct {
	Crow  string   `json:"crow"`
	Order []string `json:"order,omitempty"`
}

// AwaitsApproval reports whether a tool call of the newest step waits for the owner.
func (w Work) AwaitsApproval() bool {
	return slices.ContainsFunc(w.LastUses(), func(u ToolUse) bool { return u.State == Asking })
}

// LastUses gives the tool calls of the newest step. Those of earlier steps are all done.
func (w Work) LastUses() []ToolUse {
	if len(w.Steps) == 0 {
		return nil
	}
	return w.Steps[len(w.Steps)-1].Uses
}
