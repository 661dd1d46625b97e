// Package inline writes formatted text as plain text that says the same: 10³ does not become 103,
// and words that are struck out do not pass for words that stand.
package inline

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/rules/words"
)

// StruckMark starts words that are struck out. A bracket ends them.
const StruckMark = "[struck out: "

const (
	// Long struck text is marked in pieces of about this size, so that every passage of it has a mark.
	struckPieceBytes = 200
	// Text that is longer is off the line for the layout's sake, and is no exponent or index.
	maxShiftedBytes = 40
	maxAddressBytes = 2000
	// maxAddedBytes keeps a small file from making a huge paragraph. No real one comes near it.
	maxAddedBytes = 4 << 20
)

var (
	oneTerm = regexp.MustCompile(`^[-−+]?(\pN+|\pL+)$`)
	// readsAsIs matches raised text that means the same on the line: an ordinal's ending, or a sign.
	readsAsIs = regexp.MustCompile(`^(st|nd|rd|th|er|re|[eè]re|[eè]me|[®™©°*†‡,]+)$`)
	goesOn    = regexp.MustCompile(`^([\pL\pN]|[.,]\pN)`)
	absolute  = regexp.MustCompile(`(?i)^(https?://|ftp://|mailto:|tel:)`)
)

// Shift is where text stands against its line.
type Shift int

// The shifts.
const (
	Lowered Shift = iota - 1
	OnLine
	Raised
)

// Look is as much of a text's format as bears on what it says.
type Look struct {
	Shift  Shift
	Struck bool
	Font   string
	Link   string // an address
	Marks  string // such as **, which stand around it in Markdown
}

// Text gathers pieces of text. The zero value is empty.
type Text struct {
	Markdown bool // marks and links are written in their places

	runs  []run
	links []run // on this line
	added int   // bytes that symbols and addresses have added
}

type run struct {
	Look

	text []byte
}

// Write adds a piece. Programs split words and numbers at will, so pieces that look alike are joined.
func (t *Text) Write(look Look, text string) {
	if text == "" {
		return
	}
	kept := Look{Shift: look.Shift, Struck: look.Struck}
	if written := len(text); t.added < maxAddedBytes {
		text = Symbols(look.Font, text)
		t.added += len(text) - written
		if look.Link != "" && len(look.Link) <= maxAddressBytes && !look.Struck {
			if t.added += len(look.Link); t.Markdown {
				kept.Link = look.Link
			} else {
				t.links = appendRun(t.links, Look{Link: look.Link}, text)
			}
		}
	}
	if t.Markdown {
		kept.Marks = look.Marks
	}
	t.runs = appendRun(t.runs, kept, text)
}

func appendRun(runs []run, look Look, text string) []run {
	if n := len(runs); n > 0 && runs[n-1].Look == look {
		runs[n-1].text = append(runs[n-1].text, text...)
		return runs
	}
	return append(runs, run{look, []byte(text)})
}

// Plain adds a piece that has no format.
func (t *Text) Plain(text string) { t.Write(Look{}, text) }

// Apart adds a piece, such as an equation, that must not run into a number before or after it.
func (t *Text) Apart(look Look, text string) {
	t.Write(Look{Struck: look.Struck}, boundary+text+boundary)
}

// boundary becomes a space between two words, and nothing elsewhere. No text holds a NUL.
const boundary = "\x00"

// EndLine ends a paragraph. The addresses of its links stand at its end, where they break no quotation.
func (t *Text) EndLine() {
	t.writeLinks()
	t.Plain("\n")
}

func (t *Text) writeLinks() {
	for _, link := range t.links {
		t.Plain(Link(string(link.text), link.Link))
	}
	t.links = nil
}

// Link gives the note on a link, or nothing where its text is its address.
func Link(text, address string) string {
	text = words.OneLine(text)
	bare := func(s string) string { return strings.TrimSuffix(absolute.ReplaceAllString(s, ""), "/") }
	if address == "" || len(address) > maxAddressBytes || bare(text) == bare(address) {
		return ""
	}
	if text == "" || len(text) > 2*maxShiftedBytes {
		return " [link: " + words.OneLine(address) + "]"
	}
	return " [link on “" + text + "”: " + words.OneLine(address) + "]"
}

