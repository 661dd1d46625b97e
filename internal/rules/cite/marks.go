package cite

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/words"
)

const (
	digit        = `[0-9０-９٠-٩۰-۹]`
	numberOrSpan = `\^?` + digit + `+(?: ?[-–—~] ?` + digit + `+)?`

	// MaxNumber is the highest number that is read as a source's.
	MaxNumber = 999
	// widestRange tells [1-3] from a scale, such as [1-100].
	widestRange = 98
	// nearby is how many bytes on each side of a bracket say what it is.
	nearby = 40
)

var (
	// The first group is a mark's numbers. What may follow them is a place in the source, as in 【1†L4】.
	// The second is the address that makes it a link.
	markPattern = regexp.MustCompile(`[\[［【] ?(?i:sources? )?(` + numberOrSpan + `(?: ?[,;，、،] ?` + numberOrSpan + `)*)` +
		`(?:\^|(?::\d+)?†[^\]】\n]{0,80}|, (?:pp?\.|page|lines?|§) ?[\d–-]+)? ?\\?[\]］】](\([^\s()]*[/#][^\s()]*\))?`)
	numbersPattern = regexp.MustCompile(`(` + digit + `+)(?: ?[-–—~] ?(` + digit + `+))?`)

	// Mathematics, and what a link or a tag keeps from the reader. As in Pandoc, no space stands inside
	// a dollar sign, which tells a formula from two prices. \[1\] is an escaped mark, and no formula.
	// What is never closed ends where the next of its kind opens, or each would be read to the text's end.
	notProse = regexp.MustCompile(`\$\$[^$]+\$\$|\$[^\s$\d](?:[^$\n]*[^\s$])?\$\B|\$\d[^$\n]*[\\^_=][^$\n]*[^\s$]\$\B|` +
		`\\\((?:[^\\\n]|\\[^(\n])+?\\\)|\\\[[\d\s,\\^–-]*[^\]\d\s,\\^–-](?:[^\\]|\\[^\[])*?\\\]|` +
		`\(https?://[^\s()]+ "[^"\n]*"\)|https?://[^\s\[\]$\\"“”«»「」]*[=&?/]\w*\[\d+\][=&/]|<\w+ [^<>\n]*="[^<>\n]*>`)

	// A bracket is data after an operator, inside JSON, or where it is the target of a link.
	dataBefore = regexp.MustCompile(`(?:[=∈⊂⊆×]|["'] ?:)\s*\[*$|\pL{2}\]$`)
	dataAfter  = regexp.MustCompile(`^(?:\s*[=×}]|\.\pL+\(|, ?\[[\d, ]+\]\])`)
	// A list of numbers is data after a word that says so, or inside another list.
	listBefore = regexp.MustCompile(`(?i)(?:\b(?:ranges?|interval+[eo]?s?|intervall|bereich|arrays?|liste?|lista|vector|vektor|shape|tuple|tableau|returns|sequence)(?: of| is| de)?:? |` +
		`(?:区间|区間|范围|範囲|数组|配列|列表|المجال|الفترة)[是为は]? ?|\], ?)\[?$`)
	// An index follows a name that is no ordinary word, or one that programmers give their lists.
	indexBefore = regexp.MustCompile(`(?:\b[A-Za-z]|[a-z][A-Z]\w*|\w_\w+|[a-z]\.[a-z]+|\w\(\)|\b(?:arr|array|arg[sv]|list|rows?|cols?|items|nums|buf|matrix|values))(?:\[\w+\])*$`)
)

// span is a part of a text, in bytes.
type span struct{ from, to int }

// mark is a bracket that names sources.
type mark struct {
	span

	list    span // its numbers, as written
	numbers []int
}

// prose gives a text of the same length in which code, mathematics and the inside of tags are hidden.
func prose(text string) string {
	return notProse.ReplaceAllStringFunc(markdown.HideCode(text), func(match string) string {
		return strings.Repeat(string(markdown.Hidden), len(match))
	})
}

// marksOf finds the citation marks, such as [2], in a text that prose has prepared.
func marksOf(text string) (marks []mark) {
	for _, at := range markPattern.FindAllStringSubmatchIndex(text, -1) {
		m := mark{span: span{at[0], at[1]}, list: span{at[2], at[3]}, numbers: numbersOf(text[at[2]:at[3]])}
		last := 0 // where the mark before it ends, past which nothing is read again
		if len(marks) > 0 {
			last = marks[len(marks)-1].to
		}
		before, after := text[max(m.from-nearby, last):m.from], text[m.to:min(m.to+nearby, len(text))]
		followsMark := last > 0 && strings.TrimRight(text[last:m.from], ", ") == ""
		switch {
		case m.numbers == nil || at[4] >= 0:
		case text[m.from] != '[' || text[m.list.from] == '^':
			marks = append(marks, m)
		case dataAfter.MatchString(after):
		case followsMark || !dataBefore.MatchString(before) && !indexBefore.MatchString(before) && (len(m.numbers) == 1 || !listBefore.MatchString(before)):
			marks = append(marks, m)
		}
	}
	return marks
}

// numbersOf gives the sources that a list such as "1, 3-5" names, or nil if it is no list of sources.
func numbersOf(list string) (numbers []int) {
	for _, m := range numbersPattern.FindAllStringSubmatch(list, -1) {
		first, last := number(m[1]), number(m[1])
		if m[2] != "" {
			last = number(m[2])
		}
		if first < 1 || last < first || last > MaxNumber || last-first > widestRange || len(numbers) > widestRange {
			return nil
		}
		for n := first; n <= last; n++ {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// number reads digits of any script that digit has. Each of those starts at a multiple of 16.
func number(digits string) int {
	n, _ := strconv.Atoi(strings.Map(func(r rune) rune { return '0' + r%16 }, digits)) // past an int, it gives the largest
	return n
}

// everyMark finds the marks of a stored answer, also inside its fenced blocks of data.
func everyMark(answer string) []mark {
	shown := []byte(prose(answer))
	for f := range markdown.Fences(answer) {
		if IsData(kindOf(f)) {
			copy(shown[f.Start:], answer[f.Start:f.End])
		}
	}
	return marksOf(string(shown))
}

// ReplaceNumbers gives an answer whose marks have new numbers in place of some old ones.
func ReplaceNumbers(answer string, changed map[int]int) string {
	if len(changed) == 0 {
		return answer
	}
	var out strings.Builder
	end := 0
	for _, m := range everyMark(answer) {
		if !slices.ContainsFunc(m.numbers, func(n int) bool { return changed[n] > 0 }) {
			continue
		}
		list := words.Each(m.numbers, func(n int) string { return strconv.Itoa(cmp.Or(changed[n], n)) })
		from := m.list.from + strings.IndexFunc(answer[m.list.from:], unicode.IsDigit)
		out.WriteString(answer[end:from] + strings.Join(list, ", "))
		end = m.list.to
	}
	return out.String() + answer[end:]
}

// HasMark reports whether a text has any source mark.
func HasMark(text string) bool { return marksOf(prose(text)) != nil }
