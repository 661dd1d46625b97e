package write

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"

	"crows.example/crows/internal/files/extract/formula"
	"crows.example/crows/internal/files/extract/markup"
)

// scripted matches an exponent or an index, as the package formula writes them.
var scripted = regexp.MustCompile(`([\^_])(?:\(([^()]*)\)|(\pN+(?:[.,]\pN+)?|[^(]))`)

// addFormula adds a node that is a formula as one line of text, and reports whether it is one. Word's own
// equations would be left out unnoticed by many programs that show its files.
func (s *spans) addFormula(node *ast.String, f format) bool {
	// A binomial would read as a fraction, so it stays TeX, like whatever cannot be read.
	if !node.IsCode() || !bytes.HasPrefix(node.Value, []byte("<math")) || bytes.Contains(node.Value, []byte("linethickness")) {
		return false
	}
	var text string
	if err := markup.XML(bytes.NewReader(node.Value), func(math *markup.Node) error {
		text = formula.MathML(math)
		return nil
	}, "math"); err != nil {
		return false
	}
	f.italic = true
	for _, m := range scripted.FindAllStringSubmatch(text, -1) {
		before, after, _ := strings.Cut(text, m[0])
		shifted := f
		shifted.raised, shifted.lowered = m[1] == "^", m[1] == "_"
		s.add(before, f)
		s.add(m[2]+m[3], shifted)
		text = after
	}
	s.add(text, f)
	return true
}
