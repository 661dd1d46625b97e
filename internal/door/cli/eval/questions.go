package eval

import (
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"crows.example/crows/internal/files/extract/table"
	"crows.example/crows/internal/rules/ballot"
)

// Question is something to ask, and what counts as right.
type Question struct {
	Line    int
	Text    string
	Choices []string
	Answers []string // any of them is right
}

func (q Question) isRight(answer string) bool { return indexOf(q.Answers, answer) >= 0 }

// indexOf finds an answer as a vote would: whatever its case, emphasis or spelling of a number.
func indexOf(answers []string, answer string) int {
	key := ballot.Key(answer)
	return slices.IndexFunc(answers, func(a string) bool { return ballot.Key(a) == key })
}

// letters name the choices that have a column each.
const letters = "abcdefghij"

var questionColumns = func() []table.Column {
	columns := []table.Column{
		{Required: true, Names: []string{"question", "question text", "problem", "prompt", "query", "input", "text", "task", "q"}},
		{Required: true, Names: []string{"answer", "answers", "correct answer", "expected answer", "final answer", "answer key",
			"expected", "expected output", "correct", "target", "ground truth", "gold", "ideal", "label", "solution", "output", "want", "a"}},
		{Names: []string{"choices", "options", "choice", "alternatives"}},
	}
	for i, letter := range strings.Split(letters, "") {
		number := strconv.Itoa(i + 1)
		columns = append(columns, table.Column{Names: []string{"choice " + letter, "option " + letter, "choice " + number, "option " + number, letter}})
	}
	return columns
}()

// ReadQuestions reads a file of questions. Its errors name the line and the fix, but not the file.
// It leaves out repeats, which would narrow the intervals without adding evidence, and counts them.
func ReadQuestions(name string, in io.Reader) (questions []Question, repeats int, err error) {
	records, err := readRecords(name, in, questionColumns)
	if err != nil {
		return nil, 0, err
	}
	if last := len(records) - 1; last > 0 && totalsLabel.MatchString(strings.Join(records[last].fields["question"], " ")) {
		records = records[:last]
	}
	return distinct(records, record.question)
}

func distinct(records []record, read func(record) (Question, error)) (questions []Question, repeats int, err error) {
	seen := map[string]Question{}
	for _, r := range records {
		q, err := read(r)
		if err != nil {
			return nil, 0, err
		}
		first, repeated := seen[q.id()]
		switch {
		case !repeated:
			seen[q.id()] = q
			questions = append(questions, q)
		case first.isRight(q.Answers[0]):
			repeats++
		default:
			return nil, 0, r.refuse("repeats line %d with another answer; remove one of them", first.Line)
		}
	}
	return questions, repeats, nil
}

func (r record) question() (q Question, err error) {
	q.Line = r.line
	if q.Text, err = r.one("question"); err != nil {
		return q, err
	}
	if q.Choices, err = r.choices(); err != nil {
		return q, err
	}
	for _, answer := range r.fields["answer"] {
		if at := strings.LastIndex(answer, "####"); at >= 0 {
			answer = strings.TrimSpace(answer[at+len("####"):])
		}
		switch {
		case ballot.Key(answer) == "" || spreadsheetError.MatchString(answer):
			return q, r.refuse("has %q where its answer should be; fill it in, or remove the line", answer)
		case strings.Contains(answer, "\n"):
			return q, r.refuse("has an answer of several lines, which no vote can match; put the final answer alone, or after ####")
		case q.Choices != nil:
			choice, ok := choiceFor(q.Choices, answer)
			if !ok {
				return q, r.refuse("has the answer %q, which is none of its choices; write the choice itself, or its letter (A for the first)", answer)
			}
			q.Answers = append(q.Answers, choice)
		case r.semicolons && eitherMark.MatchString(answer):
			return q, r.refuse("has the answer %s, which in a file with semicolons may be a decimal or thousands; write %s or %s",
				answer, eitherMark.ReplaceAllString(answer, "$1.${2}0"), eitherMark.ReplaceAllString(answer, "$1$2"))
		default:
			q.Answers = append(q.Answers, spellings(answer)...)
		}
	}
	if q.Answers == nil {
		return q, r.refuse(`has no "answer"; fill it in, or remove the line`)
	}
	return q, nil
}

