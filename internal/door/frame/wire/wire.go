// Package wire is what doors agree on over HTTP: how JSON is read and written, and the replies of the
// API that are not the flock's own types.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"time"
	"unicode/utf8"

	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/rules/words"
)

// Unmarshal reads a request's body. It refuses what is not UTF-8, which encoding/json would silently replace.
func Unmarshal(body []byte, v any) error {
	if !utf8.Valid(body) {
		return errors.New("it is not UTF-8")
	}
	return json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), v)
}

// Write answers a request with JSON.
func Write(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = words.JSONEncoder(w).Encode(body) // the client may be gone
}

// Me is the caller, and what a client must know of the server.
type Me struct {
	Name     string `json:"name"`
	Owner    bool   `json:"owner"`
	Version  string `json:"version"`
	HasModel bool   `json:"has_model"`
	DryRun   bool   `json:"dry_run"`
	Limits   Limits `json:"limits"`

	SettingsProblem string `json:"settings_problem,omitempty" doc:"For the owner: the mistake in crows.yaml, for which the settings stay as they were."`
	FailedNotices   int    `json:"failed_notices,omitempty" doc:"For the owner: how many of GET /notices have failed."`

	AddedAt   time.Time `json:"added_at,omitzero" doc:"For a person. What is older and bears their name is a removed person's."`
	Approvals []string  `json:"approvals,omitempty" doc:"The IDs of what GET /approvals would list, which are cheaper to poll."`
}

// Limits are the guardrails that a post or a document can run into.
type Limits struct {
	MaxBodyBytes       int `json:"max_body_bytes"`
	MaxAttachmentBytes int `json:"max_attachment_bytes"`
	MaxDocumentBytes   int `json:"max_document_bytes"`
	MurderSize         int `json:"murder_size"`
	MaxConspiracy      int `json:"max_conspiracy" doc:"0 means murder_size."`
	MaxRounds          int `json:"max_rounds"`
}

// NewPerson is the only place where a person's token is ever shown.
type NewPerson struct {
	Name  string `json:"name"`
	Token string `json:"token"`
	Link  string `json:"link" doc:"Opening it signs a browser in."`
}

// About is what every crow is told about the team, or an addition to it.
type About struct {
	Text string `json:"text"`
}

// AddressedHook is a hook with the address at which programs call it.
type AddressedHook struct {
	unattended.Hook

	URL string `json:"url" doc:"POST to it with the secret as a bearer token, or signed in X-Hub-Signature-256. That gives 202 and a msg_id, or with answers and ?wait= 200 and the replies too."`
}

// longestWait keeps a request from being held for ever on behalf of a client that has vanished.
const longestWait = 10 * time.Minute

// ParseWait reads how long a request may be held until its thread has settled.
func ParseWait(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("expected a time such as 30s or 2m")
	}
	return min(d, longestWait), nil
}
