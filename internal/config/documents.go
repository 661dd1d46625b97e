package config

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The library reads YAML 1.1. These are what YAML 1.2 and JSON allow besides.
var (
	idleTabs    = regexp.MustCompile(`(?m)^ *\t[ \t]*(#|$)|^%YAML 1\.2`)
	jsonEscapes = regexp.MustCompile(`\\u[dD][89abAB]..\\u....|\\.`)
	// Inside brackets, a ? or a leading : would end a value, so each is read as a noncharacter.
	symbolInValue  = regexp.MustCompile(`[^\s\[{,]\?|[\[, ]:\w`)
	hideSymbols    = strings.NewReplacer("?", "\ufdd0", ":", "\ufdd1")
	restoreSymbols = strings.NewReplacer("\ufdd0", "?", "\ufdd1", ":")
)

// documents gives those that are not empty, with the lines that they have in text.
func documents(text string) (found []*yaml.Node, err error) {
	text = strings.ToValidUTF8(text, "\ufffd") // a comment may be in any encoding
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		text = jsonEscapes.ReplaceAllStringFunc(text, asYAMLEscape)
	}
	if json.Valid([]byte(text)) {
		text = strings.ReplaceAll(text, "\t", " ")
	} else {
		text = symbolInValue.ReplaceAllStringFunc(text, hideSymbols.Replace)
	}
	for decoder := yaml.NewDecoder(strings.NewReader(idleTabs.ReplaceAllString(text, "$1"))); ; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		walk(document, func(n *yaml.Node) {
			for _, text := range []*string{&n.Value, &n.HeadComment, &n.LineComment, &n.FootComment} {
				*text = restoreSymbols.Replace(*text)
			}
		})
		if !isNull(document.Content[0]) {
			found = append(found, document)
		}
	}
}

// asYAMLEscape spells out the two escapes that only JSON has: \/ and a surrogate pair.
func asYAMLEscape(escape string) string {
	var text string
	if escape != `\/` && len(escape) == 2 || json.Unmarshal([]byte(`"`+escape+`"`), &text) != nil {
		return escape
	}
	return text
}
