// Package markdown is the one place where Markdown is parsed. Anyone may write the text, so the
// time and memory that a parse takes are bounded whatever its shape; what is past a bound stays text.
package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Parser reads one dialect of Markdown. It is safe for concurrent use.
//
// No dialect has raw HTML, so that Vec<String> stays text, or definitions of links, which would
// hide a line such as "[1]: https://example.com".
type Parser struct{ goldmark parser.Parser }

var (
	standard = New(parser.NewCodeSpanParser(), extension.NewTaskCheckBoxParser(), parser.NewLinkParser(),
		parser.NewAutoLinkParser(), parser.NewEmphasisParser(), extension.NewStrikethroughParser())
	outline = Parser{parser.NewParser(options(parser.NewCodeSpanParser())...)}
)

// Parse reads CommonMark with GitHub's tables, task lists and strikethrough.
func Parse(source []byte) ast.Node { return standard.Parse(source) }

// Outline reads only blocks and spans of code. A table is a paragraph to it.
func Outline(source []byte) ast.Node { return outline.Parse(source) }

// New gives a parser of blocks and tables that tries these inline parsers, in this order.
func New(inline ...parser.InlineParser) Parser {
	return Parser{parser.NewParser(append(options(inline...),
		parser.WithParagraphTransformers(util.Prioritized(guardedTables{extension.NewTableParagraphTransformer()}, 0)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)))...)}
}

func options(inline ...parser.InlineParser) (all []parser.Option) {
	for i, block := range []parser.BlockParser{
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), guardedContainer{parser.NewListParser()},
		parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(),
		guardedContainer{parser.NewBlockquoteParser()}, parser.NewParagraphParser(),
	} {
		all = append(all, parser.WithBlockParsers(util.Prioritized(block, i)))
	}
	for i, p := range inline {
		all = append(all, parser.WithInlineParsers(util.Prioritized(guardedInline{p, firstInlineAccount + i}, i)))
	}
	return all
}

// Parse gives the tree of a text. Its segments point into source, and it is at most MaxDepth deep.
func (p Parser) Parse(source []byte) ast.Node {
	if bytes.Count(source, []byte("\n")) > maxLines {
		document, paragraph, all := ast.NewDocument(), ast.NewParagraph(), text.NewSegment(0, len(source))
		paragraph.Lines().Append(all)
		paragraph.AppendChild(paragraph, ast.NewRawTextSegment(all))
		document.AppendChild(document, paragraph)
		return document
	}
	context := parser.NewContext()
	context.Set(budgetKey, &budget{limit: baseBudget + budgetPerByte*int64(len(source)), spent: map[int]int64{}})
	document := p.goldmark.Parse(text.NewReader(source), parser.WithContext(context))
	flatten(document, 1)
	return document
}

// flatten replaces the emphasis and links that are nested too deep by what they hold.
func flatten(node ast.Node, depth int) {
	for child := node.FirstChild(); child != nil; {
		next := child.NextSibling()
		if depth < MaxDepth || !child.HasChildren() {
			flatten(child, depth+1)
		} else {
			next = child.FirstChild()
			for child.HasChildren() {
				node.InsertBefore(node, child, child.FirstChild())
			}
			node.RemoveChild(node, child)
		}
		child = next
	}
}
