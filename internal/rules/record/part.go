package record

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// The kinds of material that a step can run for each part of.
const (
	EachAttachment = "attachments" // each file of the request, and each path of a diff
	EachDocument   = "documents"   // each file and named document, cut where it is too large for a turn
	EachSection    = "sections"    // the same, cut so small that a reply of that length fits too
	EachRow        = "rows"        // each row of their tables
)

// What a cut between two sections can part.
const (
	WithinProse = "prose" // a paragraph, a list or a table
	WithinCode  = "code"  // a fenced block, which the first section closes and the second opens again
)

// Part is one of the pieces that a request's material was cut into. Its text is kept apart from it, and
// goes when its message is erased or its document deleted.
type Part struct {
	Each   string `json:"each,omitempty"` // the kind that it was cut for; empty for EachAttachment
	Name   string `json:"name"`           // of its file
	At     string `json:"at,omitempty"`   // its place there, unless it is all of it
	Tokens int    `json:"tokens"`

	// Its file is the request's attachment at this index, unless it has a document's Version.
	File    int   `json:"file"`
	Version int64 `json:"version,omitempty"`

	// With none of these, it is all of an attachment.
	Spans    [][2]int `json:"spans,omitempty"`   // of its file's text, in bytes
	Passages [2]int   `json:"passages,omitzero"` // a document's first and last
	Row      int      `json:"row,omitempty"`     // among its file's rows of data, from 1

	Within string `json:"within,omitempty"` // of a section: what the cut before it has parted, if anything

	Text string `json:"-"` // of a document's or a section's span, only on its way to the store
}

// Kind gives the kind of material that the part was cut for.
func (p Part) Kind() string { return cmp.Or(p.Each, EachAttachment) }

// IsText reports whether the part is a document or a section, which its turn gets with no other material.
func (p Part) IsText() bool { return p.Each == EachDocument || p.Each == EachSection }

// Label names the part for a person.
func (p Part) Label() string { return strings.TrimSuffix(p.Name+", "+p.At, ", ") }

// Of gives what the part has of its message's files.
func (p Part) Of(files []File) File {
	file := files[p.File]
	if p.Spans != nil {
		var text strings.Builder
		for _, span := range p.Spans {
			text.WriteString(file.Text[span[0]:span[1]])
		}
		file.Name, file.Text = p.Name, text.String()
	}
	return file
}

// Names gives the passages that the part is read as, given its message's seq and its place among that one's
// parts. A run of a document's passages is those; any other part is one passage. A part that is shown
// as a file has none.
func (p Part) Names(seq int64, place int) (names []PassageName) {
	if p.Each != "" && (p.Spans != nil || p.Row > 0) {
		return []PassageName{{Version: -seq, N: place}}
	}
	for n := p.Passages[0]; n > 0 && n <= p.Passages[1]; n++ {
		names = append(names, PassageName{Version: p.Version, N: n})
	}
	return names
}

// IsPart reports whether a name is that of a message's part. The versions that Outside makes lie far below.
func (p PassageName) IsPart() bool { return -math.MaxUint32 <= p.Version && p.Version < 0 && p.N > 0 }

// Item says where the item of a turn stands, so that the turn can read it and none of the others.
type Item struct {
	// A part of the request, with its place among those from 1.
	Part  Part `json:"part,omitzero"`
	Place int  `json:"place,omitempty"`

	// An entry of a draft's list: its index there and, where it stands in the draft word for word, its bytes.
	Draft int64  `json:"draft,omitempty"`
	Index int    `json:"index,omitempty"`
	Span  [2]int `json:"span,omitzero"`

	// Alone says that the turn needs no other item's turns, of its own step or of another.
	Alone bool `json:"alone,omitempty"`
}

// Part gives the part at a place among those of the person's message, from 1, as far as the thread has it.
func (t Thread) Part(place int) (Part, bool) {
	if parts := t.Root().Parts; place <= len(parts) {
		return parts[place-1], true
	}
	if i := slices.IndexFunc(t.Turns, func(turn Turn) bool { return turn.Work.Item.Place == place }); i >= 0 && !t.Root().Erased {
		return t.Turns[i].Work.Item.Part, true
	}
	return Part{}, false
}

// Fold is what a crow has made of a batch of answers that did not all fit one prompt. In later prompts
// of its step it takes their place.
type Fold struct {
	Of      []int64    `json:"of"` // their seqs; the turn's k-th fold is -k
	Text    string     `json:"text"`
	Sources Sources    `json:"sources,omitempty"`
	Flaws   []Flaw     `json:"flaws,omitempty"`
	Steps   []ToolStep `json:"steps,omitempty"` // in which it went back, for traces
}

// StepsOf gives the steps that belong to the same reply as a call with this layout.
func (w Work) StepsOf(l Layout) []ToolStep {
	if 0 < l.Batch && l.Batch <= len(w.Folds) {
		return w.Folds[l.Batch-1].Steps
	}
	return w.Steps
}

// Library gives the room whose documents a room's crows answer from: for an aside, its lender.
func (r *Room) Library() int64 {
	if r.Hidden != nil && r.Hidden.Lender != 0 {
		return r.Hidden.Lender
	}
	return r.ID
}
