// Package formula writes the equations of Office files and web pages on one line, as people type them.
package formula

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
)

// oneTerm matches what needs no brackets: a number, a letter, a sign, or a whole in brackets.
var oneTerm = regexp.MustCompile(`^(\pN+([.,]\pN+)?|.|\([^()]*\))$`)

func term(text string) string {
	if text == "" || oneTerm.MatchString(text) {
		return text
	}
	return "(" + text + ")"
}

func fraction(over, under string) string { return term(over) + "/" + term(under) }

// scripts puts an index and an exponent after a base. A name, such as sin or lim, is one term there.
func scripts(base, lowered, raised string) string {
	if strings.ContainsAny(base, " +-−/^_⋅×") {
		base = term(base)
	}
	if lowered != "" {
		base += "_" + term(lowered)
	}
	if raised != "" {
		base += "^" + term(raised)
	}
	return base
}

func root(degree, of string) string {
	if degree == "" {
		return "√" + term(of)
	}
	return term(of) + "^(1/" + term(degree) + ")"
}

// parts gives the text of each child of a name.
func parts(n *markup.Node, name string, text func(*markup.Node) string) (texts []string) {
	for _, child := range n.Children {
		if child.Name == name || name == "" && child.Name != "" {
			texts = append(texts, text(child))
		}
	}
	return texts
}

// Office gives the text of an element of Office Math.
func Office(n *markup.Node) string {
	if n == nil {
		return ""
	}
	part := func(name string) string { return strings.TrimSpace(Office(n.Child(name))) }
	property := func(name, usual string) string {
		if value, set := n.Child(n.Name+"Pr", name).Lookup("val"); set && len(value) <= len("noBar") {
			return value
		}
		return usual
	}
	switch n.Name {
	case "del", "moveFrom":
		return ""
	case "f":
		if property("type", "") == "noBar" {
			return part("num") + "; " + part("den")
		}
		return fraction(part("num"), part("den"))
	case "sSub", "sSup", "sSubSup":
		return scripts(part("e"), part("sub"), part("sup"))
	case "sPre":
		return " " + scripts("", part("sub"), part("sup")) + " " + part("e")
	case "limLow":
		return scripts(part("e"), part("lim"), "")
	case "limUpp":
		return scripts(part("e"), "", part("lim"))
	case "nary":
		return scripts(property("chr", "∫"), part("sub"), part("sup")) + " " + part("e")
	case "rad":
		return root(part("deg"), part("e"))
	case "d":
		return property("begChr", "(") + strings.Join(parts(n, "e", Office), property("sepChr", "|")) + property("endChr", ")")
	case "acc":
		return term(part("e")) + property("chr", "\u0302")
	case "bar":
		return "bar(" + part("e") + ")"
	case "m":
		return "[" + strings.Join(parts(n, "mr", Office), "; ") + "]"
	case "mr":
		return strings.Join(parts(n, "e", Office), ", ")
	case "eqArr":
		return strings.Join(parts(n, "e", Office), "; ")
	case "oMathPara":
		return strings.Join(parts(n, "oMath", Office), "\n")
	}
	return officeRow(n)
}

// officeRow joins runs as they are, since one number may be several, and keeps the rest apart.
func officeRow(n *markup.Node) string {
	var text inline.Text
	var write func(*markup.Node)
	write = func(n *markup.Node) {
		for _, child := range n.Children {
			switch child.Name {
			case "":
			case "ins", "moveTo":
				write(child)
			case "r":
				text.Write(inline.Look{Struck: isStruck(child)}, child.Find("t").Content())
			default:
				if part := Office(child); part != "" {
					text.Apart(inline.Look{}, part)
				}
			}
		}
	}
	write(n)
	return text.String()
}

func isStruck(run *markup.Node) bool {
	line := cmp.Or(run.Find("strike"), run.Find("dstrike"))
	return line != nil && !slices.Contains([]string{"0", "false", "off"}, line.Attr("val")) || run.Child("del") != nil
}

// MathML gives the text of an element of MathML.
func MathML(n *markup.Node) string {
	all := parts(n, "", MathML)
	part := func(i int) string {
		if i < len(all) {
			return all[i]
		}
		return ""
	}
	switch n.Name {
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "mi", "mn", "mo", "mtext", "ms":
		return strings.Trim(n.Content(), " \n\t\u2061\u2062") // the last two are a function's and a product's unseen signs
	case "mfrac":
		return fraction(part(0), part(1))
	case "msub", "munder", "msubsup", "munderover":
		return scripts(part(0), part(1), part(2))
	case "msup", "mover":
		return scripts(part(0), "", part(1))
	case "msqrt":
		return root("", inline.Join(all...))
	case "mroot":
		return root(part(1), part(0))
	case "mfenced":
		return "(" + strings.Join(all, ", ") + ")"
	case "mtable":
		return "[" + strings.Join(all, "; ") + "]"
	case "mtr":
		return strings.Join(all, ", ")
	}
	if len(all) == 0 {
		return strings.TrimSpace(n.Content())
	}
	return inline.Join(all...)
}
