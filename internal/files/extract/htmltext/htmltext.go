// Package htmltext reads what a web page says, without its scripts and menus.
package htmltext

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/rules/words"
)

var (
	headings = strings.Fields("h1 h2 h3 h4 h5 h6")
	blocks   = strings.Fields(`address article aside blockquote caption center details div dl dt fieldset figcaption figure
		footer form header hr legend main p section summary table td th tr ul`)
)

// Read adds a page's content to an outline.
func Read(text string, doc *outline.Outline) error {
	root, err := markup.HTML(text)
	if err != nil {
		return err
	}
	title := root.Find("title").Content()
	root = content(root)
	if root.Find("h1") == nil {
		doc.Heading(1, title)
	}
	p := page{doc: doc}
	p.block(root)
	if doc.Empty() {
		return errors.New("the page has no text, as when scripts draw it; print it to a PDF from a browser")
	}
	return nil
}

// page gathers running text until a block ends it.
type page struct {
	doc    *outline.Outline
	line   strings.Builder
	marker string // of the list item that has no text yet
	inItem int
}

func (p *page) flush() {
	lines := strings.Split(p.line.String(), "\n")
	p.line.Reset()
	for i := range lines {
		lines[i] = words.OneLine(lines[i])
	}
	switch text := strings.TrimSpace(strings.Join(lines, "\n")); {
	case text == "":
	case p.inItem > 0:
		p.doc.Item(p.marker + text)
		p.marker = ""
	default:
		p.doc.Paragraph(text)
	}
}

func (p *page) block(n *markup.Node) {
	p.flush()
	p.children(n)
	p.flush()
}

func (p *page) children(n *markup.Node) {
	number, err := strconv.Atoi(n.Attr("start"))
	if err != nil {
		number = 1
	}
	for _, child := range n.Children {
		switch {
		case p.doc.Err() != nil:
			return
		case child.Name == "li" && n.Name == "ol":
			p.item(child, strconv.Itoa(number)+". ")
			number++
		default:
			p.node(child)
		}
	}
}

func (p *page) item(n *markup.Node, marker string) {
	p.flush()
	p.marker = marker
	p.inItem++
	p.block(n)
	p.inItem--
}

func (p *page) node(n *markup.Node) {
	switch level := 1 + slices.Index(headings, n.Name); {
	case n.Name == "" || n.Name == "img" || n.Name == "sup":
		p.line.WriteString(strings.ReplaceAll(inline(n), "\n", " "))
	case n.Name == "br":
		p.line.WriteByte('\n')
	case n.Name == "li", n.Name == "dd":
		p.item(n, "- ")
	case n.Name == "pre":
		p.flush()
		p.doc.Paragraph(inline(n))
	case level > 0:
		p.flush()
		p.doc.Heading(level, strings.TrimRight(inline(n), "¶ \n"))
	case n.Name == "table" && !isLayout(n):
		p.flush()
		p.table(n)
	case slices.Contains(blocks, n.Name):
		p.block(n)
	default:
		p.children(n)
	}
}

// inline gives all that an element says, as one text.
func inline(n *markup.Node) string {
	var text strings.Builder
	var walk func(*markup.Node)
	walk = func(n *markup.Node) {
		if n.Name == "sup" {
			text.WriteString(outline.Raised(n.Content()))
		}
		text.WriteString(n.Text)
		if alt := words.OneLine(n.Attr("alt")); alt != "" {
			text.WriteString(" [picture: " + alt + "] ")
		}
		apart := n.Name == "br" || n.Name == "li" || slices.Contains(blocks, n.Name) || slices.Contains(headings, n.Name)
		if apart {
			text.WriteByte('\n')
		}
		for _, child := range n.Children {
			walk(child)
		}
		if apart && len(n.Children) > 0 {
			text.WriteByte('\n')
		}
	}
	walk(n)
	return text.String()
}
