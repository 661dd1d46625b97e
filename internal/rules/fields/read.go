package fields

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"crows.example/crows/internal/rules/words"
)

// Answer is what a reply has for some fields.
type Answer struct {
	Data     json.RawMessage // the fields alone, in their order and spelling; nil if there are Problems
	Written  string          // the object as it stands in the reply
	Problems []string        // each a sentence that names what is at fault, and the fix
}

const (
	longestShown = 200 // characters of a value that a problem repeats
	maxObjects   = 50  // of a reply that are tried
)

// Read finds the object wherever it stands in a reply: in a fence, amid prose or under one key of
// another. With no fields, any object is the data.
func (fs Fields) Read(reply string) Answer {
	var best Answer
	broken, tried := "The reply has no JSON object", 0
	for object, err := range objects(reply) {
		if err != nil {
			broken = fmt.Sprintf("The reply's JSON is not sound (%v)", err)
			continue
		}
		if tried++; tried > maxObjects {
			break
		}
		switch answer := fs.read(object); {
		case answer.Data != nil && best.Data != nil && string(answer.Data) != string(best.Data):
			return Answer{Problems: []string{"The reply has several JSON objects that differ. Give only one."}}
		case best.Written == "" || len(answer.Problems) < len(best.Problems):
			best = answer
		}
	}
	if best.Written != "" {
		return best
	}
	if len(fs) == 0 {
		return Answer{Problems: []string{broken + ". Give one JSON object."}}
	}
	return Answer{Problems: []string{fmt.Sprintf("%s. Give one JSON object with %s.", broken, words.List(words.Each(fs.Names(), quote)))}}
}

var objectStart = regexp.MustCompile(`\{\s*["'}]`)

// objects yields each outermost JSON object of a text, and an error for what starts like an object but is not
// valid.
func objects(text string) iter.Seq2[gjson.Result, error] {
	return func(yield func(gjson.Result, error) bool) {
		for at := objectStart.FindStringIndex(text); at != nil; at = objectStart.FindStringIndex(text) {
			text = text[at[0]:]
			var raw json.RawMessage
			var syntax *json.SyntaxError
			err := json.NewDecoder(strings.NewReader(text)).Decode(&raw)
			end := len(raw)
			if errors.As(err, &syntax) {
				end = max(int(syntax.Offset)-1, 1)
				err = fmt.Errorf("%w, after %q", err, strings.ToValidUTF8(text[max(end-30, 0):end], ""))
			} else if err != nil {
				end, err = len(text), errors.New("it breaks off before its end")
			}
			if !yield(gjson.ParseBytes(raw), err) {
				return
			}
			text = text[end:]
		}
	}
}

func (fs Fields) read(written gjson.Result) Answer {
	answer := Answer{Written: written.Raw}
	if len(fs) == 0 {
		answer.Data = json.RawMessage(strings.ToValidUTF8(written.Get("@ugly").Raw, "\uFFFD"))
		return answer
	}
	if keys := written.Map(); len(keys) == 1 && !member(written, fs[0].Name).Exists() {
		for _, inner := range keys {
			if member(inner, fs[0].Name).Exists() {
				written = inner
			}
		}
	}
	var data object
	for _, f := range fs {
		value := member(written, f.Name)
		if !value.Exists() {
			answer.Problems = append(answer.Problems, fmt.Sprintf("The field %q is missing. Add it, as %s.", f.Name, f.wants()))
			continue
		}
		spelled := respell(value, gjson.Parse(f.schema()))
		if problem := f.problem(spelled); problem != "" {
			answer.Problems = append(answer.Problems, problem)
		}
		data.add(f.Name, spelled)
	}
	if answer.Problems == nil {
		answer.Data = json.RawMessage(data.String())
	}
	return answer
}

func (f Field) problem(value string) string {
	var decoded any
	validator, err := f.validator()
	if err == nil {
		err = json.Unmarshal([]byte(value), &decoded)
	}
	if err == nil {
		err = validator.Validate(decoded)
	}
	switch {
	case err == nil:
		return ""
	case gjson.Parse(f.Spec).IsObject():
		// The validator names each level on its way down, and the last says it all.
		cause := err.Error()
		cause = strings.TrimPrefix(strings.TrimPrefix(cause[max(strings.LastIndex(cause, "validating "), 0):], "validating "), "root: ")
		return fmt.Sprintf("The field %q does not fit its JSON Schema (%s). Mend that value.", f.Name, words.Clip(words.OneLine(cause), 2*longestShown))
	default:
		return fmt.Sprintf("The field %q is %s. Make it %s.", f.Name, words.Clip(value, longestShown), f.wants())
	}
}

var plainNumber = regexp.MustCompile(`^-?(?:0|[1-9]\d*)(?:\.\d+)?$`)

// respell writes a value as its schema has it, where that takes no guess: keys and allowed words in
// their own case, no keys that it forbids, and no difference between 3 and "3".
func respell(value, schema gjson.Result) string {
	word := wordKey(value.String())
	for _, allowed := range schema.Get("enum").Array() {
		if allowed.Raw == value.Raw {
			return allowed.Raw
		}
	}
	for _, allowed := range schema.Get("enum").Array() {
		if value.Type != gjson.Null && wordKey(allowed.String()) == word {
			return allowed.Raw
		}
	}
	switch kind := schema.Get("type").Str; {
	case kind == "array" && value.IsArray():
		return array(words.Each(value.Array(), func(item gjson.Result) string { return respell(item, schema.Get("items")) }))
	case kind == "object" && value.IsObject():
		var all object
		for name, property := range members(schema.Get("properties")) {
			if item := member(value, name); item.Exists() {
				all.add(name, respell(item, property))
			}
		}
		for name, item := range members(value) {
			if !member(schema.Get("properties"), name).Exists() && (schema.Get("additionalProperties").Type != gjson.False || schema.Get("patternProperties").Exists()) {
				all.add(name, respell(item, gjson.Result{}))
			}
		}
		return all.String()
	case kind == "boolean" && (word == "true" || word == "false"), (kind == "number" || kind == "integer") && value.Type == gjson.String && plainNumber.MatchString(word):
		return word
	case kind == "string" && value.Type == gjson.Number:
		return quote(value.Raw)
	case value.Type == gjson.String:
		return quote(value.Str)
	default:
		return strings.ToValidUTF8(value.Get("@ugly").Raw, "\uFFFD")
	}
}
