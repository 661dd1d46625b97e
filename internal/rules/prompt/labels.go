package prompt

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"crows.example/crows/internal/rules/words"
)

// Nobody's text is changed to keep it from passing for a label. The labels change instead: where any
// text on a sheet looks like one, the real ones get a number that no text has.

var lookalike = regexp.MustCompile(`(?i)<\s*/?\s*(?:message|attachment|answer|passage|documents)\b(-\d+)?`)

// lookalikes is the suffixes, such as -2, that some text's tags have, so that real tags cannot.
type lookalikes map[string]bool

func (taken lookalikes) note(text string) {
	if !strings.Contains(text, "<") {
		return
	}
	for _, m := range lookalike.FindAllStringSubmatch(text, -1) {
		taken[""], taken[m[1]] = true, true
	}
}

// free gives this suffix, or the first numbered one that is not taken.
func (taken lookalikes) free(suffix string) string {
	for n := 2; taken[suffix]; n++ {
		suffix = "-" + strconv.Itoa(n)
	}
	return suffix
}

// chooseSuffix picks what the sheet's tags end in, once it has all of its texts.
func (s *Sheet) chooseSuffix() {
	taken := lookalikes{}
	note := taken.note
	for _, source := range s.Layout.Passages {
		note(s.passages[source.Passage].Text)
	}
	for _, outline := range s.outlines {
		note(outline)
	}
	note(s.lists[s.Layout.Listing].text)
	note(s.tables.Text)
	for _, name := range s.partNames() {
		note(s.passages[name].Text)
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
	s.suffix = taken.free("")
}

// SystemText gives the system text that goes with the sheet's pieces.
func (s *Sheet) SystemText() string {
	if s.suffix == "" {
		return s.System
	}
	return words.Paragraphs(fmt.Sprintf(numberedLabelRule, s.suffix), s.System)
}

func (s *Sheet) tagged(tag, attributes, text string) string {
	return tagged(tag+s.suffix, attributes, text)
}

func tagged(tag, attributes, text string) string {
	return "<" + tag + attributes + ">\n" + text + "\n</" + tag + ">"
}