// choices come from a list, from one cell, or from a column each.
func (r record) choices() ([]string, error) {
	choices := r.fields["choices"]
	if len(choices) == 1 {
		if pythonList.MatchString(choices[0]) && !json.Valid([]byte(choices[0])) {
			return nil, r.refuse(`has its choices in a list that is not JSON; write them as ["a", "b"] or a|b, or export the file as JSON Lines`)
		}
		choices = splitChoices(choices[0])
	} else if choices == nil {
		for i, letter := range letters {
			choice := r.fields["choice "+string(letter)]
			if choice != nil && len(choices) < i {
				return nil, r.refuse("has a choice %c after an empty one, which would shift the letters; close the gap", 'A'+i)
			}
			choices = append(choices, choice...)
		}
	}
	if len(choices) == 1 {
		return nil, r.refuse("has only the choice %q; give two or more with | between them, or none", choices[0])
	}
	if len(choices) > maxChoices {
		return nil, r.refuse("has %d choices; give at most %d", len(choices), maxChoices)
	}
	for i, choice := range choices {
		if ballot.Key(choice) == "" || strings.Contains(choice, "\n") || utf8.RuneCountInString(choice) > maxChoiceLength {
			return nil, r.refuse("has a choice %c that nobody could vote for; make it one line of 1 to %d characters", 'A'+i, maxChoiceLength)
		}
		if indexOf(choices, choice) < i {
			return nil, r.refuse("has the choice %q twice; remove one", choice)
		}
	}
	return choices, nil
}

// Each choice has a letter. The flock would refuse a longer one, but only once the run had begun.
const maxChoices, maxChoiceLength = 26, 200

// pandas writes a list into CSV as ['a', 'b']. Split at its commas, it would keep its quotes.
var pythonList = regexp.MustCompile(`(?s)^\[['"].*['"]\]$`)

func splitChoices(cell string) (choices []string) {
	if values, ok := valuesOf(json.RawMessage(cell)); cell[0] == '[' && json.Valid([]byte(cell)) && ok {
		return values
	}
	for _, separator := range []string{"\n", "|", ";"} {
		if !strings.Contains(cell, separator) {
			continue
		}
		for choice := range strings.SplitSeq(cell, separator) {
			if choice = strings.TrimSpace(choice); choice != "" {
				choices = append(choices, choice)
			}
		}
		return choices
	}
	if strings.Contains(cell, ",") {
		return ballot.SplitChoices(cell)
	}
	return []string{cell}
}

// choiceFor finds a choice by its text, or else by its letter. A position is not read: files count
// from 0 or from 1, and nothing in them says which.
func choiceFor(choices []string, answer string) (string, bool) {
	at := indexOf(choices, answer)
	if letter := table.Key(answer); at < 0 && len(letter) == 1 && letter[0] >= 'a' {
		at = int(letter[0] - 'a')
	}
	if at < 0 || at >= len(choices) {
		return "", false
	}
	return choices[at], true
}

// What spreadsheets leave in a file of questions.
var (
	spreadsheetError = regexp.MustCompile(`^(#N/A|#[A-Z/0]+[!?])$`)
	totalsLabel      = regexp.MustCompile(`^(?i:(grand )?totals?):?$`)

	// A comma that cannot be one between thousands, as in 12,5 or 1.234,567.
	decimalComma = regexp.MustCompile(`^[-+−]?(\d+,(\d\d?|\d{4,})|(0|\d{4,}|\d{1,3}([.\p{Zs}]\d{3})+),\d+)$`)
	// A mark that may be either, as in 1,234 or 1.234.
	eitherMark = regexp.MustCompile(`^([-+−]?[1-9]\d{0,2})[,.](\d{3})$`)
	exponent   = regexp.MustCompile(`^[-+]?\d(\.\d+)?[eE][-+]?\d\d?$`)
	// An accountant's minus: (12.50) or 12.50-.
	ledgerMinus = regexp.MustCompile(`^(\(\d[\d,]*\.\d+\)|\d[\d,]*(\.\d+)?-)$`)
)

// spellings gives an answer and, for a number that a spreadsheet wrote in its own way, its plain form.
func spellings(answer string) []string {
	switch {
	case decimalComma.MatchString(answer):
		return []string{answer, strings.NewReplacer(".", "", ",", ".").Replace(answer)}
	case ledgerMinus.MatchString(answer):
		return []string{answer, "-" + strings.Trim(answer, "()-")}
	case exponent.MatchString(answer):
		number, _ := strconv.ParseFloat(answer, 64) // the pattern leaves no way to fail
		return []string{answer, strconv.FormatFloat(number, 'f', -1, 64)}
	default:
		return []string{answer}
	}
}
