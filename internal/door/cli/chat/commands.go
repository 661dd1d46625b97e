package chat

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

type command struct {
	name, takes, does string
	run               func(c *chat, ctx context.Context, argument string) trip
}

func commands() []command {
	asking := func(post crows.Post) func(*chat, context.Context, string) trip {
		return func(c *chat, _ context.Context, text string) trip { return c.post(post, text) }
	}
	return []command{
		{"/conspire", "TEXT", "ask several crows at once", asking(crows.Post{Mode: crows.Conspiracy})},
		{"/vote", "TEXT", "the same, and count their answers", asking(crows.Post{Mode: crows.Conspiracy, Verdict: crows.Vote})},
		{"/merge", "TEXT", "the same, and have Quill merge them", asking(crows.Post{Mode: crows.Conspiracy, Verdict: crows.Merge})},
		{"/plan", "TEXT", "have Quill plan a workflow, and run it", asking(crows.Post{Mode: crows.AsWorkflow})},
		{"/run", "NAME [INPUT=VALUE…] [TEXT]", "run a saved workflow", (*chat).runWorkflow},
		{"/file", "PATH", "attach files to your next message", (*chat).attach},
		{"/edit", "[N]", "edit your last message, or number N", (*chat).edit},
		{"/again", "[N] [MODEL] [on PROVIDER]", "ask for the last answer again", (*chat).again},
		{"/reasoning", "[N|on|off]", "show an answer's reasoning, or always", (*chat).showReasoning},
		{"/revise", "TEXT", "send back the draft that waits for you", (*chat).revise},
		{"/new", "[TITLE]", "begin a topic", (*chat).newTopic},
		{"/branch", "[N]", "begin a topic from the last message", (*chat).branch},
		{"/topic", "[TITLE|ID|main]", "list the topics, or go to one", (*chat).switchTopic},
		{"/nest", "[NAME]", "list the nests, or go to one", (*chat).switchNest},
		{"/help", "", "show this", func(c *chat, _ context.Context, _ string) trip {
			c.out.Printf("%s\n\n", Help())
			return nil
		}},
		{"/quit", "", "leave", func(c *chat, ctx context.Context, _ string) trip { return c.quit(ctx) }},
	}
}

// Help lists the keys and the commands.
func Help() string {
	help := `Enter sends. Alt-Enter, Ctrl-J or a final \ adds a line. Tab completes @names.
Up brings back what you wrote. Ctrl-C stops your thread, or else clears the
editor. Ctrl-D leaves.
`
	for _, command := range commands() {
		help += fmt.Sprintf("\n  %-33s %s", command.name+" "+command.takes, command.does)
	}
	return help
}

// commandName leaves out a text that only starts with a path, such as /etc/hosts.
var commandName = regexp.MustCompile(`^/[a-zA-Z?]*(\s|$)`)

func isCommand(text string) bool { return commandName.MatchString(text) }

func commandOf(text string) (found command, argument string, known bool) {
	start := commandName.FindString(text)
	name, argument := strings.TrimSpace(start), strings.TrimSpace(text[len(start):])
	for _, c := range commands() {
		if strings.EqualFold(c.name, name) {
			return c, argument, true
		}
	}
	return command{name: name}, argument, false
}

// carriesWords reports whether a command's line holds free text, which must not be lost if the command fails.
func carriesWords(text string) bool {
	command, argument, known := commandOf(text)
	return argument != "" && (!known || strings.Contains(command.takes, "TEXT"))
}

// read gives the errand of a line that was entered.
func (c *chat) read(text string) errand {
	typedFor := c.question.typedFor
	return func(ctx context.Context) trip {
		switch command, argument, known := commandOf(text); {
		case !isCommand(text):
			return c.post(crows.Post{}, text)
		case !known:
			return failing(fmt.Errorf("there is no command %s; /help lists them, and a space before it makes it a message", command.name))
		case argument == "" && command.takes != "" && command.takes[0] != '[':
			return failing(fmt.Errorf("something is missing: %s %s", command.name, command.takes))
		case command.name == "/revise" && typedFor != c.question.asking():
			return failing(errTooEarly)
		default:
			return command.run(c, ctx, argument)
		}
	}
}

func (c *chat) quit(context.Context) trip {
	c.over = true
	return nil
}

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
