package httpapi_test

import (
	"cmp"
	"testing"

	"go.uber.org/goleak"

	"crows.example/crows"
	"crows.example/crows/internal/config"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/testkit/sitetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// withConnector gives a site the provider routes, on an empty home.
func withConnector(t *testing.T) func(*sitetest.Setup) {
	t.Helper()
	settings, err := config.Load(config.Flags{Home: t.TempDir()}, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return func(s *sitetest.Setup) { s.Connector = config.NewConnector(settings) }
}

// ask posts to nest n, and waits.
func ask(s sitetest.Site, post crows.Post) crows.Thread {
	return threadOf(s.Do("POST nests/n/messages?wait=1m", post).Want(201, `"settled":true`))
}

func threadOf(reply *sitetest.Reply) crows.Thread { return sitetest.JSON[crows.Thread](reply) }

// shape gives each message as its author and its stall or kind.
func shape(messages []crows.Message) (text string) {
	for _, m := range messages {
		text += m.Author + ":" + cmp.Or(string(m.Stall), string(m.Kind)) + " "
	}
	return text
}

func wantProblem(t *testing.T, reply *sitetest.Reply, status int, code crows.Code, phrases ...string) {
	t.Helper()
	p := sitetest.JSON[problem.Problem](reply.Want(status, phrases...))
	if p.Code != code || p.Status != status || p.Title == "" || p.Detail == "" || reply.Header.Get("Content-Type") != problem.ContentType {
		t.Errorf("got %s as %s, want a problem with the code %s", reply.Text(), reply.Header.Get("Content-Type"), code)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
