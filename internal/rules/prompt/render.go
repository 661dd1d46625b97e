package prompt

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"time"

	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
)

// Piece is a text or an image of a prompt.
type Piece struct {
	brain.Part

	Own bool // the thinking crow said it; all else is told to it
}

// Pieces writes the sheet out. What changes least comes first, so that providers' caches keep hitting.
func (s *Sheet) Pieces() []Piece {
	c := make(chat, 0, 2*len(s.Examples)+len(s.history)+len(s.entries)+4)
	for _, ex := range s.Examples {
		c.tell(s.tagged("message", ` from="example"`, ex.Says))
		c.own(ex.Reply)
	}
	s.showList(&c)
	s.recount(&c, pinsNote, s.Layout.Pins)
	switch {
	case s.Layout.Cut:
		c.tell(cutNote)
	case len(s.Layout.Pins) > 0:
		c.tell(historyNote)
	}
	for _, entry := range s.history {
		s.speak(&c, entry)
	}
	if len(c) > 0 {
		c[len(c)-1].Stable = true
	}
	s.recall(&c)
	s.showTables(&c)
	s.showPassages(&c)
	for _, seq := range s.Layout.Quoted {
		s.speak(&c, s.entries[seq])
	}
	if len(s.Layout.Quoted) > 0 {
		c.tell(replyNote)
	}
	closing := s.Layout.Closing
	for i, seq := range s.Layout.Thread {
		s.speak(&c, s.entries[seq])
		if i == 0 && s.Layout.Item != "" {
			c.tell(s.tagged("attachment", ` name="item"`, cite.Renumber(s.item(), s.Layout.Sources(nil)).Body))
		}
		if i == 0 && s.endsInSection() {
			c.tell(closing)
			closing = ""
		}
		if i == 0 {
			s.showPart(&c)
			s.recount(&c, steersNote, s.Layout.Steers)
		}
	}
	for i, seq := range s.Layout.Judged {
		c.tell(s.tagged("answer", ` letter="`+ballot.Letter(i)+`"`, s.unsigned(s.entries[seq])))
	}
	if len(s.Layout.Passages) > 0 && !AsksForQuery(s.Preface) {
		c.tell(s.citeRule())
	}
	if closing != "" {
		c.tell(closing)
	} else if len(c) == 0 || c[len(c)-1].Own {
		c.tell(goOnClosing)
	}
	return c
}

// recall shows the recalled messages under their days.
func (s *Sheet) recall(c *chat) {
	if len(s.Layout.Recalled) == 0 {
		return
	}
	c.tell(recalledNote)
	last := ""
	for _, seq := range s.Layout.Recalled {
		if day := dayNoteOf(s.entries[seq]); day != last {
			c.tell(day)
			last = day
		}
		s.label(c, s.entries[seq])
	}
	c.tell(presentNote)
}

func dayNoteOf(entry *record.Entry) string {
	return fmt.Sprintf(dayNote, entry.CreatedAt.UTC().Format(time.DateOnly))
}

// recount shows messages out of their order, all as labelled text.
func (s *Sheet) recount(c *chat, note string, seqs []int64) {
	if len(seqs) > 0 {
		c.tell(note)
	}
	for _, seq := range seqs {
		s.label(c, s.entries[seq])
	}
}

// speak shows a message as part of the conversation: the crow's own as it should have written
// them, and everyone else's labelled.
func (s *Sheet) speak(c *chat, entry *record.Entry) {
	if !s.own(entry) || len(s.Layout.Judged) > 0 || entry.Step != "" || entry.Seq < 0 || entry.Mode == record.AsWorkflow || entry.Outcome != nil {
		s.label(c, entry)
		return
	}
	if entry.ToolResults != "" {
		c.tell(toolsNote + "\n" + s.tagged("attachment", ` name="tool results"`, entry.ToolResults))
		s.showFiles(c, entry)
	}
	if len(*c) == 0 {
		c.tell(historyNote)
	}
	body := s.body(entry)
	switch {
	case entry.Kind == record.Request && !s.Layout.Nameless:
		c.own(reply.RelayLine(relayTarget(entry.Message), body))
	case s.crow == record.Quill || entry.Kind == record.Request:
		c.own(body)
	default:
		c.own("KIND: " + string(entry.Kind) + "\n" + body)
	}
}

