package hooks_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/url"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/sitetest"
	"crows.example/crows/internal/testkit/want"
)

func newHook(t *testing.T) (owner sitetest.Site, route, secret string) {
	owner = sitetest.New(t, func(s *sitetest.Setup) {
		s.Guardrails.MaxAttachmentBytes, s.PublicURL = 4096, "https://crows.example/x"
	})
	hook := sitetest.JSON[struct{ URL, Secret string }](owner.Do("PUT nests/n/hooks/in", `{"post": {"body": "arrived"}}`).Want(200))
	_, err := owner.Flock.UpdateNest(t.Context(), "n", crows.NestPatch{Quiet: new(true)})
	owner.Must(err)
	return owner, "POST " + strings.TrimPrefix(hook.URL, "https://crows.example"), hook.Secret
}

func TestOnlyTheSecretAdmits(t *testing.T) {
	owner, route, secret := newHook(t)
	const payload = `{"title": "@Hugin the oven"}`
	form := "payload=" + url.QueryEscape(payload)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(form))
	github := owner.As("").With("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil))).With("X-GitHub-Delivery", "1")

	for _, caller := range []sitetest.Site{owner, owner.As(""), owner.As(secret + "x"), github, github.With("X-Hub-Signature-256", "sha256=")} {
		caller.Do(route, "other").Want(401)
	}
	owner.As(secret).Do("GET nests", nil).Want(401)
	owner.As(secret).Do(route+"x", "hi").Want(404)
	owner.As(secret).Do(strings.Replace(route, "POST", "GET", 1), nil).Want(405)
	want.Holds(t, owner.Do("GET nests/n/hooks", nil).Text(), `"in"`, "!"+secret)
	want.Equal(t, "stored", len(owner.Log()), 0)

	first := github.Do(route, form).Want(202).Text()
	want.Equal(t, "again", github.Do(route, form).Want(202).Text(), first)
	m := owner.Log()[0]
	want.Equal(t, "message", []any{len(owner.Log()), m.Hook, m.Kind, m.Attachments[0].Name}, []any{1, "in", crows.Say, "payload.json"})
	owner.Do("GET nests/n/messages/"+m.ID+"/attachments/0", nil).Want(200, payload)
}

func TestLimits(t *testing.T) {
	owner, route, secret := newHook(t)
	caller, long := owner.As(secret), strings.Repeat("x", 4097)
	caller.Do(route, long).Want(413, "MaxAttachmentBytes")
	caller.Do(route, io.MultiReader(strings.NewReader(long))).Want(413)
	caller.Do(route, "\x00\x01\x02\xff").Want(422)
	caller.Do(route, long[1:]).Want(202)
	for range 59 {
		caller.Do(route, nil).Want(202)
	}
	want.Equal(t, "Retry-After", caller.Do(route, nil).Want(429, "too_fast").Header.Get("Retry-After"), "5")
	want.Equal(t, "stored", len(owner.Log()), 60)
}
