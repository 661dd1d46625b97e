package cite

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"crows.example/crows/internal/rules/words"
)

// A token is a number with its separators, a word, or a sign that changes what a number says. The
// group matches what is not part of the wording: a margin, a link's address, a tag, an entity's name.
var tokenPattern = regexp.MustCompile(`(?m)(^[ \t>]+|\]\([^\s()]*\)|</?(?:b|i|u|em|strong|mark|sup|br ?/?)>|&(?:amp|nbsp|quot);)|` +
	`\pN+(?:[.,:]\pN+)*|\pL[\pL\pM\p{Cf}]*|\B[-−]\pN+(?:[.,:]\pN+)*|[\p{Sc}%‰<>≤≥=≠±+]`)

// wording is a text as quotations are compared with it: its words and numbers, without case, spaces
// or punctuation. So "e-mail" is "email", and a word that a line's end has split is whole.
type wording struct {
	text    string
	letters string
	starts  []int  // of each token in letters, and then their end
	places  []span // of each token in text
}

func wordingOf(text string) *wording {
	w := &wording{text: text}
	var letters strings.Builder
	add := func(from, to int) {
		token := spellings.Replace(words.Key(strings.Map(plain, text[from:to])))
		if token == "" {
			return
		}
		w.starts, w.places = append(w.starts, letters.Len()), append(w.places, span{from, to})
		if letters.WriteString(token); !unicode.IsLetter(firstRune(token)) {
			letters.WriteByte(' ') // 1 5 is not 15
		}
	}
	// Brackets with numbers are left out on both sides: a quotation may hold a mark, or drop a footnote's.
	unmarked := markPattern.ReplaceAllStringFunc(text, func(m string) string { return strings.Repeat(" ", len(m)) })
	for _, m := range tokenPattern.FindAllStringSubmatchIndex(unmarked, -1) {
		if m[2] >= 0 {
			continue
		}
		from, alone := m[0], false
		for i, r := range text[m[0]:m[1]] {
			if unicode.IsMark(r) {
				continue
			}
			// Where a script has no spaces, a quotation may start at any letter. In Arabic and Hebrew it may
			// start after the first, which can be a word of its own.
			if alone || words.Unspaced(r) {
				add(from, m[0]+i)
				from = m[0] + i
			}
			alone = words.Unspaced(r) || i == 0 && unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew)
		}
		add(from, m[1])
	}
	w.letters, w.starts = letters.String(), append(w.starts, letters.Len())
	return w
}

// spellings has letters that are commonly typed as others.
var spellings = strings.NewReplacer("œ", "oe", "æ", "ae", "ё", "е", "أ", "ا", "إ", "ا", "آ", "ا")

// plain drops what does not change a word: unseen characters, and the optional vowels and
// lengthening of Arabic and Hebrew.
func plain(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case unicode.Is(unicode.Cf, r), r == 'ـ', r == 'ʼ', unicode.IsMark(r) && 0x0591 <= r && r <= 0x0670:
		return -1
	case r == '−':
		return '-'
	case '٠' <= r && r <= '٩', '۰' <= r && r <= '۹':
		return '0' + r%16
	default:
		return r
	}
}

// maxNearMisses bounds how often a search goes on after finding its letters inside other words.
const maxNearMisses = 1000

// index finds the first run of whole tokens that spells letters, starting at the token from.
func (w *wording) index(letters string, from int) (tokens span, ok bool) {
	for range maxNearMisses {
		at := strings.Index(w.letters[w.starts[from]:], letters)
		if at < 0 {
			break
		}
		at += w.starts[from]
		first, starts := slices.BinarySearch(w.starts, at)
		last, ends := slices.BinarySearch(w.starts, at+len(letters))
		if starts && ends {
			return span{first, last}, true
		}
		if from = first; starts {
			from++
		}
	}
	return span{}, false
}

// find gives where the text has some pieces, in order, or nil.
func (w *wording) find(pieces []string) (places []span) {
	next := 0
	for _, piece := range pieces {
		tokens, ok := w.index(piece, next)
		if !ok {
			return nil
		}
		places, next = append(places, span{w.places[tokens.from].from, w.places[tokens.to-1].to}), tokens.to
	}
	return places
}

const ellipsis = `…|⋯|\. ?\. ?\.`

var (
	ellipses = regexp.MustCompile(ellipsis)
	// Words in square brackets are the quoter's own, and stand in for others as an ellipsis does.
	gaps = regexp.MustCompile(ellipsis + `|\pL*\[\pL{1,3}\]\pL+|\pL+\[\pL{0,3}\]|\[[^\[\]]*\pL[^\[\]]*\](?:[^(]|$)`)
)

// sought is a quotation, ready to be looked for.
type sought struct {
	words         string
	whole, pieces []string // its letters, and those between its gaps
}

func seek(quotation string) sought {
	lettersOf := func(parts ...string) (all []string) {
		for _, part := range parts {
			if letters := wordingOf(part).letters; letters != "" {
				all = append(all, letters)
			}
		}
		return all
	}
	q := sought{words: quotation, whole: lettersOf(quotation)}
	if gaps.MatchString(quotation) {
		q.pieces = lettersOf(gaps.Split(quotation, -1)...)
	}
	return q
}

// locate gives where a text has a quotation, or nil, and whether it has it only abridged.
func (w *wording) locate(q sought) (places []span, abridged bool) {
	if places = w.find(q.whole); places != nil {
		// An ellipsis abridges, unless it is the source's own.
		return places, ellipses.MatchString(q.words) && !ellipses.MatchString(w.text[places[0].from:min(places[0].to+len(" . . ."), len(w.text))])
	}
	return w.find(q.pieces), true
}
