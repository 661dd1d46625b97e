package cite

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"

	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/words"
)

// sentence is what one sentence cites and quotes. A block quote counts as one.
type sentence struct {
	span

	marks      []mark
	quotations []quotation
}

type quotation struct {
	span // with its signs

	words string
}

var (
	// A stop may end a sentence. So may a mark at the end of a line, and the end of a table's row does.
	stop         = regexp.MustCompile(`(?:[.!?؟।]+["”’»“)]?[*_]*(?:\s|$)|[。！？]|\n *\||[\]】] *\n)`)
	abbreviation = regexp.MustCompile(`(?i)(?:^|[\s(.])(?:\pL|mrs?|ms|dr|prof|st|no|nr|art|abs|sec|vs|cf|vgl|bzw|ca|sra?)$`)
	// After these words, quotation marks hold a name for something.
	soCalled = regexp.MustCompile(`(?i)(?:so-called|sogenannte[mnrs]?|soi-disant|llamad[oa]s?|так называем\pL+|いわゆる|所谓的?|所謂的?|이른바|يسمى)[\s*_]*$`)
	// An attribution says only whose the quotation before it is.
	attribution = regexp.MustCompile(`^[\s*_(>]*(?:[—–―]|--|(?i:sources?|quelle|fuente|fonte|see|from|来源|出典|المصدر)[\s*_]*[:：\[]|[\[【［][^\pL]*$)|^\([^()]*\)\W*$`)
	// A block quote may end in one, after its last stop or on a line of its own.
	signature = regexp.MustCompile(`(?:[.!?。]\s*[*_]*\s*|\n[ >]*)[*_]*(?:[—–―(]|--|- |(?i:source|quelle|fuente):)[^\n]{0,100}$`)
	// Models also set off remarks of their own as block quotes.
	callout = regexp.MustCompile(`^(?:\[![A-Z]+\]|\p{So}|\*\*[^*\n]{1,20}(?:[:：]\*\*|\*\*[:：])|[^\pL\pN\n]*(?i:note|tip|warning|important|caution|summary|hinweis|achtung|remarque|nota|注意|注|ملاحظة)[*_ ]*[:：])`)
)

// splitter cuts a text into sentences.
type splitter struct {
	text, prose string
	marks       []mark // those that no sentence has yet
	sentences   []sentence
	lead        []mark // of the sentence that introduces what follows with a colon
}

// sentencesOf gives a text's sentences. keep says which of its brackets are marks.
func sentencesOf(text string, keep func(mark) bool) []sentence {
	if !markPattern.MatchString(text) {
		return nil
	}
	s := splitter{text: text, prose: prose(text)}
	s.marks = slices.DeleteFunc(marksOf(s.prose), func(m mark) bool { return !keep(m) })
	s.walk(markdown.Outline([]byte(text)), false)
	return s.sentences
}

func (s *splitter) walk(node ast.Node, quoted bool) {
	first, lines := len(s.sentences), node.Lines()
	switch {
	case node.IsRaw():
	case lines.Len() > 0:
		s.block(span{lines.At(0).Start, lines.At(lines.Len() - 1).Stop}, quoted)
	default:
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			s.walk(child, quoted || node.Kind() == ast.KindBlockquote)
		}
	}
	if node.Kind() == ast.KindBlockquote { // a mark at its end stands for all of it
		for i := len(s.sentences) - 2; i >= first; i-- {
			if s.sentences[i].marks == nil {
				s.sentences[i].marks = lent(s.sentences[i+1].marks)
			}
		}
	}
}

// mostLent bounds the marks that a sentence lends to others, since each of those reads them again.
const mostLent = 8

func lent(marks []mark) []mark { return marks[:min(len(marks), mostLent)] }

func (s *splitter) block(in span, quoted bool) {
	quotations, first := quotationsIn(s.prose, in), len(s.sentences)
	startsQuoting := len(quotations) > 0 && !strings.ContainsFunc(s.prose[in.from:quotations[0].from], words.InWord)
	text := s.prose[in.from:in.to]
	if quoted = quoted && !callout.MatchString(text) && !attribution.MatchString(text); quoted && !startsQuoting {
		s.blockQuote(in)
	} else {
		s.paragraph(in, quotations)
	}
	for i := first; i < len(s.sentences) && (quoted || startsQuoting && i == first); i++ {
		if s.sentences[i].marks == nil {
			s.sentences[i].marks = s.lead
		}
	}
	if end := strings.TrimRight(markPattern.ReplaceAllString(text, ""), "*_ \t\r\n"); len(s.sentences) > first && (strings.HasSuffix(end, ":") || strings.HasSuffix(end, "：")) {
		s.lead = lent(s.sentences[len(s.sentences)-1].marks)
	} else if !quoted && !startsQuoting {
		s.lead = nil
	}
}

