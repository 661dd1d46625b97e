package markdown

import (
	"bufio"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

const plainText = "plain" // the attribute in which Markup keeps it

// Address gives where a link or an image leads, or "" if it may lead nowhere.
func (t Tree) Address(node ast.Node) string {
	var address []byte
	switch node := node.(type) {
	case *ast.Link:
		address = util.URLEscape(node.Destination, true)
	case *ast.Image:
		address = util.URLEscape(node.Destination, true)
	case *ast.AutoLink:
		if address = util.URLEscape(node.URL(t.Source), false); node.AutoLinkType == ast.AutoLinkEmail {
			address = append([]byte("mailto:"), address...)
		}
	}
	if !linkable.Match(address) {
		return ""
	}
	return string(address)
}

// relativePath tells a link to a file from code such as handlers[i](event).
var relativePath = regexp.MustCompile(`/|\.(?:md|txt|html?|pdf|docx|xlsx|csv|json|ya?ml)(?:#|$)`)

// linksToProse replaces the links that a reader cannot follow. One to a place in the text becomes its
// words, and one to a file its words with the path in brackets.
func (t Tree) linksToProse(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		t.linksToProse(node)
		link, isLink := node.(*ast.Link)
		if !isLink || !link.HasChildren() || t.Address(link) != "" {
			continue
		}
		switch target := string(link.Destination); {
		case strings.HasPrefix(target, "#"):
			node = unwrap(link, "")
		case relativePath.MatchString(target):
			node = unwrap(link, " ("+target+")")
		}
	}
}

// unwrap puts a node's children and then a text in its place, and gives the node of that text.
func unwrap(node ast.Node, after string) ast.Node {
	parent, last := node.Parent(), literal([]byte(after))
	for node.HasChildren() {
		parent.InsertBefore(parent, node, node.FirstChild())
	}
	parent.ReplaceChild(parent, node, last)
	return last
}

// Around gives the text that a reader sees of a node before its children, and after them.
func (t Tree) Around(node ast.Node) (before, after string) {
	switch node := node.(type) {
	case *ast.Text:
		switch before = string(node.Value(t.Source)); {
		case node.Parent().Kind() == ast.KindCodeSpan:
			before = strings.ReplaceAll(before, "\n", " ")
		case !node.IsRaw() && strings.ContainsAny(before, `\&`):
			before = unescaped(before)
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			after = "\n"
		}
	case *ast.String:
		before = string(node.Value)
		if plain, ok := node.AttributeString(plainText); ok {
			before = plain.(string)
		}
	case *ast.AutoLink:
		before = string(node.Label(t.Source))
	case *ast.Link:
		if address := t.Address(node); address == "" { // it stays as written, since it may be a file's path, or handlers[i](event)
			return "[", "](" + string(node.Destination) + ")"
		} else if !node.HasChildren() {
			before = address
		}
	case *ast.Image:
		if before = "Image"; node.HasChildren() {
			before += ": "
		}
	case *extast.TaskCheckBox:
		if before = "☐ "; node.IsChecked {
			before = "☑ "
		}
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		before = strings.TrimSuffix(string(node.Lines().Value(t.Source)), "\n")
	}
	return before, after
}

// unescaped resolves escapes and entities by the writer that does so for the page.
func unescaped(text string) string {
	var out strings.Builder
	w := bufio.NewWriterSize(&out, len(text))
	goldhtml.DefaultWriter.Write(w, []byte(text))
	_ = w.Flush() // a builder does not fail
	return html.UnescapeString(out.String())
}

// Text gives all that a reader sees of a node, without its formatting.
func (t Tree) Text(node ast.Node) string {
	var out strings.Builder
	_ = ast.Walk(node, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if before, after := t.Around(node); entering {
			out.WriteString(before)
		} else {
			out.WriteString(after)
		}
		return ast.WalkContinue, nil
	})
	return out.String()
}
