package markdown

import (
	"iter"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// Fence is a fenced block of code. It is read by lines, at any indentation, so it needs no parse.
type Fence struct {
	Mark       string // the backticks or tildes that open it
	Info       string // what follows them, such as a language
	Code       string // the lines between the fences, as they are written
	Start, End int    // of the block with its fences, in bytes
	Closed     bool
}

// fenceRow reads a line that may open or close a block. Any other line has no mark.
func fenceRow(line string) (mark, info string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	if info = strings.TrimLeft(line, line[:1]); strings.Contains(info, "`") {
		return "", ""
	}
	return line[:len(line)-len(info)], strings.TrimSpace(info)
}

// FenceAt reads the block that opens on the line at start, if one does.
//
// Models put a fence around blocks whose fences are just as long, which CommonMark cannot express.
// So a fence that names a language opens an inner block, provided that the outer one then closes too.
func FenceAt(text string, start int) (Fence, bool) {
	opening, rest, _ := strings.Cut(text[start:], "\n")
	mark, info := fenceRow(opening)
	if mark == "" {
		return Fence{}, false
	}
	f := Fence{Mark: mark, Info: info, Code: rest, Start: start, End: len(text)}
	at, inner := 0, false
	for line := range strings.Lines(rest) {
		mark, info := fenceRow(line)
		switch own := strings.HasPrefix(mark, f.Mark); {
		case mark == "" || !own && !f.Closed || strings.Index(line, mark) >= strings.Index(opening, f.Mark)+4: // a line of its code
		case !own || info != "" && inner && f.Closed: // the blocks do not nest, so the first close stands
			return f, true
		case info != "":
			inner = true
		default:
			if !inner || !f.Closed {
				f.Code, f.End, f.Closed = rest[:at], len(text)-len(rest)+at+len(line), true
			}
			if !inner {
				return f, true
			}
			inner = false
		}
		at += len(line)
	}
	return f, true
}

// Fences gives a text's fenced blocks, in order.
func Fences(text string) iter.Seq[Fence] {
	return func(yield func(Fence) bool) {
		for at := 0; at < len(text); {
			f, found := FenceAt(text, at)
			if !found {
				line, _, _ := strings.Cut(text[at:], "\n")
				at += len(line) + 1
			} else if at = f.End; !yield(f) {
				return
			}
		}
	}
}

// Unfenced gives the inside of a text that is one fenced block, and any other text as it is.
func Unfenced(text string) string {
	for f := range Fences(text) {
		if strings.TrimSpace(text[:f.Start]+text[f.End:]) == "" {
			return f.Code
		}
		break
	}
	return text
}

// OpenFence gives the mark that would close the block that a text ends in, or "".
func OpenFence(text string) string {
	for f := range Fences(text) {
		if !f.Closed {
			return f.Mark
		}
	}
	return ""
}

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
