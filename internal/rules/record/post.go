package record

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"crows.example/crows/internal/rules/fields"
)

// Post is a person's message. Only Body is needed.
type Post struct {
	Body string `json:"body"`
	// Kind is Say to wake nobody. Otherwise To, Mode and the mentions in Body decide who answers.
	Kind Kind   `json:"kind,omitempty"`
	To   string `json:"to,omitempty"`
	Mode Mode   `json:"mode,omitempty"`

	// For a conspiracy: the most crows to invite, how many times they answer, how their answers
	// become a decision, and what a Vote may be for. A lone choice is read as a list with commas.
	Invited *int     `json:"invited,omitempty"`
	Rounds  *int     `json:"rounds,omitempty"`
	Verdict Verdict  `json:"verdict,omitempty"`
	Choices []string `json:"choices,omitempty"`

	// For a workflow: its Steps, or the name of a saved one; and the values of its {inputs}.
	// With the Mode AsWorkflow and neither, Quill plans.
	Steps    []Step            `json:"steps,omitempty"`
	Workflow string            `json:"workflow,omitempty"`
	Inputs   map[string]string `json:"inputs,omitempty"`

	// Fields, on a direct request, asks for an answer that has these as its Data.
	Fields fields.Fields `json:"fields,omitzero"`

	// Topic is the ID of one of the nest's topics. Without one, the post goes to the main log.
	Topic string `json:"topic,omitempty"`
	// Replaces is the ID of a message of the poster's own, of which this is an edit. It sees what
	// that one saw, and that one's thread leaves later prompts.
	Replaces string `json:"replaces,omitempty"`
	// RefersTo is the ID of a message of the same nest that this one replies to.
	RefersTo string `json:"refers_to,omitempty"`
	// Fresh keeps history out of the thread, and the thread out of history.
	Fresh       bool     `json:"fresh,omitempty"`
	Attachments []Upload `json:"attachments,omitempty"`
	// Documents lists paths or globs of the nest's documents, which the crows get whole.
	Documents []string `json:"documents,omitempty"`

	// Key makes posting safe to repeat: the same post with the same key gives the first thread.
	Key string `json:"-"`
	// Wait is how long Post waits for the thread to settle.
	Wait time.Duration `json:"-"`
}

// IsWorkflow reports whether the post asks for a workflow.
func (p Post) IsWorkflow() bool {
	return p.Mode == AsWorkflow || p.Steps != nil || p.Workflow != "" || len(p.Inputs) > 0
}

// Upload is a file to attach: text, an image, a DOCX, XLSX or PPTX file or, in the crows binary, a PDF.
type Upload struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// Spoken makes an entry of what a crow says, for later turns to see.
func Spoken(message Message) Entry { return Entry{Message: message, History: true} }

// MessagesOf gives what people see of some entries.
func MessagesOf(entries []Entry) []Message {
	messages := make([]Message, len(entries))
	for i := range entries {
		messages[i] = entries[i].Message
	}
	return messages
}

// SizeOf gives the bytes of some entries' text.
func SizeOf(entries []Entry) (size int) {
	for i := range entries {
		size += entries[i].Size()
	}
	return size
}

// TopicOf gives the Topic of a message that is posted to a topic or to MainLog.
func TopicOf(id string) string {
	if id == MainLog {
		return ""
	}
	return id
}

// Now is the time as records keep it.
func Now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// DayOf gives the UTC day, as accounts and prompts write it.
func DayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Digest gives a SHA-256 sum in hexadecimal.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
