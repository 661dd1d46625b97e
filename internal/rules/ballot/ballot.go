// Package ballot reads and counts votes and rankings. No result depends on the order of its input.
package ballot

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Ballot is one crow's vote. An empty Answer abstains.
type Ballot struct{ Crow, Answer string }

// maxAnswerBytes keeps an essay after the label from being counted as a vote.
const maxAnswerBytes = 1000

// longestLine bounds the search for a second label, which reads the line again for each.
const longestLine = 4 * maxAnswerBytes

var (
	answerLine = labelled("answer")
	emphasis   = regexp.MustCompile("(^|\\s)(?:\\*+([^\\s*][^*]*)\\*+|_+([^\\s_][^_]*)_+\\b|`([^`]+)`)")
	// What models put around an answer: LaTeX, single quotes, or the bullet of a list of choices.
	wrapped = regexp.MustCompile(`^(?:\$*\\(?:boxed|text)\{(.*)\}\$*|\\\((.*)\\\)|['‘]([^'’]*)['’]|[-•] (\pL.*))$`)
	number  = regexp.MustCompile(`^([-+]?)\p{Sc}? ?([-+]?)(\d{1,3}(?:[, _']\d{3})+|\d*)(\.\d+)? ?(?:\p{Sc}|([%\pL].*))?$`)
)

// labelled matches a label with what it says. The label starts a line, or in capitals stands anywhere.
// What it says may be on the next line.
func labelled(label string) *regexp.Regexp {
	return regexp.MustCompile("(?m)(?:^[ \\t#>*_`-]*(?i:(?:final |my )?" + label + ")|\\b" + strings.ToUpper(label) + ")[ \\t*_`]*[:：](?:[\\s*_`]*\\n|[*_`]* )?\\s*(\\S.*)")
}

// Rule tells a model how to vote.
func Rule(choices []string) string {
	const rule = `Reason first. Then end with one last line, "ANSWER: " followed by `
	if len(choices) == 0 {
		return rule + "your final answer alone, as short as it can be."
	}
	return rule + "exactly one of these choices:\n- " + strings.Join(choices, "\n- ")
}

// Read gives the last ANSWER line's answer, without emphasis or a final full stop.
func Read(text string) (answer string, ok bool) { return readLast(answerLine, text) }

func readLast(line *regexp.Regexp, text string) (answer string, ok bool) {
	lines := line.FindAllStringSubmatch(text, -1)
	if lines == nil {
		return "", false
	}
	answer = lines[len(lines)-1][1]
	for m := line.FindStringSubmatch(answer); m != nil && len(answer) <= longestLine; m = line.FindStringSubmatch(answer) { // the last of a line's labels
		answer = m[1]
	}
	answer = tidy(answer)
	if answer == "" || len(answer) > maxAnswerBytes {
		return "", false
	}
	return answer, true
}

// Cast gives the answer that a reply votes for, or "" if it abstains. With choices, that is one of
// them, in its spelling there, and a remark may follow it.
func Cast(text string, choices []string) string {
	answer, ok := Read(text)
	if !ok || len(choices) == 0 {
		return answer
	}
	return choose(answer, choices)
}

func choose(answer string, choices []string) string {
	choice := func(text string) string {
		key := Key(text)
		if i := slices.IndexFunc(choices, func(choice string) bool { return Key(choice) == key }); i >= 0 {
			return choices[i]
		}
		return ""
	}
	if whole := choice(answer); whole != "" {
		return whole
	}
	for _, at := range slices.Backward(remark.FindAllStringIndex(answer, maxRemarks)) { // the longest choice that fits
		if before := choice(answer[:at[0]]); before != "" && choice(strings.Trim(answer[at[1]:], " ()")) == "" {
			return before
		}
	}
	if bare := strings.TrimSpace(emoji.ReplaceAllString(answer, "")); bare != answer {
		return choose(bare, choices)
	}
	return ""
}

var emoji = regexp.MustCompile(`[\p{So}\x{1F3FB}-\x{1F3FF}\x{FE0F}\x{200D}]`)

// remark is where a remark on a choice may start: at punctuation, but not that inside a number or
// a word, or at a word that joins clauses. A mere space is not enough, or "no idea" would vote no.
var remark = regexp.MustCompile(`(?i)\s*[(\[（—–，。：；]|[,;:.!]\s|\s-+\s|\s(?:because|since|as|but|with|if|provided|assuming|given|though|although|pending|once|after|due to|subject to|for now)\b`)

const maxRemarks = 16

