package httpapi_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/testkit/sitetest"
)

// withPage mounts a page that signs in, signs out, and says what it was given.
func withPage(s *sitetest.Setup) {
	s.Page = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := r.URL.Query().Get("token"); token != "" {
			if err := auth.SignIn(w, r, token); err != nil {
				problem.Write(w, err)
				return
			}
		}
		if r.URL.Path == "/sign-out" {
			if err := auth.SignOut(w, r); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		}
		fmt.Fprintf(w, "path %s, base %s, signed in %t", r.URL.Path, auth.Base(r), auth.View(r.Context()) != nil)
	})
}

func behindProxy(s *sitetest.Setup) { s.PublicURL = "https://team.example/crows/" }

func TestOnlyHealthAndThePageNeedNoToken(t *testing.T) {
	s := sitetest.New(t, withPage)
	s.As("").Do("GET /healthz", nil).Want(200, "ok")
	s.As("").Do("GET /nests/n", nil).Want(200, "path /nests/n, base /, signed in false")
	s.Do("GET /", nil).Want(200, "signed in true")
	reply := s.As("").Do("GET no/such/route?token="+sitetest.Token, nil)
	wantProblem(t, reply, 401, "unauthorized", "Authorization: Bearer")
	wantEqual(t, "challenge", reply.Header.Get("WWW-Authenticate"), `Bearer realm="crows"`)
	s.With("Authorization", "bearer  "+sitetest.Token).Do("GET me", nil).Want(200)
}

func TestAnEmptyOwnersTokenLetsNobodyIn(t *testing.T) {
	s := sitetest.New(t, func(s *sitetest.Setup) { s.Token = "" })
	s.Do("GET me", nil).Want(401)
	s.With("Authorization", "Bearer ").Do("GET me", nil).Want(401)
}

func TestUnknownRoutesAndMethodsAreProblems(t *testing.T) {
	s := sitetest.New(t)
	for _, route := range []string{"GET nest", "GET nests/", "GET /api/v2/nests", "GET /api", "DELETE nests/n/messages/..", "POST nests//messages", "GET /metrics"} {
		wantProblem(t, s.Do(route, nil), 404, "not_found")
	}
	reply := s.Do("PUT nests/n", "{}")
	wantProblem(t, reply, 405, "method_not_allowed", "PATCH")
	wantEqual(t, "Allow", reply.Header.Get("Allow"), "GET, PATCH, DELETE")
}

func TestAClosedFlockIsUnavailable(t *testing.T) {
	s := sitetest.New(t)
	s.CloseFlock()
	wantProblem(t, s.Do("POST asides", `{"crow":"Hugin","post":{"body":"hi"}}`), 503, "unavailable")
}

func TestTheCookie(t *testing.T) {
	const token = `a "long"; odd, token é`
	s := sitetest.New(t, withPage, func(s *sitetest.Setup) { s.Token = token }).As("")
	if cookies := s.Do("GET /?token=wrong", nil).Want(401).Cookies(); len(cookies) > 0 {
		t.Fatalf("a wrong token got %v", cookies)
	}
	signIn := "GET /?token=" + url.QueryEscape(token)
	cookie := s.Do(signIn, nil).Want(200).Cookies()[0]
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure || cookie.Path != "/" {
		t.Errorf("got %v", cookie)
	}
	wantEqual(t, "Secure behind TLS", s.With("X-Forwarded-Proto", "https").Do(signIn, nil).Want(200).Cookies()[0].Secure, true)

	browser := s.With("Cookie", cookie.Name+"="+cookie.Value)
	browser.Do("GET me", nil).Want(200, `"owner":true`)
	browser.With("Authorization", "Basic dTpw").Do("GET me", nil).Want(200)
	browser.As("wrong").Do("GET me", nil).Want(401)
	wantEqual(t, "age after signing out", browser.Do("POST /sign-out", nil).Want(200).Cookies()[0].MaxAge, -1)
}

func TestOtherSitesCannotPost(t *testing.T) {
	s := sitetest.New(t, withPage, behindProxy).As("")
	s = s.With("Cookie", "crows_session="+s.Do("GET /?token="+sitetest.Token, nil).Cookies()[0].Value)
	const post = `{"body":"hi","kind":"say"}`
	for _, other := range []sitetest.Site{s.With("Origin", "https://other.example"), s.With("Origin", "null"), s.With("Sec-Fetch-Site", "same-site")} {
		for _, route := range []string{"POST nests/n/messages", "DELETE nests/n", "POST /mcp", "POST /sign-out"} {
			wantProblem(t, other.Do(route, post), 403, "cross_origin")
		}
		other.Do("POST /v1/chat/completions", post).Want(403, `{"error":{`)
	}
	wantEqual(t, "log", shape(s.Log()), "")
	s.With("Origin", "https://team.example").Do("POST nests/n/messages", post).Want(201)
	s.With("Origin", "http://127.0.0.1").Do("POST nests/n/messages", post).Want(201)
}

func TestAProxyMayOrMayNotStripThePath(t *testing.T) {
	s := sitetest.New(t, withPage, behindProxy)
	for _, prefix := range []string{"", "/crows"} {
		s.Do("GET "+prefix+"/healthz", nil).Want(200, "ok")
		s.Do("GET "+prefix+"/v1/models", nil).Want(200, "nest:n")
		s.Do("GET "+prefix+"/nests/n", nil).Want(200, "path /nests/n, base /crows/,")
		s.Do("PUT "+prefix+"/api/v1/crows/50%25%20off%3F", `{"prompt":"p"}`).Want(200, `"50% off?"`)
		cookie := s.Do("GET "+prefix+"/?token="+sitetest.Token, nil).Want(200).Cookies()[0]
		wantEqual(t, "cookie", fmt.Sprint(cookie.Path, " ", cookie.Secure), "/crows true")
	}
	s.Do("GET /crowsfoot", nil).Want(200, "path /crowsfoot,")
	wantEqual(t, "redirect", s.Do("GET /crows?token=t", nil).Want(307).Header.Get("Location"), "/crows/?token=t")
	s.Do("POST people", `{"name":"ada"}`).Want(201, `"link":"https://team.example/crows/?token=`)
	s.Do("GET openapi.json", nil).Want(200, `"servers":[{"url":"https://team.example/crows"}]`)
}
