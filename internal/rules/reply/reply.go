// Package reply reads what models write: the header, a relay, and what of it may be shown meanwhile.
package reply

import (
	"regexp"
	"strings"
	"unicode"

	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

const (
	kindLabel  = `[ \t#>"*_` + "`" + `\[(-]*((?i:kind))[ \t*_` + "`" + `]*[:：][ \t*_` + "`" + `"'\[<]*`
	kindWord   = `((?i:deliver|claim)\b|\pL+(?:[_-]\pL+)*|)`
	kindEnding = `[*_` + "`" + `"'\])>.!。]*`
	// What stands between a header and text on its line. A minus or a table's bar needs a space.
	kindSeparator = `(?:[ \t]*(?:[|–-][ \t]|[:,;：—]))?`
)

var (
	thinkOpen  = regexp.MustCompile(`(?i)^\s*<think(?:ing)?>`)
	thinkTag   = regexp.MustCompile(`(?i)<(/?)think(?:ing)?>`)
	thinkClose = regexp.MustCompile(`(?i)</think(?:ing)?>`)

	// A name as a label: "Name:", "**Name:**", "[Name]", or the tag that prompts label others with.
	nameLabel = regexp.MustCompile(`^\s*(?:<message(?:-\d+)? from="([^"\n]*)"[^>\n]*>|[*_]*\[@?([^\]\n]+)\][*_]*(?:[:：][*_]*|\s)|[#*_ ]*@?([^:：\n]+?)[*_]*[:：](?:[*_]+(?:\s|$))?)[ \t]*`)
	labelEnd  = regexp.MustCompile(`</message(?:-\d+)?>\s*$`)

	header       = regexp.MustCompile(`^\s*` + kindLabel + kindWord + kindEnding + kindSeparator + `[ \t]*`)
	headerLine   = regexp.MustCompile(`(?m)^(?:` + kindLabel + `(?i:deliver|claim)\b|[ \t#*_]*KIND[*_]*:)`)
	openingFence = regexp.MustCompile("^\\s*```+[A-Za-z]*[ \\t]*\\r?\\n")
	closingFence = regexp.MustCompile("^\\s*```+[ \\t]*(?:\\r?\\n|$)")
	blankLines   = regexp.MustCompile(`^(?:[ \t]*\r?\n)+`)
)

// Read reads what a crow's model wrote. The body is empty if it said nothing.
func Read(raw, name string) (kind record.Kind, body string) {
	_, body = cutPreamble(raw, name)
	kind, body = cutHeader(body)
	body = strings.TrimRightFunc(body[len(blankLines.FindString(body)):], unicode.IsSpace)
	if words.Blank(body) {
		return kind, ""
	}
	return kind, body
}

// Thoughts gives the reasoning that a reply has in tags before its answer, as far as it is written.
func Thoughts(raw, name string) string {
	thoughts, _ := cutPreamble(raw, name)
	for i, thought := range thoughts {
		thoughts[i] = strings.TrimSpace(thought)
	}
	return words.Paragraphs(thoughts...)
}

// cutPreamble takes off a reply's blocks of reasoning and a label with the crow's own name, in any order.
func cutPreamble(text, name string) (thoughts []string, rest string) {
	text = dropLabel(strings.TrimPrefix(text, "\uFEFF"), name)
	if !strings.Contains(text, "<") {
		return nil, text
	}
	// Some chat templates open the block themselves, so that the reply holds only its end.
	if at := thinkTag.FindStringSubmatchIndex(text); at != nil && at[3] > at[2] && !headerLine.MatchString(text[:at[0]]) && !endsInCode(text[:at[0]]) {
		thoughts, text = append(thoughts, text[:at[0]]), strings.TrimLeft(text[at[1]:], " \t")
	}
	for thinkOpen.MatchString(text) {
		text = text[len(thinkOpen.FindString(text)):]
		at := thinkClose.FindStringIndex(text)
		if at == nil {
			return append(thoughts, cutTail(text, tagSoFar)), ""
		}
		thoughts, text = append(thoughts, text[:at[0]]), strings.TrimLeft(text[at[1]:], " \t")
	}
	return thoughts, dropLabel(text, name)
}

// endsInCode reports whether a text leaves a fence open, or backticks on its last line.
func endsInCode(text string) bool {
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	return markdown.OpenFence(text) != "" || strings.Count(strings.TrimPrefix(lastLine, "```"), "`")%2 == 1
}

func dropLabel(text, name string) string {
	const decorBytes = 64
	start := text[:min(len(text), 2*len(name)+decorBytes)]
	if !strings.Contains(words.Key(start), words.Key(name)) {
		return text
	}
	m := nameLabel.FindStringSubmatch(start)
	if m == nil || !words.Same(strings.TrimSpace(m[1]+m[2]+m[3]), name) {
		return text
	}
	text = text[len(m[0]):]
	if m[1] != "" {
		text = labelEnd.ReplaceAllString(text, "")
	}
	return text
}

// cutHeader takes the KIND line off a reply. Without one, it is a deliver.
func cutHeader(text string) (record.Kind, string) {
	if fence := openingFence.FindString(text); fence != "" {
		kind, rest, found := readHeader(text[len(fence):])
		switch {
		case !found:
			return record.Deliver, text
		case closingFence.MatchString(rest): // the fence held just the header
			return kind, closingFence.ReplaceAllString(rest, "")
		default:
			return kind, strings.TrimRight(strings.TrimRightFunc(rest, unicode.IsSpace), "`")
		}
	}
	kind, rest, _ := readHeader(text)
	return kind, rest
}

func readHeader(text string) (kind record.Kind, rest string, found bool) {
	at := header.FindStringSubmatchIndex(text)
	if at == nil {
		return record.Deliver, text, false
	}
	label, word, rest := text[at[2]:at[3]], text[at[4]:at[5]], text[at[1]:]
	switch line, _, _ := strings.Cut(rest, "\n"); {
	case strings.EqualFold(word, string(record.Claim)):
		return record.Claim, rest, true
	case strings.EqualFold(word, string(record.Deliver)):
		return record.Deliver, rest, true
	case label != "KIND": // "kind: Deployment" is text
		return record.Deliver, text, false
	case !words.Blank(line) && word != strings.ToLower(word) && word != strings.ToUpper(word): // it starts the answer's sentence
		return record.Deliver, text[at[4]:], true
	default:
		return record.Deliver, rest, true
	}
}
