package notice

import (
	"maps"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/words"
)

// JSON is the default format.
const JSON = "json"

var formats = map[string]func(n unattended.Notice, link string) (http.Header, []byte){
	JSON: whole, "slack": slack, "discord": discord, "ntfy": ntfy,
}

// Formats gives the names of the formats.
func Formats() []string { return slices.Sorted(maps.Keys(formats)) }

// Each service's limit on a text, in its own unit.
const (
	slackCharacters = 4000 // past which it splits a message
	discordUnits    = 2000 // of UTF-16, past which it refuses one
	ntfyBytes       = 4000 // from 4,096 on it makes a file of one
)

func whole(n unattended.Notice, link string) (http.Header, []byte) {
	return asJSON(struct {
		unattended.Notice

		URL string `json:"url"`
	}{n, link})
}

func slack(n unattended.Notice, link string) (http.Header, []byte) {
	text := chat(n, link, slackMarkup, slackCharacters, utf8.RuneCountInString)
	return asJSON(map[string]any{"text": text, "link_names": false, "unfurl_links": false, "unfurl_media": false})
}

func discord(n unattended.Notice, link string) (http.Header, []byte) {
	const suppressEmbeds = 1 << 2 // or Discord would fetch any address that a model wrote
	text := chat(n, link, discordMarkup, discordUnits, func(text string) int { return len(utf16.Encode([]rune(text))) })
	return asJSON(map[string]any{"content": text, "allowed_mentions": map[string][]string{"parse": {}}, "flags": suppressEmbeds})
}

func ntfy(n unattended.Notice, link string) (http.Header, []byte) {
	title, parts := summary(n)
	return http.Header{
		"Content-Type": {"text/plain; charset=utf-8"}, "Title": {mime.BEncoding.Encode("UTF-8", title)}, "Click": {link},
	}, []byte(fit(parts, ntfyBytes, func(text string) int { return len(text) }, noMarkup.parts))
}

// Mattermost and others take Slack's format, and ping for a bare @name.
var atName = regexp.MustCompile(`(\B|_)@([\pL\pN_&!])`)

// chat gives a notice as one text that is within a limit and mentions nobody, and ends in its link.
func chat(n unattended.Notice, link string, m markup, limit int, weigh func(string) int) string {
	title, parts := summary(n)
	return fit(parts, limit, weigh, func(parts []part) string {
		return words.Paragraphs(atName.ReplaceAllString(words.Paragraphs(m.escape(title), m.parts(parts)), "$1@\u200b$2"), m.escape(link))
	})
}

// fit writes as much of some parts as keeps within a limit. It cuts their Markdown and not what is
// written, so that no link or block of code is left open.
func fit(parts []part, limit int, weigh func(string) int, write func([]part) string) string {
	for room := limit; ; {
		text := write(firstOf(parts, room))
		if weigh(text) <= limit || room <= 0 {
			return text
		}
		room = room * limit / weigh(text)
	}
}

// firstOf gives the first characters of some parts, and marks the cut. A text that is cut keeps its first sources.
func firstOf(parts []part, room int) (kept []part) {
	for i, p := range parts {
		if p.sources {
			p.label = words.Clip(p.label, max(room, 1))
		}
		room -= utf8.RuneCountInString(p.label)
		text := []rune(p.markdown)
		if len(text) > room {
			var sources part
			if i+1 < len(parts) && parts[i+1].sources && room > 2 {
				sources.label = words.Clip(parts[i+1].label, room/3)
			}
			p.markdown = string(text[:max(room-utf8.RuneCountInString(sources.label), 0)]) + "…"
			return append(kept, p, sources)
		}
		kept, room = append(kept, p), room-len(text)
	}
	return kept
}

func asJSON(value any) (http.Header, []byte) {
	return http.Header{"Content-Type": {"application/json"}}, []byte(words.JSON(value))
}
