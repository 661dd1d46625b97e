// Package hooks is the door for programs that have a hook's secret, and no token.
package hooks

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/unattended"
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
		c := &call{r: r, view: view, event: r.Header.Get("X-GitHub-Event"), delivery: r.Header.Get("X-GitHub-Delivery")}
		status, reply, err := c.serve(r.Context())
		if err != nil {
			problem.Write(w, err)
			return
		}
		wire.Write(w, status, reply)
	})
}

type call struct {
	r               *http.Request
	view            *house.View
	event, delivery string // as GitHub gives them

	waits bool          // the caller wants the answers
	wait  time.Duration // and will wait so long for them
}

// passedOver says why a call that was admitted starts nothing.
type passedOver string

func (p passedOver) Error() string { return string(p) }

func (c *call) serve(ctx context.Context) (status int, reply map[string]any, _ error) {
	id := strings.Trim(strings.TrimPrefix(c.r.URL.Path, "/hooks"), "/")
	thread, err := c.view.Unattended.CallHook(ctx, id, cmp.Or(c.r.Header.Get("Idempotency-Key"), c.delivery), c.admit)
	if why, ok := errors.AsType[passedOver](err); ok {
		return http.StatusOK, map[string]any{"skipped": why}, nil
	}
	first := thread.Message
	// GitHub repeats nothing by itself, so a person has pressed Redeliver to have it tried again.
	if err == nil && c.delivery != "" && thread.Retryable && !slices.ContainsFunc(thread.Replies, wasCancelled) {
		_, err = c.view.Threads.Retry(ctx, first.Nest, first.ID)
	}
	if err != nil || !c.waits {
		return http.StatusAccepted, map[string]any{"msg_id": first.ID}, err
	}
	inflight.Pause(ctx)
	ctx, cancel := context.WithTimeout(ctx, c.wait)
	defer cancel()
	thread, err = c.view.Watch.Wait(ctx, first.Nest, first.ID)
	answers := slices.DeleteFunc(thread.Replies, func(m crows.Message) bool { return m.Kind == crows.Request || m.Confirmation != "" })
	return http.StatusOK, map[string]any{"msg_id": first.ID, "settled": thread.Settled, "replies": answers}, err
}

func wasCancelled(m crows.Message) bool { return m.Stall == crows.StallCancelled }

// admit gives what a caller has sent, if the hook is to post for it.
func (c *call) admit(hook unattended.Hook) ([]crows.Upload, error) {
	body, err := c.read(hook.Secret)
	if err != nil {
		return nil, err
	}
	// GitHub's default is a form with the JSON in one field. curl calls any body a form.
	if field, ok := bytes.CutPrefix(body, []byte("payload=")); ok && c.event+c.delivery != "" {
		if text, err := url.QueryUnescape(string(field)); err == nil {
			body = []byte(text)
		}
	}
	if !hook.Takes(c.event, gjson.GetBytes(body, "action").Str) {
		return nil, passedOver("this hook posts for " + cmp.Or(strings.Join(hook.Events, ", "), "every event but ping") + ", as X-GitHub-Event and the payload's action name them")
	}
	if c.waits = hook.Answers && c.r.URL.Query().Has("wait"); c.waits {
		if c.wait, err = wire.ParseWait(c.r.URL.Query().Get("wait")); err != nil {
			return nil, problem.New(crows.CodeInvalid, "wait: %v", err)
		}
	}
	switch {
	case len(bytes.TrimSpace(body)) == 0:
		return nil, nil
	case !json.Valid(body):
		return []crows.Upload{{Name: "payload", Data: body}}, nil
	case c.event != "":
		const bytesPerToken = 2 // or more, even in JSON
		limits := c.view.Limits()
		body = trimPayload(body, min(limits.MaxAttachmentBytes, limits.ContextTokens*bytesPerToken))
	}
	return []crows.Upload{{Name: "payload.json", Data: body}}, nil
}

func (c *call) limit() inflight.Limit {
	most := c.view.Limits().MaxAttachmentBytes
	if c.event != "" {
		most = max(most, largestDelivery)
	}
	return inflight.Limit{Bytes: int64(most), TooLarge: problem.New(crows.CodeTooLarge, "a hook takes %d bytes; send less, or raise MaxAttachmentBytes", most)}
}

// read gives the body of a caller who has the secret. It reads none for one who has neither that nor a signature.
func (c *call) read(secret string) ([]byte, error) {
	scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	bears := strings.EqualFold(scheme, "Bearer") && hmac.Equal([]byte(strings.TrimSpace(token)), []byte(secret))
	signature := c.r.Header.Get("X-Hub-Signature-256")
	if !bears && signature == "" {
		return nil, errNotAdmitted
	}
	body, err := c.limit().Read(c.r)
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	if !bears && !hmac.Equal([]byte(strings.ToLower(signature)), []byte("sha256="+hex.EncodeToString(mac.Sum(nil)))) {
		return nil, errNotAdmitted
	}
	return body, nil
}
