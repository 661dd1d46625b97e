package httpapi_test

import (
	"bufio"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/sitetest"
)

const relay = `RELAY {"crow":"Hugin","task":"draft the tagline"}`

func TestAPostGivesItsThread(t *testing.T) {
	s := sitetest.New(t)
	s.Brain.Script("Quill", sitetest.Says(relay))
	thread := ask(s, crows.Post{Body: "@Quill get Hugin to draft the tagline"})
	wantEqual(t, "replies", shape(thread.Replies), "Quill:request Hugin:deliver ")
	wantEqual(t, "log", shape(s.Log()), "owner:request Quill:request Hugin:deliver ")
	s.Do("GET nests/n/messages/"+thread.Replies[1].ID, nil).Want(200, `{"message":{"msg_id":"`+thread.Message.ID)
	s.Do("GET nests/n/messages/"+thread.Message.ID+"/trace", nil).Want(200, `"reply":"RELAY {`, `"crow":"Hugin"`)
	s.Do("GET usage?days=1", nil).Want(200, `"calls":2`, `"input_tokens":20`)
}

func TestAPlanStoresNothing(t *testing.T) {
	s := sitetest.New(t)
	for _, post := range []string{`{"body":"@all well?"}`, `{"mode":"conspiracy"}`} {
		s.Do("POST nests/n/plan", post).Want(200, `"asked":["Hugin","Munin"]`, `"calls":2`)
	}
	wantEqual(t, "log", shape(s.Log()), "")
}

func TestRefusedPostsSayWhyAndStoreNothing(t *testing.T) {
	s := sitetest.New(t)
	for _, c := range []struct {
		query, body string
		status      int
		code        crows.Code
		phrase      string
	}{
		{"", `{"body":`, 400, "unreadable", "unexpected end"},
		{"", ``, 400, "unreadable", "JSON object"},
		{"", `body=hi`, 400, "unreadable", "JSON object"},
		{"", `{"body":"a"}{"body":"b"}`, 400, "unreadable", "after top-level value"},
		{"", "{\"body\":\"cr\xe8me\"}", 400, "unreadable", "UTF-8"},
		{"", `["hi"]`, 422, "invalid", "expected object"},
		{"", `null`, 422, "invalid", "expected object"},
		{"", `{}`, 422, "invalid", "the field body is missing"},
		{"", `{"body":" \n"}`, 422, "invalid", ""},
		{"", `{"body":7}`, 422, "invalid", "body: expected string"},
		{"", `{"body":"hi","author":"Quill"}`, 422, "invalid", "author: there is no such field"},
		{"", `{"body":"hi","Body":"ho"}`, 422, "invalid", "Body: there is no such field"},
		{"", `{"body":"hi","kind":"deliver"}`, 422, "invalid", "say, request"},
		{"", `{"body":"@all hi","invited":1.5}`, 422, "invalid", "invited: expected integer"},
		{"", `{"body":"@all hi","invited":1e30}`, 422, "invalid", "invited: expected a whole number"},
		{"", `{"body":"hi","attachments":[{"name":"a","data":"not base64"}]}`, 422, "invalid", "base64"},
		{"", `{"body":"hi","attachments":[{"name":"a.bin","data":"AAECAwQ="}]}`, 422, "unsupported_attachment", "a.bin"},
		{"", `{"body":"@Hugn hi"}`, 422, "unknown_crow", "Hugin"},
		{"", `{"body":"` + strings.Repeat("x", 300_000) + `"}`, 413, "too_large", "MaxBodyBytes"},
		{"?wait=soon", `{"body":"hi"}`, 422, "invalid", "such as 30s"},
		{"?wait=-1s", `{"body":"hi"}`, 422, "invalid", "such as 30s"},
	} {
		wantProblem(t, s.Do("POST nests/n/messages"+c.query, c.body), c.status, c.code, c.phrase)
	}
	wantEqual(t, "log", shape(s.Log()), "")
}

