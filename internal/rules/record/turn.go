package record

import (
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

	ToPlan   Purpose = "plan" // Quill's steps for a job
	ToDraft  Purpose = "draft"
	ToReview Purpose = "review"
	// No worker takes these two. They stay Held until they end.
	ToConfirm Purpose = "confirm" // a person's word on a draft
	ToClose   Purpose = "close"   // Quill's message once a workflow has nothing open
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
