package model

import (
	"strings"

	"crows.example/crows/internal/model/fault"
)

// shortestSecret spares the placeholders that local servers are given, such as "ollama" and
// "lm-studio", which a reply may well hold as words.
const shortestSecret = 12

// redactor passes text on without the key, however the text is cut into pieces.
type redactor struct {
	key  string
	show func(string)
	held string // may be the key's start
}

func newRedactor(key string, show func(string)) redactor {
	if len(key) < shortestSecret {
		key = ""
	}
	if show == nil {
		show = func(string) {}
	}
	return redactor{key: key, show: show}
}

func (r *redactor) redact(text string) string {
	if r.key == "" {
		return text
	}
	return strings.ReplaceAll(text, r.key, fault.Redacted)
}

func (r *redactor) write(piece string) {
	text := r.redact(r.held + piece)
	safe := max(0, len(text)-len(r.key))
	for !strings.HasPrefix(r.key, text[safe:]) {
		safe++
	}
	if r.held = text[safe:]; safe > 0 {
		r.show(text[:safe])
	}
}

func (r *redactor) flush() {
	if r.held != "" {
		r.show(r.held)
		r.held = ""
	}
}