// blockQuote takes the words before each mark for a quotation of that source.
func (s *splitter) blockQuote(in span) {
	end := in.to
	if at := signature.FindStringIndex(s.prose[in.from:in.to]); at != nil {
		end = in.from + at[0]
	}
	for from := in.from; from < in.to; {
		to := in.to
		if i := slices.IndexFunc(s.marks, func(m mark) bool { return m.from >= from }); i >= 0 && s.marks[i].to < end {
			if to = s.afterMarks(s.marks[i].from, in.to); to >= end || !strings.ContainsFunc(s.prose[to:end], words.InWord) {
				to = in.to
			}
		}
		s.add(span{from, to}, []quotation{{span{from, to}, s.text[from:max(from, min(to, end))]}})
		from = to
	}
}

func (s *splitter) paragraph(in span, signs []span) {
	from, next := in.from, 0 // next is the first quotation that no sentence has yet
	end := func(to int) {
		var quotations []quotation
		for ; next < len(signs) && signs[next].from < to; next++ {
			inside := s.text[signs[next].from:signs[next].to]
			_, opening := utf8.DecodeRuneInString(inside)
			_, closing := utf8.DecodeLastRuneInString(inside)
			if !soCalled.MatchString(s.prose[max(signs[next].from-nearby, 0):signs[next].from]) {
				quotations = append(quotations, quotation{signs[next], inside[opening : len(inside)-closing]})
			}
		}
		s.add(span{from, to}, quotations)
		from = to
	}
	for _, at := range stop.FindAllStringIndex(s.prose[in.from:in.to], -1) {
		sign, to := in.from+at[0], in.from+at[1]
		i, _ := slices.BinarySearchFunc(signs, to, func(q span, to int) int { return q.to - to - 1 })
		if sign < from || i < len(signs) && signs[i].from < sign { // inside a quotation
			continue
		}
		if s.prose[sign] == '\n' { // a table's row is one sentence
			end(sign)
			continue
		}
		to = s.afterMarks(to, in.to)
		after := firstRune(strings.TrimLeft(s.prose[to:in.to], " \t\r\n*_"))
		switch {
		case firstRune(strings.TrimLeft(s.prose[from:sign], " \n")) == '|':
		case s.prose[sign] < utf8.RuneSelf && (unicode.IsLower(after) || unicode.IsDigit(after) || after == '('):
		case s.prose[sign] == '.' && abbreviation.MatchString(s.prose[max(sign-nearby, from):sign]):
		default:
			end(to)
		}
	}
	end(in.to)
}

// afterMarks gives the end of the marks that stand at a place, or that place if none does.
func (s *splitter) afterMarks(at, limit int) int {
	i, _ := slices.BinarySearchFunc(s.marks, at, func(m mark, at int) int { return m.from - at })
	for ; i < len(s.marks) && s.marks[i].to <= limit && strings.Trim(s.prose[at:s.marks[i].from], " ,\\") == ""; i++ {
		at = s.marks[i].to
	}
	return at
}

func (s *splitter) add(in span, quotations []quotation) {
	n := 0
	for n < len(s.marks) && s.marks[n].from < in.to {
		n++
	}
	added := sentence{span: in, quotations: quotations}
	if n > 0 {
		added.marks, s.marks = s.marks[:n], s.marks[n:]
	}
	if last := len(s.sentences) - 1; last >= 0 && n > 0 && s.endsQuoting(s.sentences[last]) && attribution.MatchString(s.prose[in.from:in.to]) {
		s.sentences[last].marks = added.marks
	}
	if strings.TrimSpace(s.prose[in.from:in.to]) != "" {
		s.sentences = append(s.sentences, added)
	}
}

// endsQuoting reports whether a sentence ends in a quotation that it gives no source for.
func (s *splitter) endsQuoting(last sentence) bool {
	return last.marks == nil && last.quotations != nil &&
		!strings.ContainsFunc(s.prose[min(last.quotations[len(last.quotations)-1].to, last.to):last.to], words.InWord)
}

// nearest gives the mark that a quotation most likely belongs to: the next, or else the last.
func (s sentence) nearest(q quotation) mark {
	i, _ := slices.BinarySearchFunc(s.marks, q.from, func(m mark, from int) int { return m.from - from })
	return s.marks[min(i, len(s.marks)-1)]
}
