package markdown

import (
	"fmt"
	"regexp"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// inert renders the nodes that could otherwise run, load or submit something.
type inert struct{}

func (inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, renderLink)
	r.Register(ast.KindImage, renderImage)
	r.Register(ast.KindAutoLink, renderAutoLink)
	r.Register(extast.KindTaskCheckBox, renderCheckBox)
}

// A relative address is no link either: it would lead into this site, as in /?token=.
var linkable = regexp.MustCompile(`(?i)^(https?://|mailto:)`)

// anchor opens or closes a link to an escaped address, or does nothing if none may lead there.
func anchor(w util.BufWriter, address []byte, entering bool) {
	switch {
	case !linkable.Match(address):
	case entering:
		fmt.Fprintf(w, `<a href="%s" target="_blank" rel="noopener noreferrer">`, util.EscapeHTML(address))
	default:
		fmt.Fprint(w, "</a>")
	}
}

func renderLink(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	link := node.(*ast.Link)
	address := util.URLEscape(link.Destination, true)
	switch {
	case linkable.Match(address):
		anchor(w, address, entering)
		if entering && !node.HasChildren() {
			_, _ = w.Write(util.EscapeHTML(address))
		}
	case entering: // it stays as it was written, since it may be a file's path, or handlers[i](event)
		fmt.Fprint(w, "[")
	default:
		fmt.Fprintf(w, "](%s)", util.EscapeHTML(link.Destination))
	}
	return ast.WalkContinue, nil
}

// renderImage gives a link in place of an image: loading one would tell its host who is reading,
// and whatever a model had been talked into writing in its address.
func renderImage(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	anchor(w, util.URLEscape(node.(*ast.Image).Destination, true), entering)
	switch {
	case !entering:
	case node.HasChildren():
		fmt.Fprint(w, "Image: ")
	default:
		fmt.Fprint(w, "Image")
	}
	return ast.WalkContinue, nil
}

func renderAutoLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	link := node.(*ast.AutoLink)
	address := util.URLEscape(link.URL(source), false)
	if link.AutoLinkType == ast.AutoLinkEmail {
		address = append([]byte("mailto:"), address...)
	}
	anchor(w, address, entering)
	if entering {
		_, _ = w.Write(util.EscapeHTML(link.Label(source)))
	}
	return ast.WalkContinue, nil
}

func renderCheckBox(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	switch {
	case !entering:
	case node.(*extast.TaskCheckBox).IsChecked:
		fmt.Fprint(w, `<span class="task">☑</span> `)
	default:
		fmt.Fprint(w, `<span class="task">☐</span> `)
	}
	return ast.WalkContinue, nil
}
