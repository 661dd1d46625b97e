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

// Content gives the file that a draft is. For a file of data or code, that is the draft's one fenced
// block, whatever prose stands around it.
func Content(name, draft string) string {
	if blocks := blocksAmidProse(draft); len(blocks) == 1 && !slices.Contains(proseKinds, cite.Kind(name)) && !isMarkdownPage(name, blocks[0]) {
		return blocks[0].Code
	}
	return markdown.Unfenced(draft)
}

// isMarkdownPage reports whether a draft for an HTML file is Markdown that shows some other code.
func isMarkdownPage(name string, block markdown.Fence) bool {
	return isHTML(name) && !strings.HasPrefix(strings.TrimSpace(block.Code), "<")
}

func isHTML(name string) bool { return strings.HasPrefix(cite.Kind(name), "htm") }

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

const mendDraft = "Give the whole file again, mended, in one fenced block."

// readFile gives the texts of a file that may cite, and what is wrong with it. Code cites nothing.
func readFile(name, content string) (texts, problems []string) {
	var err error
	switch kind := cite.Kind(name); {
	case slices.Contains(proseKinds, kind), kind == "xlsx":
		return cite.Texts(content), nil
	case isHTML(name):
		text := tags.ReplaceAllString(blockTag.ReplaceAllString(content, "\n\n$0"), "")
		return []string{html.UnescapeString(lineStart.ReplaceAllString(text, ""))}, nil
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
		return nil, []string{fmt.Sprintf("The file %s is not sound: %s. "+mendDraft, name, words.Clip(err.Error(), longestShown))}
	}
	return texts, nil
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
