// Package markdown turns what people and models write into HTML that is safe to show: markup in
// the text stays text, links lead only to web and mail addresses, and nothing is ever loaded.
package markdown

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"crows.example/crows/internal/rules/markdown"
)

// maxHighlighted is the longest message whose code is coloured.
const maxHighlighted = 32 << 10

var (
	chat = markdown.New(parser.NewCodeSpanParser(), extension.NewTaskCheckBoxParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(),
		cellBreaks{}, marks{}, maths{}, backslashes{}, extension.NewLinkifyParser())

	finished = newRenderer(code{highlight: true})
	drafted  = newRenderer(code{})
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

// Tree is a text as the page reads it. Files are made from it too, so that they say what the page shows.
type Tree struct {
	Root   ast.Node
	Source []byte // what its segments point into
}

// Parse reads a text that a file is made from. Only its links to places and to other files differ from the page's.
func Parse(source string) Tree {
	tree := parse(source)
	tree.linksToProse(tree.Root)
	return tree
}

func parse(source string) Tree {
	src := []byte(mend(source))
	document := chat.Parse(src)
	keepFinalBackslashes(document, src)
	return Tree{document, src}
}

// WriteHTML renders the tree, with its code left plain.
func (t Tree) WriteHTML(w io.Writer) error { return drafted.Render(w, t.Source, t.Root) }

func blocks(r renderer.Renderer, source string) []string {
	var (
		tree   = parse(source)
		out    bytes.Buffer
		writer = bufio.NewWriter(&out) // or each block would get one of its own
		blocks = []string{}
	)
	for node := tree.Root.FirstChild(); node != nil; node = node.NextSibling() {
		out.Reset()
		_ = r.Render(writer, tree.Source, node) // only the writer can fail, and a buffer does not
		if block := bytes.TrimSpace(out.Bytes()); len(block) > 0 {
			blocks = append(blocks, string(block))
		}
	}
	return blocks
}

func newRenderer(code code) renderer.Renderer {
	// The page's policy forbids style attributes.
	tables := extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	return renderer.NewRenderer(html.WithHardWraps(), renderer.WithNodeRenderers(
		util.Prioritized(code, 1), util.Prioritized(inert{}, 1), util.Prioritized(tables, 1),
		util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 1), util.Prioritized(html.NewRenderer(), 2),
	))
}
