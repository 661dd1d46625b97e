package office

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"crows.example/crows/internal/files/extract/inline"
	"crows.example/crows/internal/files/extract/markup"
)

const maxFieldDepth, maxFieldBytes = 20, 4 << 10

var (
	linkField   = regexp.MustCompile(`^\s*HYPERLINK\s+"?([^"\s\\][^"]*?)(?:"|\s|$)(?:.*\\l\s+"([^"]*))?`)
	symbolField = regexp.MustCompile(`^\s*SYMBOL\s+(\w+)(?:.*\\f\s+"([^"]*))?`)
)

// field is a place in a DOCX whose text Word works out from a code. Most store that text too.
type field struct {
	code      string
	link      string
	hasResult bool
}

// writeField follows a field through the runs that begin it, spell its code, part that from its text, and end it.
func (d *document) writeField(to *inline.Text, n *markup.Node) {
	step := n.Attr("fldCharType")
	if step == "begin" {
		to.Apart(inline.Look{}, formValue(n.Child("ffData")))
		d.fields = append(d.fields[max(len(d.fields)-maxFieldDepth, 0):], field{})
		return
	}
	if len(d.fields) == 0 {
		return
	}
	switch f := &d.fields[len(d.fields)-1]; {
	case step == "separate":
		f.hasResult, f.link = true, f.address()
	case step == "end":
		if !f.hasResult {
			to.Apart(inline.Look{}, f.drawn())
		}
		d.fields = d.fields[:len(d.fields)-1]
	case len(f.code) < maxFieldBytes:
		f.code += n.Content()
	}
}

// formValue gives what is chosen in a form's box or list.
func formValue(form *markup.Node) string {
	if box := form.Child("checkBox"); box != nil {
		return inline.Box(isOn(cmp.Or(box.Child("checked"), box.Child("default"))))
	}
	list := form.Child("ddList")
	entries := slices.Collect(list.All("listEntry"))
	if chosen := number(cmp.Or(list.Child("result"), list.Child("default")), "val"); chosen < len(entries) {
		return entries[chosen].Attr("val")
	}
	return ""
}

func (f *field) address() string {
	parts := linkField.FindStringSubmatch(f.code)
	if parts == nil {
		return ""
	}
	return strings.TrimSuffix(parts[1]+"#"+parts[2], "#")
}

// drawn gives what a field shows that stores no text.
func (f *field) drawn() string {
	if parts := symbolField.FindStringSubmatch(f.code); parts != nil {
		return symbol(parts[2], parts[1])
	}
	if equation, ok := strings.CutPrefix(strings.TrimSpace(f.code), "EQ "); ok {
		return "[equation: " + equation + "]"
	}
	return ""
}

// symbol gives the character that has a code in a font.
func symbol(font, code string) string {
	r, _ := strconv.ParseUint(code, 0, 16)
	text := inline.Symbols(font, string(max(rune(r), ' ')))
	if strings.ContainsFunc(text, inline.IsPrivate) {
		return "[symbol " + strings.TrimPrefix(code, "0x") + "]"
	}
	return text
}
