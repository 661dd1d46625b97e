package config

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// setTopLevel sets keys of a YAML text, and removes those whose value is empty. It works on lines,
// so that the user's comments, order and spacing stay as they are.
func setTopLevel(text string, values [][2]string) (string, error) {
	windows := strings.Contains(text, "\r\n")
	text, err := toBlockStyle(toLineFeeds.Replace(text))
	if err != nil {
		return "", err
	}
	for _, pair := range values {
		if text, err = setKey(text, pair[0], pair[1]); err != nil {
			return "", err
		}
	}
	if windows {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text, nil
}

// toBlockStyle rewrites a file in JSON's syntax as plain YAML, whose keys have lines of their own.
func toBlockStyle(text string) (string, error) {
	start, _ := first(lexer.Tokenize(text), func(t *token.Token) bool {
		return t.Type != token.CommentType && t.Type != token.DocumentHeaderType
	})
	if start == nil || start.Type != token.MappingStartType {
		return text, nil
	}
	var content yaml.MapSlice
	comments := yaml.CommentMap{}
	if err := yaml.UnmarshalWithOptions([]byte(text), &content, yaml.UseOrderedMap(), yaml.CommentToMap(comments)); err != nil || len(content) == 0 {
		return "", err
	}
	block, err := yaml.MarshalWithOptions(content, yaml.WithComment(comments))
	return string(block), err
}

func setKey(text, key, value string) (string, error) {
	root, err := parse("", text)
	if err != nil {
		return "", err
	}
	var lines []string
	if text != "" {
		lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	indent, comment := "", ""
	if len(root.members) > 0 {
		indent = indentOf(lines[root.members[0].line-1])
	}
	from := len(lines)
	if end := slices.Index(lines, "..."); end >= 0 {
		from = end
	}
	to := from
	if old, ok := first(root.members, func(m member) bool { return looseKey(m.key) == looseKey(key) }); ok {
		from, to, comment = old.line-1, old.line, commentOf(lines[old.line-1])
		for to < len(lines) && len(indentOf(lines[to])) > len(indent) && !strings.HasPrefix(strings.TrimSpace(lines[to]), "#") {
			to++ // the value goes on
		}
	}
	var fresh []string
	if value != "" {
		fresh = []string{indent + key + ": " + quoted(value) + comment}
	} else if comment != "" {
		fresh = []string{indent + strings.TrimSpace(comment)}
	}
	return strings.Join(slices.Replace(lines, from, to, fresh...), "\n") + "\n", nil
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }

// commentOf gives the comment that ends a line, with the space before it.
func commentOf(line string) string {
	comment, ok := first(lexer.Tokenize(line), func(t *token.Token) bool { return t.Type == token.CommentType })
	if !ok {
		return ""
	}
	before := strings.TrimSuffix(line, "#"+comment.Value)
	return line[len(strings.TrimRight(before, " \t")):]
}

var needsNoQuotes = regexp.MustCompile(`^[A-Za-z][\w./:@+=-]*\w$`)

func quoted(value string) string {
	if needsNoQuotes.MatchString(value) && !strings.EqualFold(value, "null") {
		return value
	}
	return strconv.Quote(value)
}

// sameButDefault reports whether an edit left everything but the default model alone.
func sameButDefault(a, b *Config) bool {
	rest := func(c *Config) []any {
		entries := slices.Clone(c.entries)
		for i := range entries {
			entries[i].window = window{context: entries[i].window.context, reply: entries[i].window.reply} // without its lines
		}
		return []any{c.Addr, c.PublicURL, c.DatabaseURL, c.Guardrails, c.Prices, c.MCPServers, entries}
	}
	return reflect.DeepEqual(rest(a), rest(b))
}
