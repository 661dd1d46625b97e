package notice

import (
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/words"
)

// markup is how a chat writes what Markdown says. None has tables or pictures.
type markup struct {
	bold, italic, struck, code, fence string

	escape       func(string) string
	keepsEscapes bool // it reads a backslash as Markdown does
	namesLinks   bool // as <address|name>
}

func unchanged(text string) string { return text }

var (
	// Slack reads mentions and links between < and >, so escaping them leaves only text.
	slackMarkup = markup{
		bold: "*", italic: "_", struck: "~", code: "`", fence: "```", namesLinks: true,
		escape: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace,
	}
	discordMarkup = markup{bold: "**", italic: "_", struck: "~~", code: "`", fence: "```", keepsEscapes: true, escape: unchanged}
	noMarkup      = markup{struck: "~~", escape: unchanged}
)

// parts reads each part by itself, so that a fence which one leaves open takes in no other.
func (m markup) parts(parts []part) string {
	written := make([]string, len(parts))
	for i, p := range parts {
		source := []byte(p.markdown)
		document, gap := markdown.Parse(source), " "
		if first := document.FirstChild(); first != nil && first.Kind() != ast.KindParagraph {
			gap = "\n"
		}
		written[i] = strings.TrimSpace(m.escape(p.label) + gap + m.children(document, source, "\n\n"))
	}
	return words.Paragraphs(written...)
}

func (m markup) children(node ast.Node, source []byte, between string) string {
	var written []string
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if child.Type() == ast.TypeInline {
			written = append(written, m.inline(child, source))
		} else {
			written = append(written, m.block(child, source))
		}
	}
	return strings.Join(written, between)
}

func (m markup) block(node ast.Node, source []byte) string {
	switch node := node.(type) {
	case *ast.Heading:
		return m.strong(node, source)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		code := strings.ReplaceAll(strings.TrimRight(string(node.Lines().Value(source)), "\n"), "```", "`\u200b``")
		return strings.Trim(m.fence+"\n"+m.escape(code)+"\n"+m.fence, "\n")
	case *ast.Blockquote:
		return "> " + strings.ReplaceAll(m.children(node, source, "\n"), "\n", "\n> ")
	case *ast.List:
		var items []string
		for item := node.FirstChild(); item != nil; item = item.NextSibling() {
			bullet := "• "
			if node.IsOrdered() {
				bullet = strconv.Itoa(node.Start+len(items)) + ". "
			}
			items = append(items, bullet+strings.ReplaceAll(m.children(item, source, "\n"), "\n", "\n    "))
		}
		return strings.Join(items, "\n")
	case *ast.ThematicBreak:
		return "———"
	case *extended.Table:
		return m.children(node, source, "\n")
	case *extended.TableHeader, *extended.TableRow:
		return m.children(node, source, " | ")
	default:
		return m.children(node, source, "")
	}
}

func (m markup) inline(node ast.Node, source []byte) string {
	switch node := node.(type) {
	case *ast.Text:
		return m.text(node, source)
	case *ast.CodeSpan:
		return m.code + m.children(node, source, "") + m.code
	case *ast.Emphasis:
		if node.Level > 1 {
			return m.strong(node, source)
		}
		return m.italic + m.children(node, source, "") + m.italic
	case *extended.Strikethrough:
		return m.struck + m.children(node, source, "") + m.struck
	case *extended.TaskCheckBox:
		return map[bool]string{true: "☑ ", false: "☐ "}[node.IsChecked]
	case *ast.AutoLink:
		return m.escape(string(node.Label(source)))
	case *ast.Link:
		return m.link(m.children(node, source, ""), string(node.Destination))
	case *ast.Image:
		return m.link(m.children(node, source, ""), string(node.Destination))
	default:
		return m.children(node, source, "")
	}
}

// strong writes a node in bold. Bold inside it would end that.
func (m markup) strong(node ast.Node, source []byte) string {
	inner := m
	inner.bold = ""
	return m.bold + inner.children(node, source, "") + m.bold
}

func (m markup) text(node *ast.Text, source []byte) string {
	text := node.Value(source)
	if !node.IsRaw() {
		if !m.keepsEscapes {
			text = util.UnescapePunctuations(text)
		}
		text = util.ResolveEntityNames(util.ResolveNumericReferences(text))
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		return m.escape(string(text)) + "\n"
	}
	return m.escape(string(text))
}

// link names only a web address, since Slack would take others, such as !channel, for a mention.
func (m markup) link(name, address string) string {
	onWeb := strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
	switch address = m.escape(address); {
	case name == "" || name == address:
		return address
	case m.namesLinks && onWeb && !strings.ContainsAny(address, "| ") && !strings.ContainsAny(name, "<\n"):
		return "<" + address + "|" + name + ">"
	default:
		return name + " (" + address + ")"
	}
}
