package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// Hidden stands for each byte that is hidden. It is neither a space nor part of a word.
const Hidden = '\x1a'

// HideCode gives a text of the same length, in which the bytes of code are Hidden.
func HideCode(source string) string { return hide(source, false) }

// HideCodeAndQuotes hides the text of block quotes as well.
func HideCodeAndQuotes(source string) string { return hide(source, true) }

func hide(source string, quotes bool) string {
	if !strings.ContainsAny(source, "`~>\t") && !strings.Contains(source, "    ") {
		return source
	}
	result := []byte(source)
	cover := func(segments ...text.Segment) {
		for _, segment := range segments {
			for i := segment.Start; i < segment.Stop; i++ {
				if result[i] != '\n' {
					result[i] = Hidden
				}
			}
		}
	}
	var walk func(node ast.Node, inside bool)
	walk = func(node ast.Node, inside bool) {
		switch node := node.(type) {
		case *ast.Blockquote:
			inside = quotes
		case *ast.CodeBlock, *ast.CodeSpan:
			inside = true
		case *ast.FencedCodeBlock:
			if inside = true; node.Info != nil {
				cover(node.Info.Segment)
			}
		case *ast.Text:
			if inside {
				cover(node.Segment)
			}
		}
		if inside && node.Type() == ast.TypeBlock {
			cover(node.Lines().Sliced(0, node.Lines().Len())...)
		}
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			walk(child, inside)
		}
	}
	walk(Outline(result), false)
	return string(result)
}
