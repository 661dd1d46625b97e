package cite

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/rules/words"
)

// openers has, for each mark that can close a quotation, those that can open it.
var openers = map[rune]string{
	'"': `"“„`, '”': `“„”"`, '“': `„“`, '»': `«»`, '«': `»`, '＂': `＂`, '״': `״`,
	'\'': `'‘`, '’': `‘‚'`, '‘': `‚`, '›': `‹`, '‹': `›`,
	'」': `「`, '』': `『`, '｣': `｢`, '〞': `〝`, '〟': `〝`,
}

// longestQuotation, in bytes, bounds the search for an opening mark.
const longestQuotation = 4000

// quotedAtEnd gives the words of the quotation that a text ends in, or "". Only punctuation and
// emphasis may follow its closing mark.
func quotedAtEnd(text string) string {
	text = strings.TrimRightFunc(strings.TrimSuffix(text[max(len(text)-longestQuotation, 0):], "<sup>"), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`.,;:!?*_()[\>—–-。，、；（）।`, r)
	})
	closer, size := utf8.DecodeLastRuneInString(text)
	if openers[closer] == "" {
		return ""
	}
	runes, depth := []rune(" "+text[:len(text)-size]), 0
	for i := len(runes) - 2; i > 0; i-- {
		before, r, after := runes[i-1], runes[i], runes[i+1]
		opens, closes := strings.ContainsRune(openers[closer], r), r == closer
		switch single := strings.ContainsRune(`'’‘`, r); {
		case single && spaced(before): // an apostrophe
			opens, closes = false, false
		case opens && closes: // the same mark does both, so its neighbours decide
			opens = !spaced(before) && (!unicode.IsSpace(after) || r != '»' && unicode.IsSpace(before))
		}
		switch {
		case opens && depth == 0:
			if quoted := string(runes[i+1:]); slices.ContainsFunc(runes[i+1:], words.InWord) {
				return strings.TrimSpace(quoted)
			}
			return ""
		case opens:
			depth--
		case closes:
			depth++
		}
	}
	return ""
}

// spaced reports whether r is part of a word, in a script that has spaces between its words.
func spaced(r rune) bool { return words.InWord(r) && !words.Unspaced(r) }

var (
	ellipsis      = regexp.MustCompile(`…|⋯|\. ?\. ?\.`)
	changedLetter = regexp.MustCompile(`\[(\pL)\]`) // as in "[t]he"
)

// locate gives where a passage has some quotations, and those that it owes and lacks. It is strict on
// words, numbers and their order, and on nothing else. An ellipsis stands for any words.
func locate(passage string, quotations []quotation) (found []span, missing []string) {
	if len(quotations) == 0 {
		return nil, nil
	}
	held, places := tokens(passage)
	for _, q := range quotations {
		if spans, ok := find(held, places, q.text); ok {
			found = append(found, spans...)
		} else if q.owed {
			missing = append(missing, q.text)
		}
	}
	return found, missing
}

func find(held []string, places []span, quoted string) (spans []span, ok bool) {
	at := 0
	for _, part := range ellipsis.Split(changedLetter.ReplaceAllString(quoted, "$1"), -1) {
		wanted, _ := tokens(part)
		if len(wanted) == 0 {
			continue
		}
		for at+len(wanted) <= len(held) && !slices.Equal(held[at:at+len(wanted)], wanted) {
			at++
		}
		if at+len(wanted) > len(held) {
			return nil, false
		}
		spans = append(spans, span{places[at].from, places[at+len(wanted)-1].to})
		at += len(wanted)
	}
	return spans, true
}

// A token is a number with its separators, a word, or a sign that changes what a number says. The
// group matches what a reader of Markdown does not see: a margin, a link's address, an entity's name.
var tokenPattern = regexp.MustCompile(`(?m)(^[ \t>]+|\]\([^\s()]*\)|&(?:amp|nbsp|quot);)|\pN+(?:[.,:]\pN+)*|\pL[\pL\pM\p{Cf}]*|\B[-−]\pN+(?:[.,:]\pN+)*|[\p{Sc}%‰<>≤≥=≠±+]`)

func tokens(text string) (all []string, places []span) {
	fold := cases.Fold()
	add := func(from, to int) {
		token := strings.Map(func(r rune) rune {
			switch {
			case unicode.Is(unicode.Cf, r):
				return -1
			case r == '−':
				return '-'
			}
			return r
		}, text[from:to])
		if token != "" {
			all, places = append(all, fold.String(norm.NFKC.String(token))), append(places, span{from, to})
		}
	}
	for _, m := range tokenPattern.FindAllStringSubmatchIndex(text, -1) {
		if m[2] >= 0 {
			continue
		}
		from, alone := m[0], false
		for i, r := range text[m[0]:m[1]] { // where a script has no spaces, each letter is a token
			if unicode.IsMark(r) {
				continue
			}
			if alone || words.Unspaced(r) {
				add(from, m[0]+i)
				from = m[0] + i
			}
			alone = words.Unspaced(r)
		}
		add(from, m[1])
	}
	return all, places
}
