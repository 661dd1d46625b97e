package httpapi_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"mime"
	"net/url"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/testkit/modeltest"
	"crows.example/crows/internal/testkit/sitetest"
)

func TestWhatIsReadCanBeSentBack(t *testing.T) {
	s := sitetest.New(t)
	s.Do("PUT crows/Hugin", `{"prompt":"p","lens":"l","strengths":["s"],"provider":"default","model":"m","temperature":0,"tools":["notes"]}`).Want(200, `"temperature":0`)
	ask(s, crows.Post{Body: "hi", Kind: crows.Say})
	for _, route := range []string{"PUT crows/hugin", "PUT crows/Quill", "PATCH nests/n"} {
		_, path, _ := strings.Cut(route, " ")
		before := s.Do("GET "+path, nil).Want(200).Text()
		wantEqual(t, route, s.Do(route, before).Want(200).Text(), before)
	}
	wantProblem(t, s.Do("PUT crows/Munin", s.Do("GET crows/Hugin", nil).Text()), 422, "invalid", "Munin", "Hugin")
}

func TestNamesInAnyScriptTravelInPaths(t *testing.T) {
	s := sitetest.New(t)
	for _, name := range []string{"Old Crow", "烏", "50% off?", "a+b#c", "x;y=z"} {
		path := url.PathEscape(name)
		s.Do("PUT crows/"+path, `{"prompt":"You sing."}`).Want(200)
		s.Do("POST nests", crows.Nest{Name: name, Members: []string{name}}).Want(201)
		s.Do("POST nests/"+path+"/messages?wait=1m", crows.Post{Body: "hi", To: name}).Want(201, `"nest":"`+name+`","author":"`+name+`"`)
		s.Do("DELETE nests/"+path, nil).Want(204)
		s.Do("DELETE crows/"+path, nil).Want(204)
		if _, err := s.Flock.Crow(t.Context(), name); crows.CodeOf(err) != crows.CodeNotFound {
			t.Errorf("%s was not deleted: %v", name, err)
		}
	}
	for _, path := range []string{"a%2Fb", "a%00b", "%FF"} {
		wantProblem(t, s.Do("PUT crows/"+path, `{"prompt":"You sing."}`), 422, "invalid")
	}
	wantProblem(t, s.Do("POST nests", `{"name":"N"}`), 409, "exists")
}

func TestAnEmptyListIsAList(t *testing.T) {
	s := sitetest.New(t)
	s.Do("PUT crows/Wren", `{"prompt":"You sing."}`).Want(200, `"strengths":[]`)
	s.Do("POST nests", `{"name":"bare"}`).Want(201, `"members":[]`)
	s.Person("ada").Do("GET nests", nil).Want(200, `{"nests":[]}`)
	for _, path := range []string{"nests/n/messages", "nests/n/pins", "search?q=nothing", "approvals", "people", "usage"} {
		if text := s.Do("GET "+path, nil).Want(200, "[]").Text(); strings.Contains(text, "null") || strings.Contains(text, "$schema") {
			t.Errorf("%s gives %s", path, text)
		}
	}
}

func TestPagesOfTheLog(t *testing.T) {
	s := sitetest.New(t)
	for range 5 {
		ask(s, crows.Post{Body: "note", Kind: crows.Say})
	}
	for query, want := range map[string]string{
		"":                 "[{1} {2} {3} {4} {5}] false",
		"limit=2":          "[{4} {5}] true",
		"after=0&limit=2":  "[{1} {2}] true",
		"after=3":          "[{4} {5}] false",
		"before=4&limit=2": "[{2} {3}] true",
	} {
		page := sitetest.JSON[struct {
			Messages []struct{ Seq int }
			More     bool
		}](s.Do("GET nests/n/messages?"+query, nil).Want(200))
		wantEqual(t, query, fmt.Sprint(page.Messages, page.More), want)
	}
	for _, query := range []string{"limit=0", "limit=1001", "after=-1", "before=x"} {
		name, _, _ := strings.Cut(query, "=")
		wantProblem(t, s.Do("GET nests/n/messages?"+query, nil), 422, "invalid", name)
	}
}

