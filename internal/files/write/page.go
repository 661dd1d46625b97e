package write

import (
	"encoding/base64"
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark/ast"

	"crows.example/crows/internal/files/markdown"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/words"
)

var (
	startsAsHTML = regexp.MustCompile(`(?i)^\s*<(?:!doctype html|html|head|meta|title|style|body|header|nav|main|article|section|div|h[1-6]|table|[uo]l|p)[\s>]`)
	indentation  = regexp.MustCompile(`(?m)^[ \t]+`)

	// inert keeps the words and the structure of HTML that a model wrote, and nothing that runs or loads.
	inert = sync.OnceValue(func() *bluemonday.Policy {
		p := bluemonday.NewPolicy().AllowElements(strings.Fields(`h1 h2 h3 h4 h5 h6 p div section article header footer main aside br hr
			blockquote pre code strong b em i u s del sub sup small mark figure figcaption`)...)
		p.AllowLists()
		p.AllowTables()
		p.AllowAttrs("dir").Matching(bluemonday.Direction).Globally()
		p.AllowURLSchemes("http", "https", "mailto").AllowAttrs("href").OnElements("a")
		return p
	})
)

const pageStart = `<!doctype html>
<html dir="%s">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
`

// page gives one HTML file that holds all that it shows.
func (c Content) page(name, text string) ([]byte, error) {
	d := c.document(name, text)
	start := fmt.Sprintf(pageStart, d.dir(d.Root), html.EscapeString(d.title), look("page.css"))
	body, err := d.body(`<sup><a href="#source-%d">[%[1]d]</a></sup>`, func(p picture) string {
		if p.svg != nil {
			p.data, p.format = p.svg, "svg+xml"
		}
		return `src="data:image/` + p.format + ";base64," + base64.StdEncoding.EncodeToString(p.data) + `"`
	})
	return []byte(start + body + "</html>\n"), err
}

// body gives a document's HTML, with each mark in a format, and each picture by the attribute that finds it.
func (d document) body(mark string, find func(picture) string) (string, error) {
	whole := d.dir(d.Root)
	for block := d.Root.FirstChild(); block != nil; block = block.NextSibling() {
		if own := d.dir(block); own != whole {
			block.SetAttributeString("dir", []byte(own))
		}
	}
	for node, p := range d.pictures {
		node.Parent().ReplaceChild(node.Parent(), node, markdown.Markup(`<img alt="`+html.EscapeString(p.alt)+`" `+find(p)+">", ""))
	}
	var marked, out strings.Builder
	if err := d.WriteHTML(&capped{&marked, 4 * maxText}); err != nil {
		return "", err
	}
	d.cutAtMarks(marked.String(), func(piece string) { out.WriteString(piece) }, func(n int, _ bool) { fmt.Fprintf(&out, mark, n) })
	if d.sources != nil {
		out.WriteString(`<section class="listed-sources" dir="ltr"><h2>Sources</h2>` + "\n")
		for _, source := range d.sources {
			fmt.Fprintf(&out, `<p id="source-%d">[%[1]d] <bdi>%s</bdi></p>`+"\n", source.N, html.EscapeString(cite.Named(source)))
		}
		out.WriteString("</section>\n")
	}
	return out.String(), nil
}

// ownHTML gives what is kept of a page that a model wrote as HTML, or "" if it wrote Markdown.
func (c Content) ownHTML(name, text string) string {
	switch {
	case !strings.HasPrefix(words.Ending(name), "htm") || !startsAsHTML.MatchString(text):
		return ""
	case c.Citations != nil: // an indented mark would count as code
		text = indentation.ReplaceAllString(text, "")
	}
	return inert().Sanitize(text)
}

func (d document) dir(node ast.Node) string {
	if isRightToLeft(d.Text(node)) {
		return "rtl"
	}
	return "ltr"
}
