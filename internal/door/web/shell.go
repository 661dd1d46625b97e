package web

import (
	_ "embed"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/problem"
)

//go:embed shell.html
var shellSource string

var shell = template.Must(template.New("shell").Parse(shellSource))

// screen is what shell.html is filled with.
type screen struct {
	Show    string // "app", "sign-in", "unavailable" or "not-found"
	Problem string
	Base    string
	Theme   string
	Assets  *bundle
}

func (s screen) write(w http.ResponseWriter, r *http.Request, status int) {
	s.Base, s.Assets = auth.Base(r), assets()
	// The theme is a cookie so that the first paint already has it.
	if theme, err := r.Cookie("crows_theme"); err == nil {
		s.Theme = theme.Value
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = shell.Execute(w, s) // it fails only if the reader has gone
}

func serveShell(w http.ResponseWriter, r *http.Request) {
	switch refusal := auth.Refusal(r.Context()); {
	case r.URL.Query().Has("token"):
		signIn(w, r)
	case refusal == nil:
		screen{Show: "app"}.write(w, r, http.StatusOK)
	case errors.Is(refusal, auth.ErrNoToken):
		screen{Show: "sign-in"}.write(w, r, http.StatusOK)
	default:
		refuse(w, r, refusal, "You were signed out. If your link no longer works, ask the owner for a new link.")
	}
}

// refuse says that a token is unknown, unless it could not be checked: it may then be good.
func refuse(w http.ResponseWriter, r *http.Request, refusal error, unknown string) {
	if crows.CodeOf(refusal) == crows.CodeUnauthorized {
		screen{Show: "sign-in", Problem: unknown}.write(w, r, http.StatusUnauthorized)
	} else {
		screen{Show: "unavailable", Problem: refusal.Error()}.write(w, r, http.StatusServiceUnavailable)
	}
}

func serveNotFound(w http.ResponseWriter, r *http.Request) {
	screen{Show: "not-found"}.write(w, r, http.StatusNotFound)
}

// maxSignInBytes is ample for a link. Anyone may send this form, so it is kept too small to need counting.
const maxSignInBytes = 8 << 10

// signIn trades the form's or the link's token for the cookie, and sends the browser to the same
// address without it.
func signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInBytes)
	token := r.FormValue("token")
	// People are given a link, so that is what they paste.
	if link, err := url.Parse(strings.TrimSpace(token)); err == nil && link.IsAbs() && link.Query().Has("token") {
		token = link.Query().Get("token")
	}
	if err := auth.SignIn(w, r, token); err != nil {
		refuse(w, r, err, "That token is not known here. It may have been revoked; check it, or ask the owner for a new link.")
		return
	}
	rest := *r.URL
	query := rest.Query()
	query.Del("token")
	rest.RawQuery = query.Encode()
	http.Redirect(w, r, auth.Base(r)+strings.TrimPrefix(rest.RequestURI(), "/"), http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	if err := auth.SignOut(w, r); err != nil {
		problem.Write(w, err)
		return
	}
	http.Redirect(w, r, auth.Base(r), http.StatusSeeOther)
}
