package htmltext

import (
	"regexp"
	"strings"

	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
)

var (
	cssComment = regexp.MustCompile(`(?s)/\*.*?\*/|<!--|-->`)
	cssRule    = regexp.MustCompile(`([^{}]+)\{([^{}]*)\}`)
	// cssLook matches the declarations that bear on what a text says.
	cssLook = regexp.MustCompile(`(?i)text-decoration[-a-z]*\s*:[^;]*(line-through)|vertical-align\s*:\s*(super|sub)\b|font-family\s*:\s*["']?(symbol|w(?:ing|eb)dings(?: \d)?)["']?\s*(?:[;,]|$)`)
)

// classStyles gives a page's rules that bear on what it says, by selector. Only those for a class, as
// word processors export them, are looked up: ".old" or "span.old".
func classStyles(root *markup.Node) map[string]string {
	const maxRules = 10_000
	styles := map[string]string{}
	for sheet := range root.All("style") {
		for _, rule := range cssRule.FindAllStringSubmatch(cssComment.ReplaceAllString(sheet.Content(), ""), maxRules) {
			declarations := strings.Join(cssLook.FindAllString(rule[2], 3), ";")
			for selector := range strings.SplitSeq(rule[1], ",") {
				if declarations != "" && len(declarations) < 200 && len(styles) < maxRules {
					styles[strings.TrimSpace(selector)] = declarations
				}
			}
		}
	}
	return styles
}

// look gives an element's look, inside one that has another.
func (p *page) look(n *markup.Node, look inline.Look) inline.Look {
	switch n.Name {
	case "":
		return look
	case "sup":
		look.Shift = inline.Raised
	case "sub":
		look.Shift = inline.Lowered
	case "s", "strike":
		look.Struck = true
	case "font":
		look.Font = n.Attr("face")
	case "a":
		if address := strings.TrimSpace(n.Attr("href")); inline.IsAbsolute(address) {
			look.Link = address
		}
	}
	for class := range strings.FieldsSeq(n.Attr("class")) {
		look = styled(styled(look, p.styles["."+class]), p.styles[n.Name+"."+class])
	}
	return styled(look, n.Attr("style"))
}

func styled(look inline.Look, style string) inline.Look {
	for _, found := range cssLook.FindAllStringSubmatch(style, 3) {
		switch {
		case found[1] != "":
			look.Struck = true
		case found[3] != "":
			look.Font = found[3]
		case strings.EqualFold(found[2], "super"):
			look.Shift = inline.Raised
		default:
			look.Shift = inline.Lowered
		}
	}
	return look
}
