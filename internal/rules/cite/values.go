package cite

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/words"
)

// readers has the kinds of data, by a file's ending or a fence's language.
var readers = map[string]func(string) ([]string, error){
	"json": jsonValues, "jsonl": jsonLinesValues, "ndjson": jsonLinesValues, "yaml": yamlValues, "yml": yamlValues, "csv": csvValues, "tsv": csvValues,
}

func kindOf(f markdown.Fence) string {
	if f.Info == "" && isJSON(f.Code) {
		return "json"
	}
	return strings.ToLower(f.Info)
}

func isJSON(text string) bool {
	return strings.ContainsRune("{[", firstRune(strings.TrimSpace(text))) && strings.Contains(text, `"`) && json.Valid([]byte(text))
}

// IsData reports whether Values can read a kind.
func IsData(kind string) bool { return readers[kind] != nil }

// Values gives the texts that stand in JSON, YAML or CSV, to be read each on its own. An error says
// where the data is not sound.
func Values(data, kind string) ([]string, error) {
	return readers[kind](strings.TrimPrefix(data, "\uFEFF"))
}

// Texts gives what is read for citations in an answer: its values if all of it is data, or else itself.
func Texts(answer string) []string {
	kind, data := "", markdown.Unfenced(answer)
	if f, fenced := markdown.FenceAt(strings.TrimSpace(answer), 0); fenced && data != answer {
		kind = kindOf(f)
	} else if isJSON(answer) {
		kind = "json"
	}
	if IsData(kind) {
		if values, err := Values(data, kind); err == nil {
			return values
		}
	}
	return []string{answer}
}

func appendTexts(texts []string, value any) []string {
	switch value := value.(type) {
	case string:
		return append(texts, value)
	case []any:
		for _, item := range value {
			texts = appendTexts(texts, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = appendTexts(texts, value[key])
		}
	case map[any]any:
		for _, key := range slices.SortedFunc(maps.Keys(value), func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
			texts = appendTexts(texts, value[key])
		}
	}
	return texts
}

func jsonValues(data string) ([]string, error) {
	var value any
	var syntax *json.SyntaxError
	if err := json.Unmarshal([]byte(data), &value); errors.As(err, &syntax) { // a number too large for Go is sound JSON
		read := data[:syntax.Offset]
		return nil, fmt.Errorf("%w, on line %d after %q", err, strings.Count(read, "\n")+1, strings.ToValidUTF8(read[max(len(read)-nearby, 0):], ""))
	}
	return appendTexts(nil, value), nil
}

func jsonLinesValues(data string) (texts []string, err error) {
	for i, line := range strings.Split(data, "\n") {
		values, err := jsonValues(line)
		if err != nil && !words.Blank(line) {
			return nil, fmt.Errorf("line %d, %q, is not one JSON value", i+1, words.Brief(line))
		}
		texts = append(texts, values...)
	}
	return texts, nil
}

func yamlValues(data string) (texts []string, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(data)); ; {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return texts, nil
		} else if err != nil {
			return nil, errors.New(words.OneLine(strings.TrimPrefix(err.Error(), "yaml: ")))
		}
		if text, bare := value.(string); bare {
			return nil, fmt.Errorf("%q is a sentence, with no keys and no list", words.Brief(text))
		}
		texts = appendTexts(texts, value)
	}
}

// csvValues takes the separator that the first line has most of outside quotes.
func csvValues(data string) ([]string, error) {
	header, _, _ := strings.Cut(strings.TrimSpace(data), "\n")
	if strings.HasPrefix(header, "|") {
		return nil, fmt.Errorf("%q is a row of a Markdown table", words.Brief(header))
	}
	counts := map[rune]int{}
	for _, r := range header {
		if r == '"' || counts['"']%2 == 0 {
			counts[r]++
		}
	}
	separator := slices.MaxFunc([]rune{',', ';', '\t'}, func(a, b rune) int { return counts[a] - counts[b] })
	texts, err := cells(data, separator, false)
	if errors.Is(err, csv.ErrBareQuote) { // as in 5" nails, which spreadsheets read as meant
		return cells(data, separator, true)
	}
	return texts, err
}

func cells(data string, separator rune, lazy bool) (texts []string, err error) {
	in := csv.NewReader(strings.NewReader(strings.TrimRight(data, " \r\n")))
	in.Comma, in.LazyQuotes, in.TrimLeadingSpace = separator, lazy, separator != '\t'
	for {
		row, err := in.Read()
		switch {
		case errors.Is(err, io.EOF):
			return texts, nil
		case errors.Is(err, csv.ErrFieldCount):
			line, _ := in.FieldPos(0)
			return nil, fmt.Errorf("line %d, %q, has %d cells where the first row has %d; a cell that holds %q needs double quotes around it",
				line, words.Brief(strings.Join(row, string(separator))), len(row), in.FieldsPerRecord, separator)
		case err != nil:
			return nil, err
		}
		texts = append(texts, row...)
	}
}
