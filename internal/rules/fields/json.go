package fields

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"crows.example/crows/internal/rules/words"
)

// Go's maps forget the order of keys, so JSON is read here with gjson and written as text.

// object is a JSON object that is being written.
type object []string

func (o *object) add(name, value string) { *o = append(*o, quote(name)+":"+value) }

func (o object) String() string { return "{" + strings.Join(o, ",") + "}" }

func array(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func quote(text string) string {
	return words.JSON(words.Storable(text))
}

// members gives an object's members in order. Any other value has none.
func members(value gjson.Result) iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		if value.IsObject() {
			value.ForEach(func(name, member gjson.Result) bool { return yield(name.Str, member) })
		}
	}
}

// member gives an object's member of this name, or else one whose name differs only in case.
func member(value gjson.Result, name string) (found gjson.Result) {
	for key, candidate := range members(value) {
		if key == name {
			return candidate
		}
		if words.Same(key, name) {
			found = candidate
		}
	}
	return found
}