func TestPinSearchAndErase(t *testing.T) {
	s := sitetest.New(t)
	path := "nests/n/messages/" + ask(s, crows.Post{Body: "Crème brûlée, at 9!", Kind: crows.Say}).Message.ID
	s.Do("PUT "+path+"/pin", nil).Want(200)
	s.Do("GET nests/n/pins", nil).Want(200, "brûlée")
	s.Do("DELETE "+path+"/pin", nil).Want(200)
	wantEqual(t, "pinned", s.Log()[0].Pinned, false)

	search := "GET search?q=" + url.QueryEscape("BRÛLÉE crème")
	s.Do(search, nil).Want(200, "brûlée")
	s.Do(search+"&nest=general", nil).Want(200, `{"messages":[]}`)
	s.Do("DELETE "+path, nil).Want(200, `"erased":true`)
	s.Do(search, nil).Want(200, `{"messages":[]}`)
}

func TestABrowserNeverRunsAnAttachment(t *testing.T) {
	var picture bytes.Buffer
	s := sitetest.New(t)
	s.Must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	files := []crows.Upload{
		{Name: "page.html", Data: []byte("<!doctype html><script>alert(1)</script>")},
		{Name: "crème; brûlée.svg", Data: []byte(`<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>`)},
		{Name: "dot.png", Data: picture.Bytes()},
	}
	path := "GET nests/n/messages/" + ask(s, crows.Post{Body: "files", Kind: crows.Say, Attachments: files}).Message.ID + "/attachments/"
	for n, contentType := range []string{"text/plain; charset=utf-8", "text/plain; charset=utf-8", "image/png"} {
		reply := s.Do(path+fmt.Sprint(n), nil).Want(200)
		disposition, params, err := mime.ParseMediaType(reply.Header.Get("Content-Disposition"))
		s.Must(err)
		wantEqual(t, "bytes", reply.Text(), string(files[n].Data))
		wantEqual(t, "type", reply.Header.Get("Content-Type"), contentType)
		wantEqual(t, "disposition", disposition+" "+params["filename"], "attachment "+files[n].Name)
		wantEqual(t, "sniffing", reply.Header.Get("X-Content-Type-Options"), "nosniff")
		wantEqual(t, "policy", reply.Header.Get("Content-Security-Policy"), "sandbox; default-src 'none'")
	}
	for _, n := range []string{"3", "-1"} {
		wantProblem(t, s.Do(path+n, nil), 404, "not_found")
	}
}

func TestAnImportAddsMembers(t *testing.T) {
	s := sitetest.New(t)
	files := []crows.Upload{{Name: "Wren.md", Data: []byte("You sing.")}, {Name: "half.json", Data: []byte(`{"name": "Ha`)}}
	s.Do("POST import", map[string]any{"files": files, "nest": "n"}).Want(200, `"created":true`, `"failures":[{"file":"half.json"`)
	s.Do("GET nests/n", nil).Want(200, `"members":["Hugin","Munin","Wren"]`)
}

func TestANewPersonsTokenWorks(t *testing.T) {
	s := sitetest.New(t)
	ada := sitetest.JSON[wire.NewPerson](s.Do("POST people", `{"name":"ada"}`).Want(201))
	wantEqual(t, "link", ada.Link, "http://127.0.0.1/?token="+ada.Token)
	s.As(ada.Token).Do("GET me", nil).Want(200, `"name":"ada"`)
	if people := s.Do("GET people", nil).Want(200, "ada").Text(); strings.Contains(people, "token") {
		t.Errorf("the list shows %s", people)
	}
}

func TestASavedProviderIsUsedAtOnceAndKeepsItsKey(t *testing.T) {
	s, model := sitetest.New(t, withConnector(t)), modeltest.New(t)
	s.Do("GET me", nil).Want(200, `"has_model":false`)
	refused := s.Do("PUT providers/default", map[string]any{"base_url": model.URL, "key": "sk-secret"}).Want(422).Text()
	s.Do("PUT providers/default", map[string]string{"base_url": model.URL, "model": "m", "api_key": "sk-secret"}).Want(204)
	s.Do("GET me", nil).Want(200, `"has_model":true`)
	if shown := refused + s.Do("GET providers", nil).Want(200, `"has_key":true`).Text(); strings.Contains(shown, "sk-secret") {
		t.Errorf("the key is shown in %s", shown)
	}
	wantEqual(t, "replies", shape(ask(s, crows.Post{Body: "@Hugin hi"}).Replies), "Hugin:deliver ")
	wantEqual(t, "calls of the old brain", len(s.Brain.Calls()), 0)
}
