package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// CommonMark is for documents, whose authors escape what they mean. In a chat nobody does, so here
// a character is markup only where it is unlikely to be part of a sum, a path or a name.

// marks reads emphasis and strikethrough.
type marks struct{}

var (
	dunder   = regexp.MustCompile(`^__\w+__`)
	fileType = regexp.MustCompile(`^\*\.\w`)
)

func (marks) Trigger() []byte { return []byte("*_~") }

func (marks) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	run := bytes.TrimLeft(line, string(line[0]))
	length, after := len(line)-len(run), ' '
	if len(run) > 0 {
		after = util.ToRune(run, 0)
	}
	d := parser.ScanDelimiter(line, before, 1, markOf(line[0]))
	endsOperand := inWord(before) || strings.ContainsRune(")]}", before)
	switch {
	case d.Char == '~' && length != 2:
		d.CanOpen, d.CanClose = false, false
	case d.Char == '_':
		d.CanOpen = d.CanOpen && !dunder.Match(line) && !endsOperand && !strings.ContainsRune(`/\.`, before)
	case length == 1:
		d.CanOpen = d.CanOpen && !endsOperand && !fileType.Match(line) && !strings.ContainsRune(`/\.`, before) && !strings.ContainsRune("/),]", after)
		d.CanClose = d.CanClose && !inWord(after) && !strings.ContainsRune(`/\(`, before) && !fileType.Match(line)
	default:
		// Scripts without spaces put letters right against the punctuation inside a bold phrase.
		d.CanOpen = !unicode.IsSpace(after) && !endsOperand && !bytes.HasPrefix(run, []byte("/*")) && (before != '/' || after != '/') &&
			(d.CanOpen || unicode.IsLetter(before))
		d.CanClose = d.CanClose || !unicode.IsSpace(before) && pc.LastDelimiter() != nil && unicode.IsLetter(after) && !unicode.In(before, unicode.Ps, unicode.Pi)
	}
	d.Segment = segment.WithStop(segment.Start + length)
	block.Advance(length)
	pc.PushDelimiter(d)
	return d
}

// inWord reports whether a character is one that variables and numbers are written with.
func inWord(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Nd, unicode.No) }

// markOf pairs the runs of one character.
type markOf byte

func (m markOf) IsDelimiter(b byte) bool { return b == byte(m) }

func (markOf) CanOpenCloser(opener, closer *parser.Delimiter) bool { return opener.Char == closer.Char }

func (m markOf) OnMatch(length int) ast.Node {
	if m == '~' {
		return extast.NewStrikethrough()
	}
	return ast.NewEmphasis(length)
}

// backslashes keeps each backslash that is not plainly an escape.
type backslashes struct{}

var (
	escape = regexp.MustCompile("^\\\\[-`*_\\[\\]#+!|~$<>]")
	// A word with a drive, or with a backslash that escapes nothing, is a path or a pattern.
	pathOrPattern = regexp.MustCompile(`\b[A-Za-z]:\\|\\[\pL\pN]|\.\\|¯`)
)

// longestWord bounds how far a backslash looks to each side.
const longestWord = 128

func (backslashes) Trigger() []byte { return []byte(`\`) }

func (backslashes) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	if len(line) < 2 || !util.IsPunct(line[1]) {
		return nil
	}
	listNumber := line[1] == '.' && unicode.IsDigit(block.PrecendingCharacter())
	if (listNumber || escape.Match(line)) && !pathOrPattern.Match(wordAt(block.Source(), segment.Start)) {
		return nil
	}
	kept := line[:2]
	if line[1] == '`' || line[1] == '*' && bytes.HasPrefix(line[1:], []byte("**")) { // these may end what holds the path
		kept = line[:1]
	}
	block.Advance(len(kept))
	return literal(kept)
}

// literal gives a node whose text is shown as it is, with no escape resolved.
func literal(text []byte) ast.Node {
	node := ast.NewString(text)
	node.SetRaw(true)
	return node
}

func wordAt(source []byte, at int) []byte {
	before, after := source[max(0, at-longestWord):at], source[at:min(len(source), at+longestWord)]
	if end := bytes.IndexAny(after, " \t\n"); end >= 0 {
		after = after[:end]
	}
	return source[at-len(before)+bytes.LastIndexAny(before, " \t\n")+1 : at+len(after)]
}

// keepFinalBackslashes gives back the backslash that ends a line. Every line breaks here without one.
func keepFinalBackslashes(document ast.Node, source []byte) {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if t, ok := node.(*ast.Text); ok && entering && t.HardLineBreak() && bytes.HasPrefix(source[t.Segment.Stop:], []byte(`\`)) {
			t.Segment.Stop++
		}
		return ast.WalkContinue, nil
	})
}

// cellBreaks reads <br> in a table's cell, where there is no other way to start a line.
type cellBreaks struct{}

var lineBreak = regexp.MustCompile(`(?i)^<br ?/?>`)

func (cellBreaks) Trigger() []byte { return []byte("<") }

func (cellBreaks) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	tag := lineBreak.Find(line)
	if tag == nil || parent.Kind() != extast.KindTableCell {
		return nil
	}
	block.Advance(len(tag))
	return Markup("<br>", "\n")
}

// Markup gives a node whose HTML is written as it is. Where there is no HTML, it is a plain text.
func Markup(html, plain string) ast.Node {
	node := ast.NewString([]byte(html))
	node.SetCode(true)
	node.SetAttributeString(plainText, plain)
	return node
}
