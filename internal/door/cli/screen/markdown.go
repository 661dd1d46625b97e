package screen

import (
	"html"
	"regexp"
	"strings"

	glamour "charm.land/glamour/v2/ansi"
	"charm.land/glamour/v2/styles"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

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
