package hooks_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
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

// delivery is a payload in GitHub's shape, cut down.
const delivery = `{"action": "opened", "issue": {"url": "https://api.github.com/repos/a/b/issues/1", "html_url": "https://github.com/a/b/issues/1",
	"labels_url": "https://git.example/api/v3/labels{/name}", "title": "the oven is cold", "body": "https://api.github.com/ is down", "_links": {"self": {}},
	"user": {"login": "baker", "id": 7, "node_id": "U7", "type": "User"}},
	"sender": {"login": "baker", "id": 7, "node_id": "U7", "type": "User", "site_admin": true}}`

func triage(t *testing.T, form string) (owner, github sitetest.Site, route string) {
	owner = sitetest.New(t)
	hook := sitetest.JSON[struct{ ID, Secret string }](owner.Do("PUT nests/n/hooks/in", `{"post": {"body": "@Hugin triage this"}`+form+`}`).Want(200))
	return owner, owner.As(hook.Secret).With("X-GitHub-Event", "issues"), "POST /hooks/" + hook.ID
}

func payloadOf(owner sitetest.Site) string {
	return owner.Do("GET nests/n/messages/"+owner.Log()[0].ID+"/attachments/0", nil).Want(200).Text()
}

func TestOnlyTheChosenEventsPost(t *testing.T) {
	owner, github, route := triage(t, `, "events": ["Issues.Opened", "push"]`)
	github.As("wrong").With("X-GitHub-Event", "ping").Do(route, "{}").Want(401)
	for event, payload := range map[string]string{"ping": "{}", "issues": `{"action": "labeled"}`, "pull_request": delivery, "": delivery} {
		github.With("X-GitHub-Event", event).Do(route, payload).Want(200, "Issues.Opened, push")
	}
	want.Equal(t, "stored", len(owner.Log()), 0)
	want.Holds(t, github.Do(route+"?wait=1m", "payload="+url.QueryEscape(delivery)).Want(202).Text(), "!replies")
	github.With("X-GitHub-Event", "push").Do(route, "{}").Want(202)
	want.Equal(t, "payload", payloadOf(owner), `{"action":"opened","issue":{"html_url":"https://github.com/a/b/issues/1","title":"the oven is cold",`+
		`"body":"https://api.github.com/ is down","user":{"login":"baker","id":7,"type":"User"}},"sender":{"same_as":"issue.user","login":"baker","site_admin":true}}`)

	owner.Do("PUT nests/n/hooks/in", `{"post": {"body": "hi"}, "events": ["issues opened"]}`).Want(422, "issues.opened")
	owner.Do("PUT nests/n/hooks/in", `{"post": {"body": "hi"}}`).Want(200)
	github.With("X-GitHub-Event", "ping").Do(route, "{}").Want(200, "every event but ping")
}

func TestTheLargestPayloadIsTakenAndSaysWhatIsLeftOut(t *testing.T) {
	owner, github, route := triage(t, "")
	commits := make([]string, 40_001)
	for i := range commits {
		commits[i] = fmt.Sprintf(`{"author": {"name": "Ada Baker", "email": "ada@bakery.example", "username": "ada"}, "message": "%s%d"}`, strings.Repeat("knead ", 85), i)
	}
	github.Do(route, `{"commits": [`+strings.Join(commits, ",")+`], "ref": "main"}`).Want(202)
	want.Holds(t, payloadOf(owner), `{"same_as":"commits.0.author","name":"Ada Baker"}`, `"(39981 more are left out)"],"ref":"main"}`)
}

func TestACallerGetsItsAnswersAndCanRedeliverAfterAStall(t *testing.T) {
	owner, github, route := triage(t, `, "answers": true`)
	owner.Brain.Script("Hugin", func(context.Context, crows.Call) (crows.Reply, error) {
		return crows.Reply{}, &crows.Fault{Kind: crows.FaultRefused}
	}, sitetest.Says("a bug"))
	github = github.With("X-GitHub-Delivery", "1")
	github.Do(route+"?wait=soon", delivery).Want(422, "30s")
	want.Holds(t, github.Do(route+"?wait=1m", delivery).Want(200).Text(), `"settled":true`, `"stall":"refused"`, "!a bug")
	for range 2 {
		want.Holds(t, github.Do(route+"?wait=1m", delivery).Want(200).Text(), `"settled":true`, "a bug", "!triage this")
	}
	want.Equal(t, "calls and messages", []int{len(owner.Brain.Calls()), len(owner.Log())}, []int{2, 3})
	github.Do(route, delivery).Want(202)
}
