// Package record has the values that every other part passes around: messages, crows, nests and
// turns. It knows no store and no rule.
package record

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"crows.example/crows/internal/rules/fields"
)

// Kind says what a message asks of others.
type Kind string

// Mode says how the crows of a request answer.
type Mode string

// Verdict says how a conspiracy's answers become a decision.
type Verdict string

// Stall says why a crow gave no answer.
type Stall string

// Message is one line of a nest's log. EVENTS.md describes each field.
type Message struct {
	ID           string             `json:"msg_id"`
	Seq          int64              `json:"seq"` // 1, 2, 3… in its nest
	Nest         string             `json:"nest"`
	Topic        string             `json:"topic,omitempty"` // the ID of its topic; empty in the main log
	Author       string             `json:"author"`
	Kind         Kind               `json:"kind"`
	To           string             `json:"to,omitempty"`        // of a direct request
	Mode         Mode               `json:"mode,omitempty"`      // of a request
	Asked        []string           `json:"asked,omitempty"`     // the crows that owe a request an answer
	Invited      int                `json:"invited,omitempty"`   // as the person asked
	CappedBy     string             `json:"capped_by,omitempty"` // the guardrail that invited fewer
	Rounds       int                `json:"rounds,omitempty"`
	Verdict      Verdict            `json:"verdict,omitempty"`
	Choices      []string           `json:"choices,omitempty"`
	RefersTo     string             `json:"refers_to,omitempty"` // the ID of the message that it answers or replies to
	Thread       string             `json:"thread,omitempty"`    // the ID of the person's message that caused it
	Body         string             `json:"body"`
	Attachments  []Attachment       `json:"attachments,omitempty"`
	Documents    []string           `json:"documents,omitempty"`    // the paths and globs that its post listed
	Stall        Stall              `json:"stall,omitempty"`        // why there is no answer
	Partial      string             `json:"partial,omitempty"`      // of a cancelled stall: what had been written
	Model        string             `json:"model,omitempty"`        // that its crow asked
	Reasoned     bool               `json:"reasoned,omitempty"`     // that model's reasoning can be read
	Round        int                `json:"round,omitempty"`        // of a debate; in a workflow, the draft's number
	Vote         string             `json:"vote,omitempty"`         // what it votes for
	Tally        []Votes            `json:"tally,omitempty"`        // of a vote's verdict, largest first
	Ranking      []Points           `json:"ranking,omitempty"`      // of a rank verdict, highest first
	Replaces     string             `json:"replaces,omitempty"`     // the ID of the message that it takes the place of
	Replaced     bool               `json:"replaced,omitempty"`     // later prompts have another version in its place, or in its question's
	Tools        []ToolOutcome      `json:"tools,omitempty"`        // the tool calls of its turn
	Citations    []Citation         `json:"citations,omitempty"`    // the passages that it names as [n]
	Coverage     *Coverage          `json:"coverage,omitempty"`     // how much of the nest's documents its crow was given
	Fields       fields.Fields      `json:"fields,omitzero"`        // what the data of its answer must hold
	Data         json.RawMessage    `json:"data,omitempty"`         // the fields that it was asked for, as an object
	Flaws        []Flaw             `json:"flaws,omitempty"`        // what code has found wrong with it
	Notes        []string           `json:"notes,omitempty"`        // what Crows has to tell of it, such as that an input was abridged
	Workflow     string             `json:"workflow,omitempty"`     // the saved one that it runs
	Inputs       map[string]string  `json:"inputs,omitempty"`       // as they stand in its steps
	Steps        []Step             `json:"steps,omitempty"`        // of a workflow's request, each with its crow
	Step         string             `json:"step,omitempty"`         // the ID of the step that it belongs to
	Item         int                `json:"item,omitempty"`         // of a step that runs for each, from 1
	ItemName     string             `json:"item_name,omitempty"`    // of that item, where it is a file or a part of one
	Review       Judgement          `json:"review,omitempty"`       // of a review
	Confirmation Judgement          `json:"confirmation,omitempty"` // of a person's word on a draft
	Outcome      map[string]Outcome `json:"outcome,omitempty"`      // of a workflow's closing message, by step
	Schedule     string             `json:"schedule,omitempty"`     // the one that posted it
	Hook         string             `json:"hook,omitempty"`         // likewise
	Fresh        bool               `json:"fresh,omitempty"`        // its thread stands apart from history
	Truncated    bool               `json:"truncated,omitempty"`    // the model hit its length limit
	Pinned       bool               `json:"pinned,omitempty"`
	Erased       bool               `json:"erased,omitempty"`
	CreatedAt    time.Time          `json:"created_at"`
}

// Attachment describes a file that came with a message.
type Attachment struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Size int    `json:"size"`
	Alt  string `json:"alt,omitempty"` // what a chart shows, in words
}

// Votes is one row of a vote's count.
type Votes struct {
	Answer string   `json:"answer"`
	Crows  []string `json:"crows"`
}

// Points is one row of a Borda count.
type Points struct {
	Crow   string  `json:"crow"`
	Points float64 `json:"points"`
}

