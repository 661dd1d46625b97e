package notice

import (
	"bytes"
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"crows.example/crows/internal/nest/unattended"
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

// Slack reads mentions and links between < and >, so escaping them leaves only text.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func slack(n unattended.Notice, link string) (http.Header, []byte) {
	text := chat(n, link, slackCharacters, func(r rune) int { return utf8.RuneCountInString(slackEscaper.Replace(string(r))) })
	return asJSON(map[string]any{"text": slackEscaper.Replace(text), "link_names": false, "unfurl_links": false, "unfurl_media": false})
}

func discord(n unattended.Notice, link string) (http.Header, []byte) {
	const suppressEmbeds = 1 << 2 // or Discord would fetch any address that a model wrote
	return asJSON(map[string]any{
		"content": chat(n, link, discordUnits, utf16.RuneLen), "allowed_mentions": map[string][]string{"parse": {}}, "flags": suppressEmbeds,
	})
}

func ntfy(n unattended.Notice, link string) (http.Header, []byte) {
	title, text := summary(n)
	return http.Header{
		"Content-Type": {"text/plain; charset=utf-8"}, "Title": {mime.BEncoding.Encode("UTF-8", title)}, "Click": {link},
	}, []byte(clip(text, ntfyBytes, utf8.RuneLen))
}

// Mattermost and others take Slack's format, and ping for a bare @name.
var atName = regexp.MustCompile(`(\B|_)@([\pL\pN_&!])`)

// chat gives a notice as one text that is within a limit and mentions nobody, and ends in its link.
func chat(n unattended.Notice, link string, limit int, weigh func(rune) int) string {
	title, text := summary(n)
	text = atName.ReplaceAllString(title+"\n\n"+text, "$1@\u200b$2")
	end := "\n\n" + link
	for _, r := range end {
		limit -= weigh(r)
	}
	return clip(text, limit, weigh) + end
}

// clip cuts a text whose characters weigh more than limit, and marks the cut.
func clip(text string, limit int, weigh func(rune) int) string {
	cut := 0
	for i, r := range text {
		if limit >= weigh('…') {
			cut = i
		}
		limit -= weigh(r)
		if limit < 0 {
			return text[:cut] + "…"
		}
	}
	return text
}

func asJSON(value any) (http.Header, []byte) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // all of it has been JSON before
	return http.Header{"Content-Type": {"application/json"}}, bytes.TrimSpace(body.Bytes())
}
