package record

import (
	"cmp"
	"fmt"
	"slices"
)

// ReplacedBefore reports whether a turn whose request has this seq finds the message replaced.
func (e *Entry) ReplacedBefore(request int64) bool {
	return e.Until != 0 && e.Until <= request || slices.ContainsFunc(e.Gaps, func(gap [2]int64) bool { return gap[0] <= request && request < gap[1] })
}

// NextVersion gives the seq of the edit that followed a person's message, or 0. Usually that is Until. Keeping an
// earlier version changes Until, so Next then holds it, or the message's own seq if no edit followed.
func (e *Entry) NextVersion() int64 {
	if e.Next == e.Seq {
		return 0
	}
	return cmp.Or(e.Next, e.Until)
}

// FirstVersion gives the seq that all of a message's versions have in common.
func (e *Entry) FirstVersion() int64 { return cmp.Or(e.First, e.Seq) }

// Place is the same for an answer and for its counterpart under another version of the question.
func (e *Entry) Place() string {
	return fmt.Sprint(e.Author, "/", e.Kind, "/", e.Step, "/", e.Item, "/", e.Round, "/", e.Review)
}
