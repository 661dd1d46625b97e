package inspect

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/words"
)

// proseKinds are the files in which a fenced block is part of the text. Any other is data or code.
var proseKinds = []string{"md", "markdown", "mdx", "txt", "text", "rst", "adoc", "docx"}

// IsProse reports whether a file of this name is one of those.
func IsProse(name string) bool {
	return slices.Contains(proseKinds, words.Ending(name)) || isHTML(name)
}

var (
	heading   = regexp.MustCompile(`(?m)^#+ `)
	tableRule = regexp.MustCompile(`(?m)^ *(?:\| *:?-+:? *|:?-+:? *\|)[-|: ]*\r?$`) // under the header of a Markdown table
)

// Content gives the file that a draft is. For a file of data or code, that is the draft's one fenced
// block, whatever prose stands around it. A document may show some code, so its block is the file only
// where that is the document, and the prose is none.
func Content(name, draft string) string {
	blocks := blocksAmidProse(draft)
	if len(blocks) != 1 {
		return markdown.Unfenced(draft)
	}
	block, isFile := blocks[0], true
	around, inside := draft[:block.Start]+draft[block.End:], strings.TrimSpace(block.Code)
	switch kind := words.Ending(name); {
	case isHTML(name) && strings.HasPrefix(inside, "<"):
		isFile = !heading.MatchString(around) || strings.Contains(strings.ToLower(inside), "</html>")
	case IsProse(name):
		isFile = (block.Info == "markdown" || block.Info == "md") && !heading.MatchString(around) && (strings.HasPrefix(inside, "#") || len(inside) > len(around))
	case kind == "xlsx":
		isFile = !tableRule.MatchString(around)
	}
	if isFile {
		return block.Code
	}
	return markdown.Unfenced(draft)
}

// withoutOwnName drops a document's first heading if that is only the file's name, as small models write it.
// One that is named in capitals, such as AGENTS.md, is headed so by custom.
func withoutOwnName(name, content string) string {
	first, rest, _ := strings.Cut(content, "\n")
	stem, _, _ := strings.Cut(name, ".")
	if !IsProse(name) || !heading.MatchString(first) || strings.Trim(first, "#*` \r") != name || stem == strings.ToUpper(stem) {
		return content
	}
	return strings.TrimLeft(rest, "\r\n")
}

func isHTML(name string) bool { return strings.HasPrefix(words.Ending(name), "htm") }

// blocksAmidProse leaves out the blocks that are part of a file: indented, or in a Python docstring.
func blocksAmidProse(draft string) (blocks []markdown.Fence) {
	end, quotes := 0, 0
	for f := range markdown.Fences(draft) {
		quotes, end = quotes+strings.Count(draft[end:f.Start], `"""`), f.End
		if strings.HasPrefix(draft[f.Start:], f.Mark) && quotes%2 == 0 {
			blocks = append(blocks, f)
		}
	}
	return blocks
}

var (
	tags      = regexp.MustCompile(`(?is)<script.*?</script>|<style.*?</style>|<pre.*?</pre>|<code.*?</code>|</?[a-z!][^<>]*>`)
	blockTag  = regexp.MustCompile(`(?i)</?(?:p|li|tr|div|h\d|blockquote)\b`)
	lineStart = regexp.MustCompile(`(?m)^[ \t]+`)
)

// readFile gives the texts of a file that may cite, and what is wrong with it. Code cites nothing.
func readFile(name, content string) (texts []string, fault string) {
	var err error
	kind, tables := words.Ending(name), len(tableRule.FindAllString(content, 2))
	if kind == "xlsx" && tables == 0 && blocksAmidProse(content) == nil && !json.Valid([]byte(content)) {
		kind = "csv"
	}
	switch {
	case slices.Contains(proseKinds, kind), kind == "xlsx", tables == 1 && (kind == "csv" || kind == "tsv"):
		return cite.Texts(content), ""
	case isHTML(name):
		text := tags.ReplaceAllString(blockTag.ReplaceAllString(content, "\n\n$0"), "")
		return []string{html.UnescapeString(lineStart.ReplaceAllString(text, ""))}, ""
	case words.Blank(content):
		err = errors.New("it is empty")
	case len(blocksAmidProse(content)) > 1:
		err = errors.New("the draft has several fenced blocks, and only one can be the file")
	case cite.IsData(kind):
		texts, err = cite.Values(content, kind)
	case kind == "xml" || kind == "svg":
		err = checkXML(content)
	}
	if err != nil {
		return nil, fmt.Sprintf("The file %s is not sound: %s.", name, words.Clip(err.Error(), longestShown))
	}
	return texts, ""
}

// Unsound says what is wrong with a file that code has put together, or gives "".
func Unsound(name, content string) string {
	_, fault := readFile(name, content)
	return fault
}

func checkXML(content string) error {
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // a reply is UTF-8, whatever it declares
	for {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// indented gives data as a file. JSON is YAML too.
func indented(data json.RawMessage) string {
	var file bytes.Buffer
	_ = json.Indent(&file, data, "", "  ") // the data is sound
	return file.String() + "\n"
}