func tidy(answer string) string {
	if len(answer) > maxAnswerBytes { // no vote, and each pass below reads all of it
		return answer
	}
	for {
		tidier := strings.TrimRight(emphasis.ReplaceAllString(answer, "$1$2$3$4"), ".!。")
		tidier = wrapped.ReplaceAllString(strings.Trim(tidier, " \t\r*_`\"“”«»"), "$1$2$3$4")
		if tidier == answer {
			return words.OneLine(answer)
		}
		answer = tidier
	}
}

// Key gives the form in which answers are equal that differ only in case, emphasis, a final full
// stop or the spelling of a number, alone or before its unit.
func Key(answer string) string {
	key := tidy(strings.NewReplacer("**", "", "−", "-", `\$`, "$").Replace(words.Key(answer)))
	m := number.FindStringSubmatch(key)
	if m == nil || m[3]+m[4] == "" {
		return key
	}
	digits := strings.NewReplacer(",", "", " ", "", "_", "", "'", "").Replace(m[3])
	value, ok := new(big.Rat).SetString(m[1] + m[2] + "0" + digits + cmp.Or(m[4], ".0"))
	if !ok {
		return key
	}
	decimals, _ := value.FloatPrec()
	return strings.TrimSpace(value.FloatString(decimals) + " " + m[5])
}

// Count gives a vote's rows, largest first.
func Count(ballots []Ballot) []record.Votes {
	ballots = slices.SortedFunc(slices.Values(ballots), func(a, b Ballot) int { return cmp.Compare(a.Crow, b.Crow) })
	var tally []record.Votes
	rows := map[string]int{}
	for _, b := range ballots {
		key := Key(b.Answer)
		if key == "" {
			continue
		}
		if _, ok := rows[key]; !ok {
			rows[key], tally = len(tally), append(tally, record.Votes{Answer: b.Answer})
		}
		tally[rows[key]].Crows = append(tally[rows[key]].Crows, b.Crow)
	}
	slices.SortStableFunc(tally, func(a, b record.Votes) int { return cmp.Compare(len(b.Crows), len(a.Crows)) })
	return tally
}

// Leaders gives the rows of a count that have the most votes. More than one is a tie.
func Leaders(tally []record.Votes) []record.Votes {
	n := 0
	for n < len(tally) && len(tally[n].Crows) == len(tally[0].Crows) {
		n++
	}
	return tally[:n]
}

const quotedChoice = `\s*"((?:[^"]|"")*)"[ \t\r]*(?:[,，、\n]|$)`

var (
	plainChoice  = regexp.MustCompile(quotedChoice + `|([^,，、\n]+)`)
	numberChoice = regexp.MustCompile(quotedChoice + `|((?:\d(?:,\d)+|[^,，、\n])+)`)
	// groupsDigits tells "1,200, 1,500", "$1,200" and "1,000" from "50,100,200".
	groupsDigits = regexp.MustCompile(`,\s|[，、\n]|\p{Sc}\d+,\d{3}|\d,0\d\d`)
)

// SplitChoices reads choices that were typed as one text, with commas or line breaks between them.
// A comma stays in its choice inside double quotes, and inside a number where the list shows that
// its numbers have commas.
func SplitChoices(text string) (choices []string) {
	text = strings.TrimSpace(text)
	item := plainChoice
	if groupsDigits.MatchString(text) {
		item = numberChoice
	}
	for _, m := range item.FindAllStringSubmatch(text, -1) {
		if choice := strings.TrimSpace(strings.ReplaceAll(m[1], `""`, `"`) + m[2]); choice != "" {
			choices = append(choices, choice)
		}
	}
	return choices
}

var (
	reviewLine = labelled("review")
	condition  = regexp.MustCompile(`(?i)approved?,? (?:only )?(?:if|once|after|pending|provided|assuming|subject to)\b`)
)

// Review gives what a review's last REVIEW label says. Anything but a plain approval asks for a
// revision. So does the last label that starts a line, even if a sentence after it approves.
func Review(text string) record.Judgement {
	for _, at := range slices.Backward(reviewLine.FindAllStringIndex(text, -1)) {
		if at[0] == 0 || text[at[0]-1] == '\n' {
			if judgement(text[at[0]:at[1]]) == record.Revise {
				return record.Revise
			}
			break
		}
	}
	return cmp.Or(judgement(text), record.Revise)
}

// judgement gives "" for a text whose last label says neither.
func judgement(text string) record.Judgement {
	said, _ := readLast(reviewLine, text)
	choice := choose(said, []string{"approve", "approved", "revise"})
	if condition.MatchString(said) {
		return record.Revise
	}
	return record.Judgement(strings.TrimSuffix(choice, "d"))
}
