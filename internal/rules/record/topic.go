package record

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Topic is a conversation of its own within a nest.
type Topic struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`          // as it was given, or else its first message's first words
	From      string    `json:"from,omitempty"` // of a branch: the ID of the message that it leaves from
	LastSeq   int64     `json:"last_seq"`       // of its newest message, or 0; set on reading
	CreatedAt time.Time `json:"created_at"`
}

// MainLog names the messages that are in no topic. It is needed where an empty topic means all messages.
const MainLog = "main"

// StoredTopic is a topic with what only the rules need to know of it.
type StoredTopic struct {
	Topic

	Base     Sight    `json:"base,omitzero"`       // what a branch sees besides itself
	MadeAt   int64    `json:"made_at,omitempty"`   // its nest's last seq by then
	TitledBy int64    `json:"titled_by,omitempty"` // the seq of the message that its title is taken from
	Writers  []string `json:"writers,omitempty"`   // the people who have posted in it
	// Deleted is set until the last of its messages is erased, and this record removed.
	Deleted bool `json:"-"`
}

// TopicID gives the id of the store's n-th topic.
func TopicID(n int64) string { return "t" + strconv.FormatInt(n, 10) }

// TopicNumber undoes TopicID, or gives 0.
func TopicNumber(id string) int64 {
	n, err := strconv.ParseInt(strings.TrimPrefix(id, "t"), 10, 32)
	if err != nil || n < 1 || TopicID(n) != id {
		return 0
	}
	return n
}

// Sight is what can be seen of a nest from one place in it.
type Sight struct {
	Prefixes []LogPrefix `json:"stretches,omitempty"` // newest first: its own topic, then those that it branches from
	Also     []int64     `json:"also,omitempty"`      // the messages that branches leave from, with what they saw of their threads
}

// LogPrefix is one topic, or the main log, as it stood just before a seq.
type LogPrefix struct {
	Topic  string `json:"topic,omitempty"`
	Before int64  `json:"before"`
}

// Horizon gives the seq at which a sight ends.
func (s Sight) Horizon() int64 { return s.Prefixes[0].Before }

// Covers reports whether a message is within sight. One that was replaced before the end of its prefix is not.
func (s Sight) Covers(e *Entry) bool {
	return slices.Contains(s.Also, e.Seq) || slices.ContainsFunc(s.Prefixes, func(in LogPrefix) bool {
		return e.Topic == in.Topic && e.Seq < in.Before && !e.ReplacedBefore(in.Before)
	})
}

// Remembers reports whether a message is history from here.
func (s Sight) Remembers(e *Entry) bool {
	return s.Covers(e) && (e.History || !e.Erased && slices.Contains(s.Also, e.Seq))
}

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
