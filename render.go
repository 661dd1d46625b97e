package crows

import (
	"fmt"
	"html"
	"maps"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/ballot"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// sheet is all that goes into a chat. A call and its trace render the same sheet, which is how a
// call's record can do without a copy of any message.
type sheet struct {
	crow     string
	examples []example
	layout   record.Layout
	entries  map[int64]*record.Entry // those that the layout lists
	history  []*record.Entry
	files    map[int64][]record.File
	steps    []record.ToolStep
}

// chat writes the sheet out. What changes least comes first, so that providers' caches keep hitting.
func (s *sheet) chat() []ChatTurn {
	c := make(chat, 0, 2*len(s.examples)+len(s.history)+2*len(s.steps)+2)
	for _, ex := range s.examples {
		c.text(User, tagged("message", ` from="example"`, ex.Says))
		c.text(Assistant, ex.Reply)
	}
	s.cite(&c, pinsNote, s.layout.Pins)
	switch {
	case s.layout.Cut:
		c.text(User, cutNote)
	case len(s.layout.Pins) > 0:
		c.text(User, historyNote)
	}
	for _, entry := range s.history {
		s.speak(&c, entry)
	}
	c.markStable()
	if s.cite(&c, recalledNote, s.layout.Recalled); len(s.layout.Recalled) > 0 {
		c.text(User, presentNote)
	}
	for _, seq := range s.layout.Quoted {
		s.speak(&c, s.entries[seq])
	}
	if len(s.layout.Quoted) > 0 {
		c.text(User, replyNote)
	}
	for _, seq := range s.layout.Thread {
		s.speak(&c, s.entries[seq])
	}
	for i, seq := range s.layout.Judged {
		c.text(User, tagged("answer", ` letter="`+ballot.Letter(i)+`"`, s.unsigned(s.entries[seq])))
	}
	if s.layout.Closing != "" {
		c.text(User, s.layout.Closing)
	} else if len(c) == 0 || c[len(c)-1].Role != User {
		c.text(User, goOnClosing)
	}
	for _, step := range s.steps {
		c = append(c, stepTurns(step)...)
	}
	return c
}

// cite shows messages out of their order, all as labelled text.
func (s *sheet) cite(c *chat, note string, seqs []int64) {
	if len(seqs) > 0 {
		c.text(User, note)
	}
	for _, seq := range seqs {
		s.label(c, s.entries[seq])
	}
}

// speak shows a message as part of the conversation: the crow's own as it should have written
// them, and everyone else's labelled.
func (s *sheet) speak(c *chat, entry *record.Entry) {
	if !s.own(entry) || len(s.layout.Judged) > 0 {
		s.label(c, entry)
		return
	}
	if len(*c) == 0 {
		c.text(User, historyNote)
	}
	body := defused(s.body(entry))
	switch {
	case entry.Kind == Request && !s.layout.Nameless:
		c.text(Assistant, relayLine(relayTarget(entry.Message), body))
	case s.crow == Quill || entry.Kind == Request:
		c.text(Assistant, body)
	default:
		c.text(Assistant, "KIND: "+string(entry.Kind)+"\n"+body)
	}
}

func (s *sheet) own(entry *record.Entry) bool { return byCrow(entry) && entry.Author == s.crow }

func relayTarget(request Message) any {
	switch request.Mode {
	case Conspiracy:
		return "all"
	case Murder:
		return request.Asked
	default:
		return request.To
	}
}

func (s *sheet) label(c *chat, entry *record.Entry) {
	author, to := entry.Author, ""
	switch {
	case !byCrow(entry):
	case !s.layout.Nameless && entry.Kind == Request:
		to = ` to="` + html.EscapeString(strings.Join(entry.Asked, ", ")) + `"`
	case s.layout.Nameless && !s.own(entry):
		author = namelessCrow
	}
	c.text(User, tagged("message", ` from="`+html.EscapeString(author)+`"`+to, s.body(entry)))
	if slices.Contains(s.layout.NoFiles, entry.Seq) {
		for _, file := range entry.Attachments {
			c.text(User, defused(fmt.Sprintf(noFileNote, file.Name)))
		}
		return
	}
	for _, file := range s.files[entry.Seq] {
		switch {
		case !isImage(file):
			c.text(User, tagged("attachment", ` name="`+html.EscapeString(file.Name)+`"`, file.Text))
		case s.layout.Blind:
			c.text(User, defused(fmt.Sprintf(noImageNote, file.Name)))
		default:
			c.text(User, defused(fmt.Sprintf(imageNote, file.Name)))
			c.add(User, Part{Image: file.Data, ImageType: file.Type})
		}
	}
}

func (s *sheet) body(entry *record.Entry) string {
	switch {
	case entry.Erased:
		return erasedNote
	case !slices.Contains(s.layout.NoBody, entry.Seq):
		return entry.Body
	case slices.Contains(s.layout.Thread, entry.Seq), slices.Contains(s.layout.Judged, entry.Seq):
		return firstTokens(entry.Body, abridgedTokens) + abridgedNote
	default:
		return tooLongNote
	}
}

// A message of the turn's own thread that does not fit keeps its start.
const abridgedTokens = 300

// unsigned gives an answer without its author's name, in case the author gave it.
func (s *sheet) unsigned(answer *record.Entry) string {
	if answer.Erased {
		return erasedNote
	}
	name := regexp.MustCompile(`(^|[^\pL\pN])` + regexp.QuoteMeta(answer.Author) + `($|[^\pL\pN])`)
	return name.ReplaceAllString(s.body(answer), "${1}[name]${2}")
}

func isImage(file record.File) bool { return strings.HasPrefix(file.Type, "image/") }

func fileTokens(file record.File) int {
	if isImage(file) {
		return 2*labelTokens + imageTokens
	}
	return labelTokens + tokens(file.Name) + tokens(file.Text)
}

var ownTag = regexp.MustCompile(`(?i)<(\s*/?\s*(?:message|attachment|answer)\b)`)

// defused gives text that cannot open or close one of the prompt's own tags, so that no message
// can pass itself off as another author's.
func defused(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	return ownTag.ReplaceAllString(text, "&lt;$1")
}

func tagged(tag, attributes, text string) string {
	return "<" + tag + attributes + ">\n" + defused(text) + "\n</" + tag + ">"
}

// chat joins neighbours of one role, since strict chat templates demand that roles alternate.
type chat []ChatTurn

func (c *chat) text(role Role, text string) { c.add(role, Part{Text: text}) }

func (c *chat) add(role Role, part Part) {
	if len(*c) == 0 || (*c)[len(*c)-1].Role != role {
		*c = append(*c, ChatTurn{Role: role})
	}
	last := &(*c)[len(*c)-1]
	last.Parts = append(last.Parts, part)
}

func (c chat) markStable() {
	if len(c) > 0 {
		parts := c[len(c)-1].Parts
		parts[len(parts)-1].Stable = true
	}
}

// stepTurns gives a tool step as the two turns that it adds to a chat.
func stepTurns(step record.ToolStep) []ChatTurn {
	asked, told := ChatTurn{Role: Assistant, Opaque: step.Opaque}, ChatTurn{Role: User}
	if !blank(step.Text) {
		asked.Parts = []Part{{Text: step.Text}}
	}
	for _, use := range step.Uses {
		asked.ToolCalls = append(asked.ToolCalls, ToolCall{ID: use.ID, Name: use.Name, Arguments: use.Arguments})
		told.ToolResults = append(told.ToolResults, ToolResult{ID: use.ID, Text: use.Result, Failed: use.Failed})
	}
	return []ChatTurn{asked, told}
}

// loadFiles reads the attachments that the sheet shows and does not have yet.
func (s *sheet) loadFiles(tx store.Tx, room *record.Room) error {
	for _, entry := range slices.AppendSeq(slices.Clone(s.history), maps.Values(s.entries)) {
		if len(entry.Attachments) == 0 || s.files[entry.Seq] != nil || slices.Contains(s.layout.NoFiles, entry.Seq) {
			continue
		}
		files, err := tx.Files(room, entry.Seq)
		if err != nil {
			return err
		}
		s.files[entry.Seq] = files
	}
	return nil
}

// list adds entries to the sheet, and gives their seqs for one of its layout's lists.
func (s *sheet) list(entries ...*record.Entry) []int64 {
	var seqs []int64
	for _, entry := range entries {
		s.entries[entry.Seq] = entry
		seqs = append(seqs, entry.Seq)
	}
	return seqs
}

func newSheet(crow string, examples []example, layout record.Layout) *sheet {
	return &sheet{crow: crow, examples: examples, layout: layout, entries: map[int64]*record.Entry{}, files: map[int64][]record.File{}}
}
