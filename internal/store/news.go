package store

import "crows.example/crows/internal/rules/record"

// Subject is what news is about.
type Subject int

// The subjects of news.
const (
	Logged   Subject = iota + 1 // the room has a new message, Seq
	Changed                     // message Seq was pinned, unpinned or erased
	Settled                     // thread Root has no open turn left
	Poked                       // turns of thread Root (0: of the room) were changed behind their workers' backs
	Access                      // who may see what has changed, or a room is gone
	Progress                    // Status is a turn's new state
	Streamed                    // Delta is more of an answer, or Reasoning more of the way to it
	Missed                      // news may have been lost: everyone should look again
	Removed                     // the room's document of version Seq was replaced or deleted
)

// News tells every process on a store that something happened. It carries no stored text
// between processes: whoever cares reads the store.
type News struct {
	Subject   Subject            `json:"subject"`
	Room      int64              `json:"room,omitempty"`
	Root      int64              `json:"root,omitempty"`
	Seq       int64              `json:"seq,omitempty"`
	Status    *record.TurnStatus `json:"status,omitempty"`
	Delta     *record.Delta      `json:"delta,omitempty"`
	Reasoning *record.Delta      `json:"reasoning,omitempty"`

	// Only the process that made the commit hears these. Message, the one that was logged, and Thread, the one
	// that an answer has settled, each save it a read. The other two are for its metrics.
	Message       *record.Message       `json:"-"`
	Thread        *record.Thread        `json:"-"`
	EndedTurn     *record.EndedTurn     `json:"-"`
	SettledThread *record.SettledThread `json:"-"`
}

// ProgressOf gives the news that a turn is in a state.
func ProgressOf(turn record.Turn, state record.Activity) News {
	return News{Subject: Progress, Room: turn.Room, Status: turn.Status(state)}
}