func TestABodyIsReadAsPeopleSendIt(t *testing.T) {
	s := sitetest.New(t)
	s.With("Content-Type", "application/x-www-form-urlencoded").Do("POST nests/n/messages", `{"body":"from curl","kind":"say"}`).Want(201)
	s.With("Accept", "text/html").Do("POST nests/n/messages", "\uFEFF{\"body\":\"<b>&\",\r\n\"kind\":\"say\",\"to\":null}\r\n").Want(201, `"<b>&"`)
	wantEqual(t, "log", shape(s.Log()), "owner:say owner:say ")
}

func smallLimits(s *sitetest.Setup) {
	s.Guardrails.MaxBodyBytes, s.Guardrails.MaxAttachmentBytes = 256<<10, 768<<10
}

func TestTheLimitsCountContentAndNotItsEncoding(t *testing.T) {
	s := sitetest.New(t, smallLimits)
	post := func(text, file int) *sitetest.Reply {
		data := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("?", file)))
		return s.Do("POST nests/n/messages", fmt.Sprintf(`{"kind":"say","body":"%s","attachments":[{"name":"a.txt","data":"%s"}]}`,
			strings.Repeat(`\u003c`, text), strings.ReplaceAll(data, "/", `\/`)))
	}
	post(256<<10, 768<<10).Want(201)
	wantProblem(t, post(256<<10+1, 1), 413, "too_large", "MaxBodyBytes")
	wantProblem(t, post(1, 768<<10+1), 413, "too_large", "MaxAttachmentBytes")
	wantEqual(t, "log", shape(s.Log()), "owner:say ")
}

func TestABodyOfUnknownLengthIsCutOff(t *testing.T) {
	s := sitetest.New(t, smallLimits)
	request := httptest.NewRequest("POST", "/api/v1/nests/n/messages", io.MultiReader(strings.NewReader(strings.Repeat(" ", 6<<20))))
	request.Header.Set("Authorization", "Bearer "+sitetest.Token)
	got := httptest.NewRecorder()
	s.Handler.ServeHTTP(got, request)
	if got.Code != 413 || !strings.Contains(got.Body.String(), "MaxAttachmentBytes") {
		t.Errorf("got %d %s", got.Code, got.Body)
	}
}

func TestAClientThatSendsEverythingFirstStillHearsTooLarge(t *testing.T) {
	s := sitetest.New(t, smallLimits)
	server := httptest.NewServer(s.Handler)
	defer server.Close()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	s.Must(err)
	defer conn.Close()
	request, err := http.NewRequest("POST", server.URL+"/api/v1/nests/n/messages", strings.NewReader(strings.Repeat(" ", 16<<20)))
	s.Must(err)
	request.Header.Set("Authorization", "Bearer "+sitetest.Token)
	s.Must(request.Write(conn))
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	s.Must(err)
	defer response.Body.Close()
	wantEqual(t, "status", response.StatusCode, 413)
}

func TestARepeatedKeyPostsOnce(t *testing.T) {
	s := sitetest.New(t).With("Idempotency-Key", "k1")
	first, again := ask(s, crows.Post{Body: "@Hugin hi"}), ask(s, crows.Post{Body: "@Hugin hi"})
	wantEqual(t, "message", again.Message.ID, first.Message.ID)
	wantProblem(t, s.Do("POST nests/n/messages", `{"body":"@Hugin ho"}`), 409, "conflict")
	wantEqual(t, "log", shape(s.Log()), "owner:request Hugin:deliver ")
}

func TestAFullBacklogAsksForPatience(t *testing.T) {
	s := sitetest.New(t, func(s *sitetest.Setup) { s.Guardrails.MaxBacklog = 1 })
	s.Brain.Script("Hugin", sitetest.Pauses("", nil, ""))
	s.Do("POST nests/n/messages", `{"body":"@Hugin one"}`).Want(201, `"replies":[]`, `"settled":false`)
	reply := s.Do("POST nests/n/messages", `{"body":"@Hugin two"}`)
	wantProblem(t, reply, 429, "backlog_full")
	wantEqual(t, "Retry-After", reply.Header.Get("Retry-After"), "5")
}

func TestAWaitEndsInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sitetest.New(t, func(s *sitetest.Setup) { s.Guardrails.TurnTimeout = 24 * time.Hour })
		s.Brain.Script("Hugin", sitetest.Pauses("", nil, ""))
		start := time.Now()
		id := threadOf(s.Do("POST nests/n/messages?wait=3m", `{"body":"@Hugin go"}`).Want(201, `"settled":false`)).Message.ID
		wantEqual(t, "the wait", time.Since(start), 3*time.Minute)
		s.Do("GET nests/n/messages/"+id+"?wait=9h", nil).Want(200, `"settled":false`)
		wantEqual(t, "both waits", time.Since(start), 13*time.Minute)
	})
}

func TestHangingUpCancelsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, resume := sitetest.New(t), make(chan struct{})
		s.Brain.Script("Hugin", sitetest.Pauses("", resume, "here"))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := s.Send(ctx, "POST nests/n/messages?wait=1m", `{"body":"@Hugin go"}`); err == nil {
			t.Fatal("the reply did not wait")
		}
		synctest.Wait()
		close(resume)
		s.Do("GET nests/n/messages/"+s.Log()[0].ID+"?wait=1m", nil).Want(200, `"body":"here"`)
	})
}

func TestAStoredPostIsAcknowledgedWhateverEndsItsWait(t *testing.T) {
	for name, end := range map[string]func(sitetest.Site){
		"the flock closes":    sitetest.Site.CloseFlock,
		"the nest is deleted": func(s sitetest.Site) { _ = s.Flock.DeleteNest(context.Background(), "n") },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, start := sitetest.New(t), time.Now()
				s.Brain.Script("Hugin", sitetest.Pauses("", nil, ""))
				time.AfterFunc(time.Second, func() { end(s) })
				s.Do("POST nests/n/messages?wait=1m", `{"body":"@Hugin go"}`).Want(201, `"settled":false`)
				wantEqual(t, "the wait", time.Since(start), time.Second)
			})
		})
	}
}

func TestCancelAndRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sitetest.New(t)
		s.Brain.Script("Hugin", sitetest.Pauses("", nil, ""))
		path := "nests/n/messages/" + threadOf(s.Do("POST nests/n/messages?wait=1s", `{"body":"@Hugin go"}`)).Message.ID
		wantEqual(t, "cancelled", shape(threadOf(s.Do("POST "+path+"/cancel?wait=1m", nil)).Replies), "Hugin:cancelled ")
		wantEqual(t, "retried", shape(threadOf(s.Do("POST "+path+"/retry?wait=1m", nil)).Replies), "Hugin:cancelled Hugin:deliver ")
	})
}

func TestAnApprovalLetsAToolRun(t *testing.T) {
	for _, allow := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			s := sitetest.New(t, func(s *sitetest.Setup) { s.Plugs.Tools = sitetest.Tools{} })
			s.Do("PUT crows/Hugin", `{"prompt":"You write.","tools":["notes"]}`).Want(200)
			s.Brain.Script("Hugin", sitetest.UsesTool(""))
			id := threadOf(s.Do("POST nests/n/messages?wait=1s", `{"body":"@Hugin go"}`)).Message.ID
			waiting := sitetest.JSON[struct{ Approvals []crows.Approval }](s.Do("GET approvals", nil).Want(200, `"arguments":{"text":"hi"}`))
			route := "POST approvals/" + waiting.Approvals[0].ID
			wantProblem(t, s.Do(route, `{}`), 422, "invalid", "allow")
			s.Do(route, map[string]bool{"allow": allow}).Want(204)
			s.Do("GET nests/n/messages/"+id+"?wait=1m", nil).Want(200, `"settled":true`)
			chat := s.Brain.Calls()[1].Chat
			wantEqual(t, "the tool ran", chat[len(chat)-1].ToolResults[0].Text == "written", allow)
		})
	}
}
