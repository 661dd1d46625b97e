package tools

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestSchemasBecomeOnesThatProvidersTake(t *testing.T) {
	read := func(text string) (value any) {
		if err := json.Unmarshal([]byte(strings.ReplaceAll(text, "'", `"`)), &value); err != nil {
			t.Fatal(text, err)
		}
		return value
	}
	for name, c := range map[string]struct{ given, want string }{
		"none": {`null`, `'properties':{}`},
		"a sound one": {
			`{'$schema':'draft-07','properties':{'not':{'enum':[{'type':'array'}],'default':null}},'required':['not']}`,
			`'properties':{'not':{'enum':[{'type':'array'}],'default':null}},'required':['not']`},
		"keywords that the top may not have": {
			`{'enum':[{}],'not':{},'properties':null,'required':['gone'],'description':null}`, `'properties':{}`},
		"alternatives": {
			`{'oneOf':[{'properties':{'do':{'const':'a'},'page':{}},'required':['do','page']},{'properties':{'do':{'const':'b'},'row':{}},'required':['do','row']}]}`,
			`'properties':{'do':{'anyOf':[{'const':'a'},{'const':'b'}]},'page':{},'row':{}},'required':['do'],'description':'Give one of these sets of arguments: do, page; do, row.'`},
		"parts, by reference and in a circle": {
			`{'allOf':[{'$ref':'#/$defs/A'},{'properties':{'b':true},'required':['b']}],'$defs':{'A':{'$ref':'#/$defs/A','properties':{'a':{}},'required':['a']}}}`,
			`'properties':{'a':{},'b':{}},'required':['a','b'],'$defs':{'A':{'$ref':'#/$defs/A','properties':{'a':{}},'required':['a']}}`},
		"a reference into an alternative": {
			`{'anyOf':[{'properties':{'a':{'type':'string'}}},{'properties':{'b':{'$ref':'#/anyOf/0/properties/a'}}}]}`,
			`'properties':{'a':{'type':'string'},'b':{'$ref':'#/$defs/anyOf0/properties/a'}},'$defs':{'anyOf0':{'properties':{'a':{'type':'string'}}}}`},
		"arrays": {
			`{'properties':{'a':{'type':'array','required':true,'items':{'type':['array','null']}},'b':{'anyOf':[{'type':'array','items':[{'type':'number'}]}]}}}`,
			`'properties':{'a':{'type':'array','items':{'type':['array','null'],'items':{}}},'b':{'anyOf':[{'type':'array','items':{'anyOf':[{'type':'number'}]}}]}}`},
	} {
		given := read(c.given)
		if got := schema(given); !reflect.DeepEqual(read(string(got)), read(`{'type':'object',`+c.want+`}`)) {
			t.Errorf("%s: got %s", name, got)
		}
		if !reflect.DeepEqual(given, read(c.given)) {
			t.Errorf("%s: the server's own schema was changed", name)
		}
	}
}
