// Package htmltext reads what a web page says, without its scripts and menus.
package htmltext

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/extract/formula"
	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/rules/words"
)

var (
	headings = strings.Fields("h1 h2 h3 h4 h5 h6")
	blocks   = strings.Fields(`address article aside blockquote caption center details div dl dt fieldset figcaption figure
		footer form header hr legend main p section summary table td th tr ul`)
)

// ErrNoText is the error for a page that says nothing.
var ErrNoText = errors.New("the page has no text, as when scripts draw it; print it to a PDF from a browser")

// Read adds a page's content to an outline.
func Read(text string, doc *outline.Outline) error {
	root, err := markup.HTML(text)
	if err != nil {
		return err
	}
	p, title, room := page{doc: doc, styles: classStyles(root)}, root.Find("title").Content(), doc.Room()
	root = content(root)
	if root.Find("h1") == nil {
		doc.Heading(1, title)
	}
	if p.block(root, inline.Look{}); doc.Room() == room {
		return ErrNoText
	}
	return nil
}

// page gathers running text until a block ends it.
type page struct {
	doc    *outline.Outline
	styles map[string]string
	line   inline.Text
	marker string // of the list item that has no text yet
	inItem int
}

func (p *page) flush() {
	lines := strings.Split(p.line.String(), "\n")
	p.line = inline.Text{}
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

func (p *page) block(n *markup.Node, look inline.Look) {
	p.flush()
	p.children(n, look)
	p.flush()
}

func (p *page) children(n *markup.Node, look inline.Look) {
	number, step := 1, 1
	if _, reversed := n.Lookup("reversed"); reversed {
		number, step = len(slices.Collect(n.All("li"))), -1
	}
	number = integer(n, "start", number)
	for _, child := range n.Children {
		switch {
		case p.doc.Err() != nil:
			return
		case child.Name == "li" && n.Name == "ol":
			number = integer(child, "value", number)
			p.item(child, inline.Numeral(number, n.Attr("type"))+". ", p.look(child, look))
			number += step
		default:
			p.node(child, look)
		}
	}
}

func integer(n *markup.Node, attribute string, usual int) int {
	if number, err := strconv.Atoi(n.Attr(attribute)); err == nil {
		return number
	}
	return usual
}

func (p *page) item(n *markup.Node, marker string, look inline.Look) {
	p.flush()
	p.marker = marker
	p.inItem++
	p.block(n, look)
	p.inItem--
}

func (p *page) node(n *markup.Node, outer inline.Look) {
	look := p.look(n, outer)
	switch level := 1 + slices.Index(headings, n.Name); {
	case n.Name == "":
		p.line.Write(look, strings.ReplaceAll(n.Text, "\n", " "))
	case n.Name == "img" || n.Name == "input" || n.Name == "math" || n.Name == "br":
		p.write(&p.line, n, outer)
	case n.Name == "li", n.Name == "dd":
		p.item(n, "- ", look)
	case n.Name == "pre":
		p.flush()
		p.doc.Paragraph(p.text(n, outer))
	case level > 0:
		p.flush()
		p.doc.Heading(level, strings.TrimRight(p.text(n, outer), "¶ \n"))
	case n.Name == "table" && !isLayout(n):
		p.flush()
		p.table(n, look)
	case slices.Contains(blocks, n.Name):
		p.block(n, look)
	default:
		p.children(n, look)
	}
}

// text gives all that an element says, as one text.
func (p *page) text(n *markup.Node, outer inline.Look) string {
	var text inline.Text
	p.write(&text, n, outer)
	return text.String()
}

func (p *page) write(to *inline.Text, n *markup.Node, outer inline.Look) {
	look := p.look(n, outer)
	to.Write(look, n.Text)
	if alt := words.OneLine(n.Attr("alt")); alt != "" {
		to.Plain(" [picture: " + alt + "] ")
	}
	switch kind := strings.ToLower(n.Attr("type")); {
	case n.Name == "math":
		to.Apart(look, formula.MathML(n))
		return
	case n.Name == "input" && (kind == "checkbox" || kind == "radio"):
		_, ticked := n.Lookup("checked")
		to.Plain(" " + inline.Box(ticked) + " ")
	}
	apart := n.Name == "br" || n.Name == "li" || slices.Contains(blocks, n.Name) || slices.Contains(headings, n.Name)
	if apart {
		to.Plain("\n")
	}
	for _, child := range n.Children {
		p.write(to, child, look)
	}
	if apart && len(n.Children) > 0 {
		to.Plain("\n")
	}
}

var (
	unread      = strings.Fields("script style noscript template title nav svg canvas iframe select textarea dialog rt rp del")
	unreadRoles = strings.Fields("navigation menu menubar search dialog")
	hiddenStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)

	frame      = strings.Fields("header footer aside")
	frameNames = regexp.MustCompile(`(?i)nav|menu|breadcrumb|sidebar|header|footer|skip`)
)

// content cuts a page down to what it says.
func content(root *markup.Node) *markup.Node {
	prune(root, root.Find("article") != nil || root.Find("main") != nil)
	if main := root.Find("main"); strings.TrimSpace(main.Content()) != "" {
		return main
	}
	return root
}

// prune removes menus and what is not shown. outsideContent is set where the page has an article or a
// main element, and n is not in it. It gives the bytes of text that are left, and how many are in links.
func prune(n *markup.Node, outsideContent bool) (text, linked int) {
	text = len(strings.TrimSpace(n.Text))
	n.Children = slices.DeleteFunc(n.Children, func(child *markup.Node) bool {
		isFrame := slices.Contains(frame, child.Name)
		if isUnread(child) || outsideContent && isFrame && child.Find("h1") == nil {
			return true
		}
		itsText, itsLinks := prune(child, outsideContent && child.Name != "article" && child.Name != "main")
		// A name alone does not make a menu: a restaurant's has dishes, and no links.
		if 2*itsLinks > itsText && (isFrame || frameNames.MatchString(child.Attr("class")+" "+child.Attr("id"))) && !holdsContent(child) && !slices.Contains(headings, n.Name) {
			return true
		}
		text, linked = text+itsText, linked+itsLinks
		return false
	})
	if n.Attr("href") != "" {
		linked = text
	}
	return text, linked
}

func holdsContent(n *markup.Node) bool {
	return n.Name == "body" || n.Name == "html" || n.Name == "main" ||
		slices.Contains(headings, n.Name) || n.Find("h1") != nil || n.Find("main") != nil
}

// isUnread spares what is hidden only until a click: a tab, a folded part, or the page behind a dialog.
// It also spares an equation that is hidden beside its picture.
func isUnread(n *markup.Node) bool {
	how, hidden := n.Lookup("hidden")
	hidden = hidden || n.Attr("aria-hidden") == "true" || hiddenStyle.MatchString(n.Attr("style"))
	if hidden && how != "until-found" && n.Attr("role") != "tabpanel" && n.Name != "main" && n.Find("main") == nil && n.Child("math") == nil {
		return true
	}
	return slices.Contains(unread, n.Name) || slices.Contains(unreadRoles, n.Attr("role"))
}
