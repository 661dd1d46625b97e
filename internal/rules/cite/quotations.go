package cite

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/rules/words"
)

// closers has, for each sign that can open a quotation, those that can close it.
var closers = map[rune]string{
	'"': `"”`, '“': `”"“`, '„': `“”"`, '”': `”“`, '«': `»`, '»': `«»`, '＂': `＂`,
	'\'': `'’`, '‘': `’'`, '‚': `‘’`, '‹': `›`, '›': `‹`,
	'「': `」`, '『': `』`, '｢': `｣`, '〝': `〞〟`,
}

const (
	// alwaysOpens and alwaysCloses are the signs that need no neighbours to say what they do.
	alwaysOpens  = `„「『｢〝`
	alwaysCloses = `」』｣〞〟`

	deepestQuotation = 8
)

// elision is a word that starts with an apostrophe.
var elision = regexp.MustCompile(`^(?:\d\ds?|n|s|t|em|til|tis|cause)\b`)

// quotationsIn finds the outermost quotations in a part of a text, each with its signs.
func quotationsIn(text string, in span) (found []span) {
	type opening struct {
		sign rune
		at   int
	}
	var open []opening
	before := ' '
	for i, r := range text[in.from:in.to] {
		at, previous := in.from+i, before
		if before = r; closers[r] == "" && !strings.ContainsRune(alwaysCloses+"’", r) {
			continue
		}
		rest := text[at+utf8.RuneLen(r) : in.to]
		opener := len(open) - 1
		for opener >= 0 && !strings.ContainsRune(closers[open[opener].sign], r) {
			opener--
		}
		switch {
		case opener >= 0 && closes(open[opener].sign, previous, r, rest):
			from := open[opener].at
			for len(found) > 0 && found[len(found)-1].from > from {
				found = found[:len(found)-1]
			}
			found, open = append(found, span{from, in.to - len(rest)}), open[:opener]
		case opens(previous, r, rest):
			open = append(open[max(len(open)-deepestQuotation, 0):], opening{r, at})
		}
	}
	return found
}

func opens(before, sign rune, rest string) bool {
	after := firstRune(rest)
	switch {
	case closers[sign] == "":
		return false
	case strings.ContainsRune(alwaysOpens, sign):
		return true
	case words.InSpacedWord(before) && !unicode.Is(unicode.Arabic, before): // an apostrophe or an inch; Arabic joins "and" to a quotation
		return false
	case sign == '\'' || sign == '‘':
		return !unicode.IsSpace(after) && !elision.MatchString(rest[:min(len(rest), nearby)])
	default:
		return !unicode.IsSpace(after) || strings.ContainsRune("«‹“", sign)
	}
}

func closes(opener, before, sign rune, rest string) bool {
	after := firstRune(rest)
	switch {
	case strings.ContainsRune(alwaysCloses, sign), opener == '«', opener == '‹', opener == '“' && sign == '”':
		return true
	case unicode.IsSpace(before) || strings.ContainsRune("([", before) || words.InSpacedWord(after):
		return false
	case sign == '"' && unicode.IsDigit(before), strings.ContainsRune(`'’`, sign) && before == 's':
		// It may be an inch or a possessive. It is, if the next such sign closes too.
		inside, _, more := strings.Cut(rest, string(sign))
		last, _ := utf8.DecodeLastRuneInString(inside)
		return !more || unicode.IsSpace(last) || unicode.IsDigit(last) || strings.ContainsAny(inside, "[【") ||
			words.InWord(firstRune(rest[len(inside)+utf8.RuneLen(sign):]))
	default:
		return true
	}
}

// firstRune takes the end of a text for a space.
func firstRune(text string) rune {
	for _, r := range text {
		return r
	}
	return ' '
}

// isLong reports whether a quotation has three words or more. Where a script has no spaces, a word
// is taken to be two Chinese characters, or four other letters.
func isLong(quotation string) bool {
	const word = 4
	size := 0
	for field := range strings.FieldsSeq(quotation) {
		spaced := 0
		for _, r := range field {
			switch {
			case unicode.Is(unicode.Han, r):
				size += word / 2
			case words.Unspaced(r) && !unicode.Is(unicode.Hangul, r):
				size++
			case words.InWord(r):
				spaced = word
			}
		}
		size += spaced
	}
	return size >= 3*word
}

// title is two to ten capitalized words, with only small words and years between them.
var title = regexp.MustCompile(`^\PL*\p{Lu}\S*(?:(?: (?:an?|and|as|at|by|for|from|in|of|on|or|the|to|with|&|\d{4}))* \p{Lu}\S*){1,9}(?: \d{4})?\PL*$`)

// isTitle reports whether words are capitalized as an English title is. That names a thing, and
// does not claim that a source says so.
func isTitle(quotation string) bool {
	return title.MatchString(quotation) && strings.ContainsFunc(quotation, unicode.IsLower)
}
