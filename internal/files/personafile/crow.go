package personafile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	crowrecord "crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

const (
	// formatKey marks a file that Crows exported. Its value is the format's version.
	formatKey, formatVersion = "crows", "1"
	// promptEndKey holds the spaces that an exported prompt ends in.
	promptEndKey = "prompt_end"

	// maxStrengthRunes keeps a description from filling Quill's roster.
	maxStrengthRunes = 500
)

var (
	promptNames = []string{"prompt", "system_prompt", "instructions"}

	// modelAlias matches what other products call a model, and no provider does.
	modelAlias = regexp.MustCompile(`(?i)^(claude-)?(sonnet|opus|opusplan|haiku|fable|inherit|default|auto|best|fast)(\[\w+\])?$|\s`)
	// foreignTool matches Claude Code's tools: Read, Bash(git:*), mcp__server__tool and *.
	foreignTool = regexp.MustCompile(`^([A-Z]|mcp__|\*)`)
	// examples matches the dialogues that subagents' descriptions end in.
	examples = regexp.MustCompile(`(?is)(\bexamples?( include)?:?[\s*-]*)?<example.*`)
)

// readCrow reads a crow's own fields, and a Claude Code subagent's, which overlap them.
func readCrow(r *record, body string) persona {
	var p persona
	text := r.text
	if version := r.text(formatKey); version == formatVersion {
		p.exact, text = true, r.verbatim
	} else if version != "" {
		r.fail("it was exported in format %q, which this version does not know; upgrade Crows", excerpt(version, 20))
	}
	isSubagent := r.has("description") && !r.has("strengths", "lens", "provider")

	p.Name, p.Prompt = text("name"), body
	if body == "" {
		p.Prompt = text(promptNames...)
	}
	p.Lens, p.Provider, p.Model = text("lens"), text("provider"), text("model")
	p.Effort = r.text("effort", "reasoning_effort")
	if p.Strengths = r.list("strengths"); len(p.Strengths) == 0 {
		p.describe(r.text("description"))
	}
	if given := r.text("temperature"); given != "" {
		value, err := strconv.ParseFloat(strings.Replace(given, ",", ".", 1), 64)
		if p.Temperature = &value; err != nil {
			r.fail("the temperature %q is not a number; write one such as 0.7", excerpt(given, 20))
		}
	}
	if p.exact {
		if end := r.find(promptEndKey); end != nil {
			p.Prompt += end.Value
		}
		p.Tools = r.list("tools")
		return r.close(p)
	}

	if !isSubagent { // a subagent's tools stay in the record, to be noted
		p.Tools = r.list("tools")
	}
	if slices.ContainsFunc(p.Tools, foreignTool.MatchString) {
		p.note("left out another product's tools: %s", excerpt(strings.Join(p.Tools, ", "), 200))
		p.Tools = nil
	}
	if p.Effort != "" && !slices.Contains(crowrecord.Efforts, strings.ToLower(p.Effort)) {
		p.note("left out the unknown effort %q", excerpt(p.Effort, 20))
		p.Effort = ""
	}
	if modelAlias.MatchString(p.Model) {
		p.note("left out the model alias %q", excerpt(p.Model, 80))
		p.Model = ""
	} else if p.Model != "" && isSubagent {
		p.note("kept the model %q, which your provider must have", excerpt(p.Model, 80))
	}
	return r.close(p)
}

// describe makes a description the persona's strengths.
func (p *persona) describe(description string) {
	whole := words.OneLine(strings.NewReplacer(`\\n`, " ", `\n`, " ").Replace(description))
	strength := excerpt(examples.ReplaceAllString(whole, ""), maxStrengthRunes)
	if strength != whole {
		p.note("took the description's start, without examples, as the strengths")
	}
	if strength != "" {
		p.Strengths = []string{strength}
	}
}

var (
	agentNames  = []string{"role", "goal", "backstory"}
	placeholder = regexp.MustCompile(`\{\w+\}`)
)

// readAgent reads a CrewAI agent.
func readAgent(r *record) persona {
	var p persona
	role, goal := r.text("role"), r.text("goal")
	p.Name = cmp.Or(r.text("name"), words.OneLine(role))
	p.Prompt = paragraphs("Your role: ", role, "Your goal: ", goal, "", r.text("backstory"))
	for _, strength := range []string{role, goal} {
		if strength != "" {
			p.Strengths = append(p.Strengths, excerpt(strength, maxStrengthRunes))
		}
	}
	if unfilled := placeholder.FindString(p.Prompt); unfilled != "" {
		p.note("placeholders such as %s stay as typed, since nothing fills them here", excerpt(unfilled, 40))
	}
	return r.close(p)
}

// paragraphs joins pairs of a label and a text, leaving out those with no text.
func paragraphs(pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		if text := strings.TrimSpace(pairs[i+1]); text != "" {
			parts = append(parts, pairs[i]+text)
		}
	}
	return words.Paragraphs(parts...)
}
