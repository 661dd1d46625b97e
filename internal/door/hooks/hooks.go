// Package hooks is the door for programs that have a hook's secret, and no token.
package hooks

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/nest/house"
)

var errNotAdmitted = problem.New(crows.CodeUnauthorized,
	"the hook's secret is missing or wrong; send it as Authorization: Bearer SECRET, or sign the body with it in X-Hub-Signature-256")

// New serves /hooks/ID on the owner's view of a flock.
func New(view *house.View) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			problem.Write(w, problem.New(problem.MethodNotAllowed, "a hook does not take %s; use POST", r.Method))
			return
		}
		most := view.Limits().MaxAttachmentBytes
		c := call{r, inflight.Limit{Bytes: int64(most), TooLarge: problem.New(crows.CodeTooLarge, "a hook takes %d bytes (MaxAttachmentBytes); send less, or raise it", most)}}
		id, err := view.Unattended.CallHook(r.Context(), strings.Trim(strings.TrimPrefix(r.URL.Path, "/hooks"), "/"), c.key(), c.admit)
		if err != nil {
			problem.Write(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusAccepted)
		_ = json.NewEncoder(w).Encode(map[string]string{"msg_id": id}) // the caller may be gone
	})
}

type call struct {
	r     *http.Request
	limit inflight.Limit
}

func (c call) key() string {
	if key := c.r.Header.Get("Idempotency-Key"); key != "" {
		return key
	}
	return c.r.Header.Get("X-GitHub-Delivery")
}

// admit reads no body for a caller who has neither the secret nor a signature.
func (c call) admit(secret string) ([]crows.Upload, error) {
	scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	bears := strings.EqualFold(scheme, "Bearer") && hmac.Equal([]byte(strings.TrimSpace(token)), []byte(secret))
	signature := c.r.Header.Get("X-Hub-Signature-256")
	if !bears && signature == "" {
		return nil, errNotAdmitted
	}
	body, err := c.limit.Read(c.r)
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	if !bears && !hmac.Equal([]byte(strings.ToLower(signature)), []byte("sha256="+hex.EncodeToString(mac.Sum(nil)))) {
		return nil, errNotAdmitted
	}
	return c.attachment(body), nil
}

// attachment gives a body as a file, and an empty one as none.
func (c call) attachment(body []byte) []crows.Upload {
	// GitHub's default is a form with the JSON in one field. curl calls any body a form.
	if field, ok := bytes.CutPrefix(body, []byte("payload=")); ok && c.r.Header.Get("X-GitHub-Delivery") != "" {
		if text, err := url.QueryUnescape(string(field)); err == nil {
			body = []byte(text)
		}
	}
	switch {
	case len(bytes.TrimSpace(body)) == 0:
		return nil
	case json.Valid(body):
		return []crows.Upload{{Name: "payload.json", Data: body}}
	default:
		return []crows.Upload{{Name: "payload", Data: body}}
	}
}
