package personafile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const cardStrengthRunes = 200

var (
	charMacro = regexp.MustCompile(`(?i)\{\{\s*char\s*\}\}|<bot>|<char>`)
	userMacro = regexp.MustCompile(`(?i)\{\{\s*user\s*\}\}|<user>`)
	// silentMacro matches what stands for another product's own prompt, and remarks for people.
	silentMacro = regexp.MustCompile(`(?is)\{\{original\}\}|\{\{(//|comment:).*?\}\}|<start>\n?`)
)

// isCard tells a Character Card from any other file with a name and a description, such as a
// package.json.
func isCard(r *record) bool {
	if r.hasText("prompt", "backstory") {
		return false
	}
	return r.hasText("personality", "scenario", "first_mes", "mes_example", "char_persona") || cardData(r) != nil ||
		r.hasText("description") && !slices.ContainsFunc(r.fields, func(f field) bool { return !f.is("name", "description", "tags") })
}

// cardData gives the fields of a V2 or V3 card. Those beside them are stale copies for V1 readers.
func cardData(r *record) *record {
	for _, f := range r.fields {
		if f.is("data") && f.value.Kind == yaml.MappingNode {
			if data := recordOf(f.value); data.hasText("name") && (r.has("spec") || data.has("personality", "first_mes")) {
				return data
			}
		}
	}
	return nil
}

func readCard(r *record) persona {
	if data := cardData(r); data != nil {
		r = data
	}
	var p persona
	p.Name = r.text("name", "char_name")
	text := func(names ...string) string {
		return strings.TrimSpace(strings.ReplaceAll(silentMacro.ReplaceAllString(r.text(names...), ""), "\r\n", "\n"))
	}
	description, personality := text("description", "char_persona"), text("personality")
	p.Prompt = paragraphs(
		"", text("system_prompt"),
		"", description,
		"Personality: ", personality,
		"Scenario: ", text("scenario", "world_scenario"),
		"Examples of how you talk:\n", text("mes_example", "example_dialogue"),
		"", text("post_history_instructions"))
	p.Strengths = r.list("tags")
	p.isCard, p.about = true, cmp.Or(description, personality)

	// These are about the card and not the character, so nobody misses them.
	r.take("spec", "spec_version", "creator", "character_version", "creation_date", "modification_date", "create_date",
		"source", "avatar", "chat", "fav", "talkativeness", "metadata", "extensions", "assets")
	return r.close(p)
}

// fillCard replaces a card's macros, once its name is known.
func (p *persona) fillCard() {
	fill := func(text string) string {
		return userMacro.ReplaceAllLiteralString(charMacro.ReplaceAllLiteralString(text, p.Name), "the user")
	}
	p.Prompt = fill(p.Prompt)
	if p.about != "" {
		p.Strengths = append(p.Strengths, excerpt(fill(p.about), cardStrengthRunes))
	}
}
