package markdown

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// inert renders the nodes that could otherwise run, load or submit something.
type inert struct{}

func (inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, renderLink)
	r.Register(ast.KindImage, renderLink)
	r.Register(ast.KindAutoLink, renderLink)
	r.Register(extast.KindTaskCheckBox, renderCheckBox)
}

// A relative address is no link either: it would lead into this site, as in /?token=.
var linkable = regexp.MustCompile(`(?i)^(https?://|mailto:)`)

// renderLink also gives a link in place of an image: loading one would tell its host who is reading,
// and whatever a model had been talked into writing in its address.
func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	t := Tree{Source: source}
	before, after := t.Around(node)
	switch address := t.Address(node); {
	case entering && address != "":
		fmt.Fprintf(w, `<a href="%s" target="_blank" rel="noopener noreferrer">%s`, escaped(address), escaped(before))
	case entering:
		_, _ = w.Write(escaped(before))
	case address != "":
		fmt.Fprint(w, "</a>")
	default:
		_, _ = w.Write(escaped(after))
	}
	return ast.WalkContinue, nil
}

func escaped(text string) []byte { return util.EscapeHTML([]byte(text)) }

func renderCheckBox(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if box, _ := (Tree{}).Around(node); entering {
		fmt.Fprintf(w, `<span class="task">%s</span> `, strings.TrimSpace(box))
	}
	return ast.WalkContinue, nil
}