func (s *Sheet) own(entry *record.Entry) bool { return entry.ByCrow() && entry.Author == s.crow }

func relayTarget(request record.Message) any {
	switch request.Mode {
	case record.Conspiracy:
		return "all"
	case record.Murder:
		return request.Asked
	default:
		return request.To
	}
}

func (s *Sheet) label(c *chat, entry *record.Entry) {
	author, to := entry.Author, ""
	switch {
	case !entry.ByCrow():
	case !s.Layout.Nameless && entry.Kind == record.Request:
		to = ` to="` + html.EscapeString(strings.Join(entry.Asked, ", ")) + `"`
	case s.Layout.Nameless && !s.own(entry):
		author = s.nameless(entry)
	}
	c.tell(s.tagged("message", ` from="`+html.EscapeString(author)+`"`+to+documentsAttribute(entry)+s.stepAttributes(entry), s.body(entry)))
	s.showFiles(c, entry)
}

func (s *Sheet) showFiles(c *chat, entry *record.Entry) {
	if names := s.fileNames(entry); names != "" {
		c.tell(names)
	}
	if slices.Contains(s.Layout.NoFiles, entry.Seq) {
		for _, file := range entry.Attachments {
			note := noFileNote
			if s.isToldOf(entry.Seq, file.Name) {
				note = tableFileNote
			}
			c.tell(fmt.Sprintf(note, file.Name))
		}
		return
	}
	for _, file := range s.files[entry.Seq] {
		switch {
		case s.isToldOf(entry.Seq, file.Name):
			c.tell(fmt.Sprintf(tableFileNote, file.Name))
		case file.Origin == record.Drafted:
		case !file.IsImage():
			if file.Origin == record.Saved {
				file.Text = cite.RenumberText(file.Text, entry.Sources, s.Layout.Sources(nil))
			}
			c.tell(s.tagged("attachment", ` name="`+html.EscapeString(file.Name)+`"`, file.Text))
		case file.Picture == nil:
			c.tell(fmt.Sprintf(badImageNote, file.Name))
		case s.Layout.NoImages:
			c.tell(fmt.Sprintf(noImageNote, file.Name))
		default:
			c.tell(fmt.Sprintf(imageNote, file.Name))
			*c = append(*c, Piece{Part: brain.Part{Image: file.Picture, ImageType: file.Type}})
		}
	}
}

// nameless labels another crow's message without its name. The opponents in a debate get a letter
// each, or they would pass for one crow that contradicts itself.
func (s *Sheet) nameless(entry *record.Entry) string {
	opponents := slices.DeleteFunc(slices.Clone(s.Layout.Thread), func(seq int64) bool { return s.entries[seq].Round == 0 || s.own(s.entries[seq]) })
	if i := slices.Index(opponents, entry.Seq); i >= 0 {
		return namelessCrow + " (" + ballot.Letter(i) + ")"
	}
	return namelessCrow
}

func (s *Sheet) body(entry *record.Entry) string {
	switch {
	case entry.Erased:
		return erasedNote
	case !slices.Contains(s.Layout.NoBody, entry.Seq):
		return entry.Body
	case slices.Contains(s.Layout.Thread, entry.Seq), slices.Contains(s.Layout.Judged, entry.Seq):
		return FirstTokens(entry.Body, abridgedTokens) + abridgedNote
	default:
		return tooLongNote
	}
}

// A message of the turn's own thread that does not fit keeps its start.
const abridgedTokens = 300

// unsigned gives an answer without its author's name, in case the author gave it.
func (s *Sheet) unsigned(answer *record.Entry) string {
	if answer.Erased {
		return erasedNote
	}
	name := regexp.MustCompile(`(^|[^\pL\pN])` + regexp.QuoteMeta(answer.Author) + `($|[^\pL\pN])`)
	return name.ReplaceAllString(s.body(answer), "${1}[name]${2}")
}

// chat is the pieces so far.
type chat []Piece

func (c *chat) tell(text string) { *c = append(*c, Piece{Part: brain.Part{Text: text}}) }
func (c *chat) own(text string)  { *c = append(*c, Piece{Part: brain.Part{Text: text}, Own: true}) }
