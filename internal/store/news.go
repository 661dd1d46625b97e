package store

import "crows.example/crows/internal/record"

// Subject is what a notice is about.
type Subject int

// The topics of a notice.
const (
	Logged   Subject = iota + 1 // the room has a new message, Seq
	Changed                     // message Seq was pinned, unpinned or erased
	Settled                     // thread Root has no open turn left
	Poked                       // turns of thread Root (0: of the room) were changed behind their workers' backs
	Access                      // who may see what has changed, or a room is gone
	Progress                    // Status is a turn's new state
	Streamed                    // Delta is more of an answer
	Missed                      // notices may have been lost: everyone should look again
)

// News tells every process on a store that something happened. It carries no stored text
// between processes: whoever cares reads the store.
type News struct {
	Subject Subject            `json:"topic"`
	Room    int64              `json:"room,omitempty"`
	Root    int64              `json:"root,omitempty"`
	Seq     int64              `json:"seq,omitempty"`
	Status  *record.TurnStatus `json:"status,omitempty"`
	Delta   *record.Delta      `json:"delta,omitempty"`

	// These save the process that sent it a read: the message that was logged, and the rules' own
	// record of the thread that has settled.
	Message *record.Message `json:"-"`
	Thread  any             `json:"-"`
}
