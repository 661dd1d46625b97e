package model_test

import (
	"cmp"
	"encoding/json"
	"testing"

	"crows.example/crows/internal/model"
)

func TestASchemaIsClosedOnlyWhereThatKeepsItsMeaning(t *testing.T) {
	object := func(value string) string {
		return `{"type":"object","properties":{"a":` + value + `},"required":["a"]}`
	}
	closed := func(value string) string {
		return `{"type":"object","properties":{"a":` + value + `},"required":["a"],"additionalProperties":false}`
	}
	list := func(item string) string { return `{"type":"array","items":` + item + `}` }
	const text = `{"type":"string"}`
	for _, c := range []struct {
		given, want string // want is empty for a schema that stays as it is
		strict      bool
	}{
		{closed(text), "", true},
		{object(list(object(text))), closed(list(closed(text))), true},
		{object(`{"anyOf":[` + object(text) + `,{"type":"null"}]}`), closed(`{"anyOf":[` + closed(text) + `,{"type":"null"}]}`), true},
		{object(`{"type":"number","minimum":1}`), closed(`{"type":"number"}`), true},
		{`{"type":"object","properties":{"minimum":` + text + `}}`, `{"type":"object","properties":{"minimum":` + text + `},"additionalProperties":false}`, false},
		{list(text), "", false},
		{object(`{"type":"object"}`), "", false},
		{object(`{"type":"array"}`), "", false},
		{object(`true`), "", false},
		{object(`{"allOf":[` + object(text) + `]}`), "", false},
		{`{"type":"object","properties":{},"additionalProperties":` + text + `}`, "", false},
		{`{"type":"object","properties":{},"required":["a"]}`, "", false},
	} {
		if got, strict := model.ReplySchema(json.RawMessage(c.given), "minimum"); string(got) != cmp.Or(c.want, c.given) || strict != c.strict {
			t.Errorf("%s\ngives %s, strict: %t", c.given, got, strict)
		}
	}
}
