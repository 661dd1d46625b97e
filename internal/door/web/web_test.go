package web_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/router"
	"crows.example/crows/internal/door/web"
	"crows.example/crows/sqlite"
)

const token = "the-owners-token"

type site struct {
	t       *testing.T
	store   io.Closer
	flock   *crows.Flock
	handler http.Handler
}

func newSite(t *testing.T, publicURL string) site {
	store, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "crows.db"))
	must(t, err)
	brain := crows.BrainFunc(func(context.Context, crows.Call) (crows.Reply, error) { return crows.Reply{Text: "**caw**"}, nil })
	flock, err := crows.New(store, brain, crows.DefaultGuardrails())
	must(t, err)
	t.Cleanup(func() {
		must(t, flock.Close(context.Background()))
		must(t, store.Close())
	})
	return site{t, store, flock, router.New(router.Options{Owner: flock.View(), Token: token, PublicURL: publicURL, Page: web.New()})}
}

// do sends a request, with headers given as "Name: value".
func (s site) do(method, target, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "http://127.0.0.1"+target, strings.NewReader(body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	return w
}

const (
	asOwner = "Authorization: Bearer " + token
	asForm  = "Content-Type: application/x-www-form-urlencoded"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSigningInKeepsTheAddressAndDropsTheToken(t *testing.T) {
	s := newSite(t, "http://127.0.0.1/crows")
	for _, w := range []*httptest.ResponseRecorder{
		s.do("GET", "/crows/nests/a%20%3F?at=n1m2&token="+token, ""),
		s.do("POST", "/crows/nests/a%20%3F?at=n1m2", "token=+"+token+"%0A", asForm),
		s.do("POST", "/crows/nests/a%20%3F?at=n1m2&token=stale", "token="+token, asForm),
		s.do("POST", "/crows/nests/a%20%3F?at=n1m2", "token="+url.QueryEscape("http://127.0.0.1/crows/?token="+token), asForm),
	} {
		if w.Code != http.StatusSeeOther || w.Header().Get("Location") != "/crows/nests/a%20%3F?at=n1m2" {
			t.Errorf("%d to %s", w.Code, w.Header().Get("Location"))
		}
		if cookie := w.Header().Get("Set-Cookie"); !strings.Contains(cookie, "HttpOnly") || !strings.Contains(cookie, "SameSite=Lax") {
			t.Errorf("the cookie is %q", cookie)
		}
	}
}

func TestSignInsThatAreRefused(t *testing.T) {
	s := newSite(t, "")
	for want, w := range map[int]*httptest.ResponseRecorder{
		http.StatusUnauthorized: s.do("GET", "/?token=wrong", ""),
		http.StatusForbidden:    s.do("POST", "/", "token="+token, asForm, "Sec-Fetch-Site: cross-site"),
	} {
		if w.Code != want || w.Header().Get("Set-Cookie") != "" {
			t.Errorf("got %d with the cookie %q, want %d", w.Code, w.Header().Get("Set-Cookie"), want)
		}
	}
}

func TestAStoreThatIsDownSignsNobodyOut(t *testing.T) {
	s := newSite(t, "")
	guest, err := s.flock.AddPerson(t.Context(), "guest")
	must(t, err)
	must(t, s.store.Close())
	for _, address := range []string{"/nests/general", "/page/nests/general/log"} {
		w := s.do("GET", address, "", "Authorization: Bearer "+guest)
		if w.Code != http.StatusServiceUnavailable || strings.Contains(w.Body.String(), "Sign in") {
			t.Errorf("%s gives %d: %s", address, w.Code, w.Body)
		}
	}
}

func TestEveryScreenHasAStrictPolicy(t *testing.T) {
	s := newSite(t, "")
	for want, w := range map[string]*httptest.ResponseRecorder{
		"Sign in":            s.do("GET", "/nests/general", ""),
		"js/main.js":         s.do("GET", "/nests/general", "", asOwner),
		"Nothing nests here": s.do("GET", "/nowhere", "", asOwner),
	} {
		policy := w.Header().Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || regexp.MustCompile(`unsafe|\*|:`).MatchString(policy) || !strings.Contains(w.Body.String(), want) {
			t.Errorf("want %q under a strict policy, got %q and\n%s", want, policy, w.Body)
		}
	}
}

func (s site) assetDir() string {
	return "/" + regexp.MustCompile(`assets/\w+/`).FindString(s.do("GET", "/", "").Body.String())
}

func TestScriptAndStyleAreUnder150KBCompressed(t *testing.T) {
	s := newSite(t, "")
	files := []string{"page.css"}
	must(t, filepath.WalkDir("assets/js", func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, strings.TrimPrefix(filepath.ToSlash(path), "assets/"))
		}
		return err
	}))
	total := 0
	for _, file := range files {
		w := s.do("GET", s.assetDir()+file, "", "Accept-Encoding: gzip")
		total += w.Body.Len()
		unzipped, err := gzip.NewReader(w.Body)
		must(t, err)
		content, err := io.ReadAll(unzipped)
		must(t, err)
		if plain := s.do("GET", s.assetDir()+file, ""); plain.Body.String() != string(content) {
			t.Errorf("%s differs when it is compressed", file)
		}
	}
	if t.Logf("%d files, %d bytes", len(files), total); total >= 150_000 {
		t.Error("that is over the budget")
	}
}

