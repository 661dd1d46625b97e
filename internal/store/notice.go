package store

// Topic is what a notice is about.
type Topic int

// The topics of a notice.
const (
	Logged   Topic = iota + 1 // the room has a new message, Seq
	Changed                   // message Seq was pinned, unpinned or erased
	Settled                   // thread Root has no open turn left
	Poked                     // turns of thread Root (0: of the room) were changed behind their workers' backs
	Access                    // who may see what has changed, or a room is gone
	Progress                  // Status is a turn's new state
	Streamed                  // Delta is more of an answer
	Missed                    // notices may have been lost: everyone should look again
)

// Notice tells every process on a store that something happened. It carries no stored text
// between processes: whoever cares reads the store.
type Notice struct {
	Topic  Topic       `json:"topic"`
	Room   int64       `json:"room,omitempty"`
	Root   int64       `json:"root,omitempty"`
	Seq    int64       `json:"seq,omitempty"`
	Status *TurnStatus `json:"status,omitempty"`
	Delta  *Delta      `json:"delta,omitempty"`

	// These save the process that sent it a read: the message that was logged, and the rules' own
	// record of the thread that has settled.
	Message *Message `json:"-"`
	Thread  any      `json:"-"`
}

// Activity is what a turn is doing.
type Activity string

// TurnStatus is the live state of a turn.
type TurnStatus struct {
	ID       string   `json:"id"`
	Crow     string   `json:"crow"`
	Thread   string   `json:"thread"`
	RefersTo string   `json:"refers_to"`
	Round    int      `json:"round,omitempty"`
	State    Activity `json:"state"`
	Place    int      `json:"place,omitempty"`    // in the queue, from 1
	Detail   string   `json:"detail,omitempty"`   // why it tries again, or which tool it uses
	Approval string   `json:"approval,omitempty"` // the id of the approval that it waits for
	Answer   string   `json:"answer,omitempty"`   // its message, once done
}

// Delta is a piece of an answer that is still being written.
type Delta struct {
	Turn     string `json:"turn"`
	Crow     string `json:"crow"`
	Thread   string `json:"thread"`
	RefersTo string `json:"refers_to"`
	Text     string `json:"text"`
	Reset    bool   `json:"reset,omitempty"` // Text replaces what was shown
}
