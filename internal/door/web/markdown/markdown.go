// Package markdown turns what people and models write into HTML that is safe to show: markup in
// the text stays text, links lead only to web and mail addresses, and nothing is ever loaded.
package markdown

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	finished = newMarkdown(code{highlight: true})
	drafted  = newMarkdown(code{})
)

// HTML renders a message.
func HTML(source string) string {
	if len(source) > maxHighlighted {
		return strings.Join(Draft(source), "\n")
	}
	return strings.Join(blocks(finished, source), "\n")
}

// Draft renders text that is still being written, as one HTML element for each block, so that a
// reader can be sent just those that changed. It leaves code plain, which is many times quicker.
func Draft(source string) []string { return blocks(drafted, source) }

func blocks(md goldmark.Markdown, source string) []string {
	if !affordable(source) {
		return []string{`<p class="plain">` + html.EscapeString(source) + "</p>"}
	}
	var (
		src    = []byte(mend(source))
		out    bytes.Buffer
		blocks = []string{}
	)
	for node := md.Parser().Parse(text.NewReader(src)).FirstChild(); node != nil; node = node.NextSibling() {
		out.Reset()
		_ = md.Renderer().Render(&out, src, node) // only the writer can fail, and a buffer does not
		if block := bytes.TrimSpace(out.Bytes()); len(block) > 0 {
			blocks = append(blocks, string(block))
		}
	}
	return blocks
}

// newMarkdown leaves out the two parsers of raw HTML, so that a tag is ordinary text, and links'
// definitions, which would hide a line such as "[1]: https://example.com".
func newMarkdown(code code) goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewSetextHeadingParser(), 100),
				util.Prioritized(parser.NewThematicBreakParser(), 200),
				util.Prioritized(parser.NewListParser(), 300),
				util.Prioritized(parser.NewListItemParser(), 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500),
				util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
				util.Prioritized(parser.NewBlockquoteParser(), 800),
				util.Prioritized(parser.NewParagraphParser(), 1000),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100),
				util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(parser.NewAutoLinkParser(), 300),
				util.Prioritized(cellBreaks{}, 400),
				util.Prioritized(marks{}, 500),
				util.Prioritized(maths{}, 600),
				util.Prioritized(backslashes{}, 700),
			),
			parser.WithASTTransformers(util.Prioritized(backslashes{}, 100)),
		)),
		goldmark.WithExtensions(
			// The page's policy forbids style attributes.
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Linkify,
			extension.TaskList,
		),
		goldmark.WithRendererOptions(
			goldmarkhtml.WithHardWraps(),
			renderer.WithNodeRenderers(util.Prioritized(code, 1), util.Prioritized(inert{}, 1), util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 1)),
		),
	)
}
