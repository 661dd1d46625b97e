package write

import (
	"bytes"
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
)

var (
	startsAsHTML = regexp.MustCompile(`(?i)^\s*<(?:!doctype html|html|head|body|main|article|section|div|h1|table|p)[\s>]`)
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

// page gives one HTML file that holds all that it shows.
func (c Content) page(name, text string) ([]byte, error) {
	var written string // by a model that was asked for a page, and wrote no Markdown
	if startsAsHTML.MatchString(text) {
		if written, text = inert().Sanitize(text), ""; c.Citations != nil {
			written = indentation.ReplaceAllString(written, "") // or its marks would count as code
		}
	}
	d := c.document(name, text)
	if written != "" {
		written, d.sources = cite.Numbered(ownBrackets.Replace(written), c.Citations, markFormat)
	}
	pageDirection := d.dir(d.Root)
	for block := d.Root.FirstChild(); block != nil; block = block.NextSibling() {
		if own := d.dir(block); own != pageDirection {
			block.SetAttributeString("dir", []byte(own))
		}
	}
	for node, p := range d.pictures {
		if p.svg != nil {
			p.data, p.format = p.svg, "svg+xml"
		}
		tag := fmt.Sprintf(`<img alt="%s" src="data:image/%s;base64,%s">`, html.EscapeString(p.alt), p.format, base64.StdEncoding.EncodeToString(p.data))
		node.Parent().ReplaceChild(node.Parent(), node, markdown.Markup(tag, ""))
	}
	var body strings.Builder
	if err := d.WriteHTML(&capped{&body, 4 * maxText}); err != nil {
		return nil, err
	}

	var out bytes.Buffer
	fmt.Fprintf(&out, `<!doctype html>
<html dir="%s">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
`, pageDirection, html.EscapeString(d.title), look("page.css"))
	d.cutAtMarks(body.String()+written, func(piece string) { out.WriteString(piece) }, func(n int, _ bool) {
		fmt.Fprintf(&out, `<sup><a href="#source-%d">[%[1]d]</a></sup>`, n)
	})
	if d.sources != nil {
		out.WriteString(`<section class="sources" dir="ltr"><h2>Sources</h2>` + "\n")
		for _, source := range d.sources {
			fmt.Fprintf(&out, `<p id="source-%d">[%[1]d] <bdi>%s</bdi></p>`+"\n", source.N, html.EscapeString(cite.Named(source)))
		}
		out.WriteString("</section>\n")
	}
	out.WriteString("</html>\n")
	return out.Bytes(), nil
}

func (d document) dir(node ast.Node) string {
	if isRightToLeft(d.Text(node)) {
		return "rtl"
	}
	return "ltr"
}
