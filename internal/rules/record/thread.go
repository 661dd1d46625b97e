package record

import (
	"cmp"
	"slices"
	"sort"
)

// Thread is a person's message with every turn and message that it caused.
type Thread struct {
	Room    *Room
	Entries []Entry // in seq order, so the person's is first
	Turns   []Turn  // by N

	// Rest is set where the thread was read for one item alone, while others of its step were still owed. It then lacks
	// the turns and messages of all other items, the turns that belong to no step, and the person's message's Parts.
	Rest *Rest
}

// Rest counts what a thread was read without.
type Rest struct{ Turns int }

// Turn gives the thread's turn that has this N.
func (t Thread) Turn(n int) *Turn {
	return &t.Turns[sort.Search(len(t.Turns), func(i int) bool { return t.Turns[i].N >= n })]
}

// Root gives the person's message.
func (t Thread) Root() *Entry { return &t.Entries[0] }

// Entry gives one of the thread's own messages.
func (t Thread) Entry(seq int64) *Entry {
	return &t.Entries[sort.Search(len(t.Entries), func(i int) bool { return t.Entries[i].Seq >= seq })]
}

// Settled reports whether no turn is owed.
func (t Thread) Settled() bool {
	return t.Rest == nil && !slices.ContainsFunc(t.Turns, func(turn Turn) bool { return turn.State != Closed })
}

// Stalled reports whether a turn has ended in a stall.
func (t Thread) Stalled(turn Turn) bool {
	return turn.State == Closed && t.Entry(turn.Answer).Stall != ""
}

// Answered reports whether a turn has ended in anything else.
func (t Thread) Answered(turn Turn) bool { return turn.State == Closed && !t.Stalled(turn) }

// BySeq orders entries as the log does.
func BySeq(a, b *Entry) int { return cmp.Compare(a.Seq, b.Seq) }

// CallsCommitted counts the thread's model calls: those recorded, and those promised to an open
// turn. Promising a call in the commit before it keeps MaxCallsPerThread exact among turns that run
// at once, on any number of servers, at no extra write.
func (t Thread) CallsCommitted() (n int) {
	for i := range t.Turns {
		if n += t.Turns[i].Calls; t.Turns[i].Funded {
			n++
		}
	}
	return n
}