func TestAssetsAreCachedOnlyUnderTheirOwnVersion(t *testing.T) {
	s := newSite(t, "")
	first := s.do("GET", s.assetDir()+"js/main.js", "")
	if !strings.Contains(first.Header().Get("Cache-Control"), "immutable") {
		t.Errorf("it is sent with %v", first.Header())
	}
	if again := s.do("GET", s.assetDir()+"js/main.js", "", "If-None-Match: "+first.Header().Get("ETag")); again.Code != http.StatusNotModified {
		t.Errorf("its ETag gives %d", again.Code)
	}
	if old := s.do("GET", "/assets/older/js/main.js", ""); old.Code != http.StatusOK || old.Header().Get("Cache-Control") != "no-store" {
		t.Errorf("another version gives %d with %v", old.Code, old.Header())
	}
}

func TestThePagesEndpointsKeepToTheCallersNests(t *testing.T) {
	s := newSite(t, "")
	thread, err := s.flock.Post(t.Context(), "general", crows.Post{Kind: crows.Say, Body: "a secret"})
	must(t, err)
	outsider, err := s.flock.AddPerson(t.Context(), "outsider")
	must(t, err)
	for _, route := range []string{"log", "threads/" + thread.Message.ID, "events?after=0"} {
		for cookie, want := range map[string]int{"": http.StatusUnauthorized, outsider: http.StatusNotFound} {
			if w := s.do("GET", "/page/nests/general/"+route, "", "Authorization: Bearer "+cookie); w.Code != want {
				t.Errorf("%s gives %d, want %d: %s", route, w.Code, want, w.Body)
			}
		}
	}
	if w := s.do("GET", "/page/nests/general/log?upto=last", "", asOwner); w.Code != http.StatusUnprocessableEntity {
		t.Errorf("a seq that is no number gives %d", w.Code)
	}
}

func TestAPageOfTheLogBringsTheQuestionsOfItsAnswers(t *testing.T) {
	s := newSite(t, "")
	for range 2 {
		thread, err := s.flock.Post(t.Context(), "general", crows.Post{Body: "@Hugin @Munin caw"})
		must(t, err)
		_, err = s.flock.Wait(t.Context(), "general", thread.Message.ID)
		must(t, err)
	}
	for range 49 {
		_, err := s.flock.Post(t.Context(), "general", crows.Post{Kind: crows.Say, Body: "filler"})
		must(t, err)
	}
	var page struct {
		Messages []struct {
			Seq  int
			HTML string
		}
		Low, High, Latest int
	}
	must(t, json.Unmarshal(s.do("GET", "/page/nests/general/log", "", asOwner).Body.Bytes(), &page))
	if page.Low != 4 || page.High != 55 || page.Latest != 55 || len(page.Messages) != 52 || page.Messages[0].Seq != 4 {
		t.Errorf("got %+v, want the newest 50, and 4 and 5 from the thread of the first", page)
	}
	if got := page.Messages[1].HTML; got != "<p><strong>caw</strong></p>" {
		t.Errorf("an answer's HTML is %s", got)
	}
}
