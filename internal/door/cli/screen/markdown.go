package screen

import (
	"html"
	"regexp"
	"strings"
	"sync"
	"time"

	glamour "charm.land/glamour/v2/ansi"
	"charm.land/glamour/v2/styles"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/time/rate"

	"crows.example/crows/internal/rules/markdown"
)

const widestProse = 100

// padding is the spaces, among colour codes, with which glamour fills each line to the full width.
var padding = regexp.MustCompile(`(?m)(?:\x1b\[[0-9;]*m)* (?:\x1b\[[0-9;]*m| )*$`)

// Markdown renders a message for a Rich screen, and leaves it as written for any other. Each line
// starts with indent.
func (s *Screen) Markdown(message, indent string) Styled {
	message = strings.TrimRight(Safe(message), "\n")
	if !s.Rich() {
		return Styled(Indent(message, indent))
	}
	columns, _ := s.size()
	width := min(columns-len(indent), widestProse)
	shown := message
	if len(message) <= longestRendered && strings.Count(message, "\n") <= mostLines {
		shown = s.rendering.spend(message, func() string { return render(message, width) })
	}
	return Styled(Indent(shown, indent))
}

// Indent starts each line of a text with a prefix, less its final spaces on an empty line.
func Indent(text, prefix string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if lines[i] = prefix + line; line == "" {
			lines[i] = strings.TrimRight(prefix, " ")
		}
	}
	return strings.Join(lines, "\n")
}

func render(message string, width int) string {
	source := []byte(message)
	document := markdown.Parse(source)
	if !fits(document, width) {
		return message
	}
	source = defuse(document, source)

	var rendered strings.Builder
	painter := glamour.NewRenderer(glamour.Options{WordWrap: width, PreserveNewLines: true, InlineTableLinks: true, Styles: style()})
	if renderer.NewRenderer(renderer.WithNodeRenderers(util.Prioritized(painter, 1))).Render(&rendered, source, document) != nil {
		return message
	}
	trimmed := padding.ReplaceAllStringFunc(rendered.String(), func(pad string) string {
		if strings.Trim(pad, " ") == "" {
			return ""
		}
		return ansi.ResetStyle
	})
	return strings.Trim(trimmed, "\n")
}

// defuse keeps glamour, which decodes entities everywhere, from making an escape character of
// "&#27;" and from changing code. It points each text with an entity at a safe copy, which it adds
// to the source.
func defuse(document ast.Node, source []byte) []byte {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if leaf, ok := node.(*ast.Text); ok && entering {
			if value := string(leaf.Segment.Value(source)); strings.Contains(value, "&") {
				if leaf.Parent().Kind() != ast.KindCodeSpan {
					value = Safe(html.UnescapeString(value))
				}
				start := len(source)
				source = append(source, strings.ReplaceAll(value, "&", "&amp;")...)
				leaf.Segment = text.NewSegment(start, len(source))
			}
		}
		return ast.WalkContinue, nil
	})
	return source
}

// style uses the terminal's own colours, so it suits any background without asking what that is.
func style() glamour.StyleConfig {
	colour := func(number string) glamour.StylePrimitive { return glamour.StylePrimitive{Color: &number} }
	config := styles.ASCIIStyleConfig
	config.Document = glamour.StyleBlock{}
	config.BlockQuote.IndentToken = new("│ ")
	config.Heading.Bold = new(true)
	config.Strong = glamour.StylePrimitive{Bold: new(true)}
	config.Emph = glamour.StylePrimitive{Italic: new(true)}
	config.Strikethrough.CrossedOut = new(true)
	config.Link = glamour.StylePrimitive{Underline: new(true)}
	config.Code.Color = new("6")
	config.CodeBlock.Chroma = &glamour.Chroma{
		Comment:         colour("#808080"),
		Keyword:         colour("#af5fd7"),
		NameFunction:    colour("#0087d7"),
		LiteralString:   colour("#00af5f"),
		LiteralNumber:   colour("#d75f00"),
		GenericDeleted:  colour("#d75f5f"),
		GenericInserted: colour("#00af5f"),
	}
	return config
}

// Rendering takes far more than linear time and memory, and anyone may write a message. What is past
// one of these limits is shown as it was written.
const (
	longestRendered = 64 << 10
	mostLines       = 2000
	mostNodes       = 5000
	deepestRendered = 14 // levels of the syntax tree; a list inside a list adds two
	narrowestColumn = 8
)

// fits is false of what glamour would hang on, swell on or cut: deep nesting, very many parts, and a
// table wider than the screen.
func fits(document ast.Node, width int) bool {
	var depth, nodes int
	ok := true
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			depth--
			return ast.WalkContinue, nil
		}
		if header, is := node.(*tables.TableHeader); is {
			ok = header.ChildCount()*narrowestColumn <= width
		}
		ok = ok && depth <= deepestRendered && nodes <= mostNodes
		if !ok {
			return ast.WalkStop, nil
		}
		depth++
		nodes++
		return ast.WalkContinue, nil
	})
	return ok
}

// Rendering may take renderBurst at a stretch, and a tenth of the time in the long run.
const (
	renderBurst = 2 * time.Second
	renderShare = 0.1
)

// budget bounds the time that no limit on one text can: a highlighter that is slow on some input, or
// a hundred messages that are each just within the limits.
type budget struct {
	running sync.Mutex
	millis  *rate.Limiter
}

// spend gives what work gives, or else plain: if time is short, or work panics. Work that is given
// up on cannot be stopped, so no other starts until it has ended.
func (b *budget) spend(plain string, work func() string) string {
	if !b.running.TryLock() {
		return plain
	}
	if b.millis == nil {
		b.millis = rate.NewLimiter(1000*renderShare, int(renderBurst.Milliseconds()))
	}
	left := time.Duration(b.millis.Tokens()) * time.Millisecond
	if left < renderBurst/10 {
		b.running.Unlock()
		return plain
	}
	done := make(chan string, 1)
	go func() {
		text, start := plain, time.Now()
		defer func() {
			_ = recover()
			b.millis.ReserveN(time.Now(), int(min(time.Since(start), renderBurst).Milliseconds()))
			b.running.Unlock()
			done <- text
		}()
		text = work()
	}()
	select {
	case text := <-done:
		return text
	case <-time.After(left):
		return plain
	}
}
