package markdown

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wyatt915/treeblood"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"golang.org/x/net/html"

	"crows.example/crows/internal/rules/markdown"
)

// maths reads TeX between $…$, $$…$$, \(…\) and \[…\], on one line; see joinFormula.
type maths struct{}

var (
	displayed = regexp.MustCompile(`^(?:\$\$(.+?)\$\$|\\\[(.+?)\\\])`)
	bracketed = regexp.MustCompile(`^\\\((.+?)\\\)`)
	// As in Pandoc, no space stands inside either sign, and no digit or letter after the second.
	// That tells a formula from two prices, and from two shell variables.
	dollared = regexp.MustCompile("^\\$((?:[^\\s$\\\\`]|\\\\.)(?:(?:[^$\\\\`]|\\\\.)*(?:[^\\s$\\\\`]|\\\\.))?)\\$(?:[^0-9A-Za-z_${]|$)")
	// What is left of prices: "$5, or 6$", "$5-$" and "$5/月，$".
	price = regexp.MustCompile(`^[\d.,]+(?:[^\\=^_{]*(?:\pL{2} |\p{Han})[^\\=^_{]*|[^\\=^_{]*[-–/(*"])$`)
	// Rows of signs rate a price: "$$ to $$$".
	rating = regexp.MustCompile(`^\$\$(?:\$|[ ,]*(?:to|or|and|[-–/])?[ ,]*\$)`)
	drive  = regexp.MustCompile(`^[A-Za-z]:\\`)
	// \[1\] and \[see above\] are escaped brackets.
	plainWords = regexp.MustCompile(`^(?:\d+|[\pL\d]+(?:[ ,.]+[\pL\d]+)+|\pL{3,})$`)
)

func (maths) Trigger() []byte { return []byte(`$\`) }

func (maths) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	line = line[:min(len(line), markdown.LongestFormula)]
	var tex, whole string
	display := false
	if m := displayed.FindSubmatch(line); m != nil {
		tex, whole, display = string(m[1])+string(m[2]), string(m[0]), true
		if plainWords.Match(m[2]) || rating.Match(line) {
			return nil
		}
	} else if m := bracketed.FindSubmatch(line); m != nil {
		tex, whole = string(m[1]), string(m[0])
	} else if m := dollared.FindSubmatch(line); m != nil && !price.Match(m[1]) {
		tex, whole = string(m[1]), "$"+string(m[1])+"$"
	}
	if before := block.PrecendingCharacter(); whole == "" || before == '$' || line[0] == '$' && inWord(before) {
		return nil
	}
	if line[0] == '\\' && drive.Match(wordAt(block.Source(), segment.Start)) {
		return nil
	}
	block.Advance(len(whole))
	if mathML, ok := typeset(tex, display); ok {
		return Markup(mathML, whole)
	}
	return Markup("<code>"+html.EscapeString(whole)+"</code>", whole)
}

var (
	// Macros can grow without bound, and the library's chemistry is unfinished. It prints a formula
	// that it stumbles on, so none may hold a control character.
	unsupported = regexp.MustCompile(`\\(?:def|(?:re)?newcommand|ce)(?:[^a-zA-Z]|$)|[^\PC\t]`)
	// In TeX a bare % would hide the rest of the formula. The commands are common, and unknown to the library.
	respell = strings.NewReplacer(`\%`, `\%`, "%", `\%`, `\dfrac`, `\frac`, `\tfrac`, `\frac`, `\boxed`, `\underline`,
		`\operatorname*`, `\mathrm`, `\operatorname`, `\mathrm`, `\textbf`, `\text`, `\textit`, `\text`, `\textrm`, `\text`)
	label = regexp.MustCompile(`\\tag\{([^{}]*)\}`)

	mathTags = strings.Fields(`math semantics menclose mfrac mi mmultiscripts mn mo mover mpadded mprescripts mroot mrow mspace msqrt
		mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none`)
	mathAttributes = strings.Fields(`accent accentunder columnalign columnspan display displaystyle fence form largeop linethickness
		mathvariant movablelimits notation rowspan scriptlevel stretchy symmetric lspace rspace width`)
	// No value is long enough to be a length that would cover the page.
	mathValue = regexp.MustCompile(`^(?:[a-z ]+|-?\d(?:\.\d+)?(?:em|pt|px)?)$`)
)

// typeset gives MathML, or false for what the library cannot read. The library escapes nothing, so
// its output is written anew from the elements and attributes that are known to be inert.
func typeset(tex string, display bool) (string, bool) {
	if unsupported.MatchString(tex) {
		return "", false
	}
	raw, err := treeblood.TexToMML(label.ReplaceAllString(respell.Replace(tex), `\qquad\text{($1)}`), nil, display, false)
	body, _, found := strings.Cut(raw, "<annotation")
	if err != nil || !found {
		return "", false
	}
	var out strings.Builder
	var open []string
	for tokens := html.NewTokenizer(strings.NewReader(body + "</semantics></math>")); tokens.Next() != html.ErrorToken; {
		token, last := tokens.Token(), len(open)-1
		switch {
		case token.Type == html.TextToken:
			if strings.Trim(token.Data, " \n") == "" {
				continue
			}
		case token.Type == html.StartTagToken && slices.Contains(mathTags, token.Data):
			open = append(open, token.Data)
			token.Attr = slices.DeleteFunc(token.Attr, func(a html.Attribute) bool {
				return !slices.Contains(mathAttributes, a.Key) || !mathValue.MatchString(a.Val)
			})
			slices.SortFunc(token.Attr, func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
		case token.Type == html.EndTagToken && last >= 0 && open[last] == token.Data:
			open = open[:last]
		default:
			return "", false
		}
		out.WriteString(token.String())
	}
	return out.String(), len(open) == 0 && strings.Count(raw, "<annotation") == 1
}
