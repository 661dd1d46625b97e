package workflow

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

var (
	itemMark = regexp.MustCompile(`^( {0,3})(?:[-+*•]|\d{1,9}[.)])(?:[ \t]+|$)`)
	// An outline has numbered items, with bullets or under headings that Markdown would set beside them.
	outline     = regexp.MustCompile(`(?ms)^(?:1[.)] .*^[-+*•] .*^|#+ 1[.)] .*^#+ )2[.)] `)
	outlineMark = regexp.MustCompile(`^( {0,3})(?:#+ )?\d{1,9}[.)](?:[ \t]+|$)`)
	ruleRow     = regexp.MustCompile(`^ {0,3}(?:[-*_][ \t]*){3,}$`)
)

// ListItems gives the top-level items of the Markdown list in an answer, each with all that is
// indented under it. With no list, the answer is the one item.
//
// It goes by lines and not by Markdown's rules, since models indent a sub-point by two spaces under
// "1.", and put paragraphs or a fence around their list.
func ListItems(answer string) (items []string) {
	inItem, underHeading, afterBlank, indent := false, false, false, -1
	at, codeEnd := 0, 0
	list, marks := markdown.Unfenced(answer), itemMark
	if outline.MatchString(list) {
		marks = outlineMark
	}
	for line := range strings.Lines(list) {
		row := strings.TrimRight(line, " \t\r\n")
		mark, inFence := marks.FindStringSubmatch(row), at < codeEnd
		if !inFence {
			fence, _ := markdown.FenceAt(list, at)
			codeEnd = fence.End
		}
		at += len(line)
		switch indented := strings.TrimLeft(row, " \t") != row; {
		case inFence || row == "":
		case ruleRow.MatchString(row):
			inItem = false
		case mark != nil && (indent < 0 || len(mark[1]) < indent+2):
			items, inItem, indent, line = append(items, ""), true, len(mark[1]), line[len(mark[0]):]
			underHeading = row[0] == '#'
		case row[0] == '#', !indented && afterBlank && !underHeading && !itemMark.MatchString(row):
			inItem = false
		}
		if inItem {
			items[len(items)-1] += line
		}
		afterBlank = row == ""
	}
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	items = slices.DeleteFunc(items, words.Blank)
	if len(items) == 0 {
		return []string{answer}
	}
	return items
}

// FileOf gives the attachment that a draft carries, for a step that has a file.
func FileOf(step record.Step, item int, draft string) record.File {
	name := path.Clean(step.File)
	if item > 0 {
		ending := path.Ext(name)
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, ending), item, ending)
	}
	data := []byte(markdown.Unfenced(draft))
	return record.File{Attachment: record.Attachment{Name: name, Type: "text/plain", Size: len(data)}, Data: data}
}
