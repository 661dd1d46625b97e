package prompt

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"crows.example/crows/internal/words"
)

// Nobody's text is changed to keep it from passing for a label. The labels change instead: where any
// text on a sheet looks like one, the real ones get a number that no text has.

var lookalike = regexp.MustCompile(`(?i)<\s*/?\s*(?:message|attachment|answer)\b(-\d+)?`)

// chooseSuffix picks what the sheet's tags end in, once it has all of its texts.
func (s *Sheet) chooseSuffix() {
	taken := map[string]bool{}
	note := func(text string) {
		if !strings.Contains(text, "<") {
			return
		}
		for _, m := range lookalike.FindAllStringSubmatch(text, -1) {
			taken[""], taken[m[1]] = true, true
		}
	}
	note(s.Layout.Item)
	note(s.Layout.Closing)
	for entry := range s.all() {
		note(entry.Body)
		note(entry.ToolResults)
		for _, file := range entry.Attachments {
			note(file.Name)
		}
		for _, file := range s.files[entry.Seq] {
			note(file.Text)
		}
		for _, part := range entry.Parts {
			note(part.Name)
		}
	}
	for n := 2; taken[s.suffix]; n++ {
		s.suffix = "-" + strconv.Itoa(n)
	}
}

// SystemText gives the system text that goes with the sheet's pieces.
func (s *Sheet) SystemText() string {
	if s.suffix == "" {
		return s.System
	}
	return words.Paragraphs(fmt.Sprintf(numberedLabelRule, s.suffix), s.System)
}

func (s *Sheet) tagged(tag, attributes, text string) string {
	return "<" + tag + s.suffix + attributes + ">\n" + text + "\n</" + tag + s.suffix + ">"
}
