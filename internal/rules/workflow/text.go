package workflow

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"crows.example/crows/internal/rules/fields"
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

	// Such as "**1. Rye**", "### **1. Rye**" or "## Option 1: Rye"; and a line that is all bold.
	numberedTitle = regexp.MustCompile(`(?m)^(?:(?:#+ )?\*\*(?:\pL+ )?|#+ \pL+ )\d{1,4}(?:[.:)][ *]|\*\*| [-–—] )`)
	boldTitle     = regexp.MustCompile(`(?m)^\*\*[^*\n]+\*\*:?[ \t\r]*$`)
)

// listOf gives the items of a draft's field, or else of its text. An erased draft has one, which is blank.
func listOf(draft *record.Entry, field string) []string {
	switch {
	case draft.Erased:
		return []string{""}
	case field == "":
		return slices.DeleteFunc(ListItems(draft.Body), words.Blank)
	default:
		return slices.DeleteFunc(fields.Texts(draft.Data, field), words.Blank)
	}
}

// ListItems gives the top-level items of the list in an answer, be that JSON, Markdown or a row of
// titles. With no list, the answer is the one item.
func ListItems(answer string) []string {
	list := markdown.Unfenced(answer)
	if items, ok := jsonItems(list); ok {
		return items
	}
	for _, items := range [][]string{underTitles(list, numberedTitle), markedItems(list), underTitles(list, boldTitle), arrayAmidProse(list)} {
		if len(items) > 0 {
			return items
		}
	}
	return []string{answer}
}

// jsonItems reads an array, or an object that has just one. An item that is no text stays JSON.
func jsonItems(text string) (items []string, ok bool) {
	if !gjson.Valid(text) {
		return nil, false
	}
	value := gjson.Parse(text)
	arrays := []gjson.Result{value}
	if value.IsObject() {
		arrays = value.Get("@values").Array()
	}
	if arrays = slices.DeleteFunc(arrays, func(v gjson.Result) bool { return !v.IsArray() }); len(arrays) != 1 {
		return nil, false
	}
	for _, item := range arrays[0].Array() {
		items = append(items, item.String())
	}
	return items, true
}

var array = regexp.MustCompile(`(?s)\[\s*["{].*["}]\s*\]`)

func arrayAmidProse(text string) []string {
	items, _ := jsonItems(array.FindString(text))
	return items
}

// underTitles gives each title with all that stands under it, if there are several.
func underTitles(text string, title *regexp.Regexp) (items []string) {
	starts := title.FindAllStringIndex(markdown.HideCode(text), -1)
	if len(starts) < 2 {
		return nil
	}
	for i, start := range append(starts[1:], []int{len(text)}) {
		items = append(items, strings.TrimSpace(text[starts[i][0]:start[0]]))
	}
	return items
}

// markedItems gives the items of a Markdown list, each with all that is indented under it.
//
// It goes by lines and not by Markdown's rules, since models indent a sub-point by two spaces under
// "1.", and put paragraphs or a fence around their list.
func markedItems(list string) (items []string) {
	inItem, underHeading, afterBlank, indent := false, false, false, -1
	at, codeEnd := 0, 0
	marks := itemMark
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
	return slices.DeleteFunc(items, words.Blank)
}

// FileName gives the name of the attachment that a draft carries, for a step that has a file.
func FileName(step record.Step, item int) string {
	name := path.Clean(step.File)
	if item == 0 {
		return name
	}
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, path.Ext(name)), item, path.Ext(name))
}
