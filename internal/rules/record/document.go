package record

import (
	"regexp"
	"strings"
	"time"
)

// Document is a file that a nest keeps, and that its crows answer from.
type Document struct {
	Path     string    `json:"path"`
	Type     string    `json:"type"`
	Size     int       `json:"size"`
	SHA256   string    `json:"sha256"`
	Version  int64     `json:"version"`          // never used again in its nest
	Passages int       `json:"passages"`         // how many it was cut into
	Reader   int       `json:"reader,omitempty"` // the edition of the file readers that last read it
	Folder   string    `json:"folder,omitempty"` // the synced folder that added it
	AddedBy  string    `json:"added_by"`
	AddedAt  time.Time `json:"added_at"`
}

// PassageName names a passage within a nest. Once its document is replaced or deleted, it names nothing.
type PassageName struct {
	Version int64 `json:"version"` // of its document
	N       int   `json:"n"`       // its place there, from 1
}

// Number gives a passage's number among all of its nest's.
func (p PassageName) Number() int64 { return p.Version + int64(p.N) }

// Passage is about a paragraph of a document.
type Passage struct {
	Path    string `json:"path"`
	At      string `json:"at"` // what a person would look up, such as "page 3"
	Text    string `json:"text"`
	Version int64  `json:"version"`         // of its document
	N       int    `json:"n"`               // its place there, from 1
	Query   string `json:"query,omitempty"` // where it is the result of one
}

// Name gives the passage's name.
func (p Passage) Name() PassageName { return PassageName{p.Version, p.N} }

var numberedPlace = regexp.MustCompile(`(?:^|, )((?:line|row|paragraph|page|slide)s? \d+(?: ?[-–] ?\d+)?)$`)

// SplitPlace cuts a passage's At, such as "Leave, lines 3-9", into its name and its numbers. Either may be "".
func SplitPlace(at string) (name, numbers string) {
	if m := numberedPlace.FindStringSubmatch(at); m != nil {
		return strings.TrimSuffix(at, m[0]), m[1]
	}
	return at, ""
}

// Origin says where a file's Text comes from, if it was not read out of the file.
type Origin string

// The origins of a file that code has made from its Text.
const (
	Saved   Origin = "saved"   // a crow wrote it with a tool
	Drafted Origin = "drafted" // it only repeats its message, so no prompt shows it
)

// IsPicture reports whether a document can show the file: an image, or a chart.
func (a Attachment) IsPicture() bool { return a.IsImage() || a.Type == ChartType }

// Source gives a file's text. That of a draft from an older store is only in its Data.
func (f File) Source() string {
	if f.Text == "" {
		return string(f.Data)
	}
	return f.Text
}

// Edit is a crow's wish for a file: New as all of its text or, with Old, in the place of that.
type Edit struct{ Name, Old, New string }