// ToolOutcome is what became of a tool call.
type ToolOutcome struct {
	Tool    string `json:"tool"`              // server/tool
	State   string `json:"state"`             // ran, failed, denied, or unknown: it was cut off, and may have taken effect
	Allowed bool   `json:"allowed,omitempty"` // it waited for the owner, who allowed it
}

// Entry is a message with what only the rules need to know of it.
type Entry struct {
	Message
	ForPrompts

	Root       int64  // the seq of the person's message that began its thread
	History    bool   // later turns may see it
	FileTokens int    // what its attachments weigh in a prompt
	Key        string // its idempotency key, unique in its nest; may be empty
	Digest     string // of the post that Key came with
}

// ForPrompts is what later prompts need of a message, beyond what people see of it.
type ForPrompts struct {
	Until       int64      `json:"until,omitempty"`        // the seq from which on it is replaced, and no longer history
	First       int64      `json:"first,omitempty"`        // of one that replaces another: the seq of its first version
	Next        int64      `json:"next,omitempty"`         // see NextVersion
	With        int64      `json:"with,omitempty"`         // the seq of the version that it left with, when another was kept
	Gaps        [][2]int64 `json:"gaps,omitempty"`         // the seqs from and up to which it was replaced, before it was kept
	PinsFor     []string   `json:"pins_for,omitempty"`     // of an edit: the Place of each pinned answer to the version before
	Follows     int64      `json:"follows,omitempty"`      // the nearest fresh message that it replies to, also through other replies
	ToolResults string     `json:"tool_results,omitempty"` // the start of each, for its author's later turns
	Steers      []int64    `json:"steers,omitempty"`       // the says that people have added to its workflow
	Parts       []Part     `json:"parts,omitempty"`        // of its material, that its workflow goes through
	Beside      []Part     `json:"beside,omitempty"`       // its attachments that no part is of, which every step sees
	Sources     Sources    `json:"sources,omitempty"`      // what its citations stand for
}

// Size gives the bytes of a message's text.
func (m *Message) Size() int {
	size := len(m.Body) + len(m.Partial) + len(m.Data)
	for _, step := range m.Steps {
		size += len(step.Task)
	}
	for name, value := range m.Inputs {
		size += len(name) + len(value)
	}
	for _, text := range slices.Concat(m.Choices, m.Documents) {
		size += len(text)
	}
	return size
}

// File is an attachment with its content.
type File struct {
	Attachment

	Data    []byte
	Text    string // what a model reads of it
	Picture []byte // what a model sees of an image, where that is not Data
	Origin  Origin `json:",omitempty"`
}

// MergeFiles gives old and newer files together. A newer one takes the place of one of its name.
func MergeFiles(old, newer []File) []File {
	all := slices.Clone(old)
	for _, file := range newer {
		if i := slices.IndexFunc(all, func(f File) bool { return f.Name == file.Name }); i >= 0 {
			all[i] = file
		} else {
			all = append(all, file)
		}
	}
	return all
}

// MessageID gives a message's id. Rooms' ids are never reused, so it is unique without an index.
func MessageID(room, seq int64) string {
	return "n" + strconv.FormatInt(room, 10) + "m" + strconv.FormatInt(seq, 10)
}

// SeqOf gives the seq that an id stands for in this room, or 0.
func SeqOf(room int64, id string) int64 {
	_, digits, _ := strings.Cut(id, "m")
	seq, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || seq < 1 || MessageID(room, seq) != id {
		return 0
	}
	return seq
}

// ByCrow reports whether a crow wrote it.
func (e *Entry) ByCrow() bool { return e.Root != e.Seq && e.Confirmation == "" }

// IsImage reports whether a model sees the file, and does not read it.
func (a Attachment) IsImage() bool { return strings.HasPrefix(a.Type, "image/") && a.Type != ChartType }

// Blank makes the entry an erased one. It keeps only what places it in the log and in its thread, so
// a field that is not listed here is erased.
func (e *Entry) Blank() {
	*e = Entry{
		Message: Message{
			ID: e.ID, Seq: e.Seq, Nest: e.Nest, Topic: e.Topic, CreatedAt: e.CreatedAt, Erased: true,
			Author: e.Author, Model: e.Model, Schedule: e.Schedule, Hook: e.Hook,
			Thread: e.Thread, RefersTo: e.RefersTo, Replaces: e.Replaces, Replaced: e.Replaced, Fresh: e.Fresh,
			Kind: e.Kind, Mode: e.Mode, To: e.To, Asked: e.Asked, Rounds: e.Rounds, Verdict: e.Verdict,
			Stall: e.Stall, Round: e.Round, Step: e.Step, Item: e.Item, Review: e.Review, Confirmation: e.Confirmation,
		},
		ForPrompts: ForPrompts{Until: e.Until, First: e.First, Next: e.Next, With: e.With, Gaps: e.Gaps, Follows: e.Follows, Steers: e.Steers},
		Root:       e.Root,
		Key:        e.Key,
	}
}
