package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"crows.example/crows/internal/testkit/modeltest"
)

// newReceiver takes notices at /good, refuses all others, and writes down each try.
func newReceiver(t *testing.T) (url string, tries *output) {
	tries = newOutput()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(tries, r.URL.Path+" "+string(body)+"\n")
		if r.URL.Path != "/good" {
			http.Error(w, r.URL.Path, http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, tries
}

func TestACommandSendsItsNoticeAndDoctorShowsWhatFailed(t *testing.T) {
	d := newDesk(t)
	url, tries := newReceiver(t)
	d.model.Script("m", modeltest.Reply{Text: "the answer"})
	d.run("nest", "list")
	d.write("crows.yaml", "notify: [{url: '"+url+"/good'}, {url: '"+url+"/the-secret'}, {url: '"+url+"/good', format: slack, nests: [genral]}]")
	d.run("ask", "@Hugin go")
	wantText(t, tries.String(), true, `/good {"type":"settled"`, "the answer")

	said := d.start("doctor").exits(1).stdout.String()
	wantText(t, said, true, "unsigned", "did you mean general", "1 notice not sent", "404 Not Found")
	wantText(t, said, false, "the-secret")
	wantText(t, tries.String(), false, `"type":"test"`)
	wantText(t, d.start("doctor", "--notify").exits(1).stdout.String(), true, "it took a test")
	wantText(t, tries.String(), true, `/good {"type":"test"`)
}

func TestAServerFollowsAChangeToNotify(t *testing.T) {
	d := newDesk(t)
	url, tries := newReceiver(t)
	d.model.Script("m", modeltest.Reply{Text: "the answer"})
	server, _ := d.serve()
	d.write("crows.yaml", "notify: [{url: '"+url+"/the-secret', format: ntfy}]")
	d.run("ask", "@Hugin one")
	server.says(server.stderr, "404 Not Found")
	d.write("crows.yaml", "notify: [{url: '"+url+"/good', format: ntfy}]")
	d.run("ask", "@Hugin two")
	tries.await("/good owner: @Hugin two")
	wantText(t, server.stderr.String(), false, "the-secret")
}