// IsAbsolute reports whether an address can be followed without knowing the page that holds it.
func IsAbsolute(address string) bool { return absolute.MatchString(address) }

// String gives all that was added.
func (t *Text) String() string {
	if t.writeLinks(); len(t.runs) == 1 && t.runs[0].Look == (Look{}) { // the usual case, with one copy
		return Join(strings.Split(string(t.runs[0].text), boundary)...)
	}
	var all strings.Builder
	for rest := t.runs; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Struck == rest[0].Struck {
			n++
		}
		text := withShifts(rest[:n])
		if rest[0].Struck {
			text = markStruck(text)
		}
		all.WriteString(text)
		rest = rest[n:]
	}
	return Join(strings.Split(all.String(), boundary)...)
}

// Join joins texts, with a space where two words, numbers or marks would otherwise meet.
func Join(texts ...string) string {
	if len(texts) == 1 {
		return texts[0]
	}
	var all strings.Builder
	for _, text := range texts {
		last, _ := utf8.DecodeLastRuneInString(all.String())
		next, _ := utf8.DecodeRuneInString(text)
		if (words.InWord(last) || last == ']') && (words.InWord(next) || next == '[') {
			all.WriteByte(' ')
		}
		all.WriteString(text)
	}
	return all.String()
}

func withShifts(runs []run) string {
	var all strings.Builder
	for i, r := range runs {
		if r.Shift == OnLine {
			all.WriteString(r.marked())
			continue
		}
		var after []byte
		if i+1 < len(runs) && runs[i+1].Shift == OnLine {
			after = runs[i+1].text
		}
		all.WriteString(shifted(all.String(), r, after))
	}
	return all.String()
}

var inAddress = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29")

// marked gives a run with its marks and its link, which in Markdown must enclose no outer space.
func (r run) marked() string {
	lead, text, trail := cutSpace(string(r.text))
	if text != "" {
		if text = r.Marks + text + r.Marks; r.Link != "" {
			text = "[" + text + "](" + inAddress.Replace(r.Link) + ")"
		}
	}
	return lead + text + trail
}

// shifted writes an exponent after ^ and an index after _, in brackets where its end would be unclear.
func shifted(before string, r run, after []byte) string {
	lead, text, trail := cutSpace(string(r.text))
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRune(after)
	sign := "^"
	if r.Shift == Lowered {
		sign = "_"
	}
	switch {
	case text == "" || r.Shift == Raised && readsAsIs.MatchString(text):
	case len(text) > maxShiftedBytes:
		text = boundary + text + boundary
	case r.Shift == Lowered && unicode.IsLetter(last) && strings.Trim(text, "0123456789") == "" && !unicode.IsDigit(next): // H2O is how people search for it
	case oneTerm.MatchString(text) && (trail != "" || !goesOn.Match(after)):
		text = sign + text
	default:
		text = sign + "(" + text + ")"
	}
	return lead + text + trail
}

func markStruck(text string) string {
	var marked strings.Builder
	for line := range strings.Lines(text) {
		lead, rest, trail := cutSpace(line)
		marked.WriteString(lead)
		for rest != "" {
			end, from := len(rest), min(len(rest), struckPieceBytes)
			if at := strings.IndexAny(rest[from:], " 。，"); at >= 0 {
				end = from + at
			}
			marked.WriteString(boundary + StruckMark + rest[:end] + "]" + boundary)
			rest = strings.TrimSpace(rest[end:])
		}
		marked.WriteString(trail)
	}
	return marked.String()
}

func cutSpace(text string) (lead, inner, trail string) {
	rest := strings.TrimLeftFunc(text, unicode.IsSpace)
	inner = strings.TrimRightFunc(rest, unicode.IsSpace)
	return text[:len(text)-len(rest)], inner, rest[len(inner):]
}
