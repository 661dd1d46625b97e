package chat

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

// mentionBegun leaves room for the spaces in a name, and none for an e-mail address.
var mentionBegun = regexp.MustCompile(`(?:^|[^\w@])(@[^@\n]{0,64})$`)

// completions gives what the text before the cursor may go on as, and how many of its bytes that replaces.
func (c *chat) completions() (typed int, candidates []string) {
	from, _ := c.editor.near()
	before := c.editor.text[from:c.editor.cursor]
	name, rest, spaced := strings.Cut(before, " ")
	switch mention := mentionBegun.FindStringSubmatch(before); {
	case !spaced && strings.HasPrefix(name, "/"):
		candidates, rest = words.Each(commands(), func(c command) string { return c.name }), name
	case name == "/nest":
		candidates = c.room.nests
	case name == "/topic":
		candidates = words.Each(c.room.topics, func(t crows.Topic) string { return t.Title })
	case name == "/file":
		candidates = filesBeside(rest)
	case mention != nil:
		candidates, rest = c.room.mentions, mention[1]
	}
	return len(rest), slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
		return candidate == "" || !strings.HasPrefix(words.Key(candidate), words.Key(rest))
	})
}

// complete is Tab. It goes as far as the candidates agree, and from there takes the first.
func (c *chat) complete() {
	typed, candidates := c.completions()
	if len(candidates) == 0 {
		return
	}
	text := candidates[0]
	for _, candidate := range candidates {
		for !strings.HasPrefix(candidate, text) {
			text = strings.ToValidUTF8(text[:len(text)-1], "")
		}
	}
	if len(text) <= typed || len(candidates) == 1 {
		text = candidates[0]
		if !strings.HasSuffix(text, string(filepath.Separator)) {
			text += " "
		}
	}
	c.editor.replace(c.editor.cursor-typed, c.editor.cursor, text)
}

// filesBeside lists the folder that a path has reached.
func filesBeside(path string) (paths []string) {
	folder, begun := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(pathOf(folder))) // a folder that cannot be read completes nothing
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += string(filepath.Separator)
		}
		if begun != "" || !strings.HasPrefix(name, ".") {
			paths = append(paths, folder+name)
		}
	}
	return paths
}

// pathOf reads a path as a shell would, which is also how a terminal types a file that is dropped on it.
func pathOf(typed string) string {
	if len(typed) > 1 && (typed[0] == '"' || typed[0] == '\'') && strings.HasSuffix(typed, typed[:1]) {
		return typed[1 : len(typed)-1]
	}
	if filepath.Separator == '/' {
		typed = escaped.ReplaceAllString(typed, "$1")
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(typed, "~/") {
		return home + typed[1:]
	}
	return typed
}

var escaped = regexp.MustCompile(`\\(.)`)
