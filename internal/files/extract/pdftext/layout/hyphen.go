package layout

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// lineEnd stands after a hyphen that ended a line, until Rejoin decides about that hyphen.
const lineEnd = "\uFFFE"

var (
	brokenWord = regexp.MustCompile(`([\pL\pM]+)[-‐]` + lineEnd + `([\pL\pM]*)`)
	// prefix matches what often takes a hyphen, though it is no word.
	prefix = regexp.MustCompile(`^(.|re|co|de|ex|un|non|pre|anti|semi|self|well|multi)$`)
)

// joinHyphenated joins each line that ends in a letter and a hyphen to the next. After a digit,
// a hyphen may be the minus of an amount.
func joinHyphenated(lines []string) (joined []string) {
	var line strings.Builder
	for i, text := range lines {
		line.WriteString(text)
		stem := strings.TrimRight(text, "-‐")
		if i+1 < len(lines) && stem != text && unicode.IsLetter(lastRune(stem)) && unicode.In(firstRune(lines[i+1]), unicode.Letter, unicode.Digit) &&
			!strings.Contains(text, bar) && !strings.Contains(lines[i+1], bar) {
			line.WriteString(lineEnd)
			continue
		}
		joined = append(joined, line.String())
		line.Reset()
	}
	return joined
}

// Rejoin settles the hyphens that ended lines. A page does not show whether one is real, as in
// "re-signed", so the document is the evidence. All stay unless it breaks several words that it
// elsewhere spells whole. Then those are mended, and so are words whose parts are no words.
func Rejoin(pages []string) {
	halves := map[string][2]string{} // of each broken word, in lower case
	for _, page := range pages {
		if strings.Contains(page, lineEnd) {
			for _, parts := range brokenWord.FindAllStringSubmatch(page, -1) {
				halves[parts[0]] = [2]string{strings.ToLower(parts[1]), strings.ToLower(parts[2])}
			}
		}
	}
	if len(halves) == 0 {
		return
	}
	spelled := spelledElsewhere(pages, halves)
	mended, proven := map[string]string{}, 0
	for word, h := range halves {
		whole := spelled[h[0]+h[1]]
		scraps := !spelled[h[0]] && !spelled[h[1]] && !prefix.MatchString(h[0]) && strings.HasSuffix(word, h[1])
		if h[1] != "" && !spelled[h[0]+"-"+h[1]] && (whole || scraps) {
			mended[word] = brokenWord.ReplaceAllString(word, "$1$2")
			if whole {
				proven++
			}
		}
	}
	for i, page := range pages {
		if proven > 1 && strings.Contains(page, lineEnd) {
			page = brokenWord.ReplaceAllStringFunc(page, func(word string) string { return cmp.Or(mended[word], word) })
		}
		pages[i] = strings.ReplaceAll(page, lineEnd, "")
	}
}

// spelledElsewhere tells which halves are words within a line, alone or together.
func spelledElsewhere(pages []string, halves map[string][2]string) map[string]bool {
	spelled := map[string]bool{}
	for _, h := range halves {
		spelled[h[0]], spelled[h[1]], spelled[h[0]+h[1]], spelled[h[0]+"-"+h[1]] = false, false, false, false
	}
	between := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsMark(r) && r != '-' && r != firstRune(lineEnd)
	}
	for _, page := range pages {
		for word := range strings.FieldsFuncSeq(strings.ReplaceAll(strings.ToLower(page), "‐", "-"), between) {
			if _, wanted := spelled[word]; wanted {
				spelled[word] = true
			}
		}
	}
	return spelled
}
