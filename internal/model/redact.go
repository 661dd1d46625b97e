package model

import (
	"net/http"
	"slices"
	"strings"

	"crows.example/crows/internal/model/fault"
)

const (
	// shortestSecret spares the placeholders that local servers are given, such as "ollama" and
	// "lm-studio", which a reply may well hold as words.
	shortestSecret = 12
	// shortestHeaderSecret spares values such as 1 and on in errors too.
	shortestHeaderSecret = 4
)

// publicHeaders name the caller or a version, in words that a reply may well hold.
var publicHeaders = []string{"Anthropic-Beta", "Anthropic-Version", "Http-Referer", "Referer", "User-Agent", "X-Title"}

// secrets gives the key and the headers' values, the longest first since one may hold another.
func (s Server) secrets() (secrets []string) {
	if s.Key != "" {
		secrets = append(secrets, s.Key)
	}
	for name, value := range s.headers {
		if len(value) < shortestHeaderSecret || slices.Contains(publicHeaders, http.CanonicalHeaderKey(name)) {
			continue
		}
		if scheme, token, _ := strings.Cut(value, " "); token != "" && (strings.EqualFold(scheme, "Bearer") || strings.EqualFold(scheme, "Basic")) {
			value = token
		}
		secrets = append(secrets, value)
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}

// redactor passes text on without the secrets, however the text is cut into pieces.
type redactor struct {
	secrets []string // the longest first
	show    func(string)
	held    string // may be a secret's start
}

func newRedactor(secrets []string, show func(string)) redactor {
	if short := slices.IndexFunc(secrets, func(s string) bool { return len(s) < shortestSecret }); short >= 0 {
		secrets = secrets[:short]
	}
	return redactor{secrets: secrets, show: show}
}

func (r *redactor) redact(text string) string {
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, fault.Redacted)
	}
	return text
}

func (r *redactor) write(piece string) {
	if r.show == nil {
		return
	}
	text := r.redact(r.held + piece)
	safe := len(text)
	for _, secret := range r.secrets {
		from := max(0, len(text)-len(secret))
		for !strings.HasPrefix(secret, text[from:]) {
			from++
		}
		safe = min(safe, from)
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
