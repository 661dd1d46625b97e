package web

import (
	_ "embed"
	"html/template"
	"net/http"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/auth"
)

//go:embed shell.html
var shellSource string

var shell = template.Must(template.New("shell").Parse(shellSource))

// screen is what shell.html is filled with.
type screen struct {
	Show    string // "app", "sign-in" or "not-found"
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
	switch {
	case r.URL.Query().Has("token"):
		signIn(w, r)
	case auth.Flock(r.Context()) == nil:
		screen{Show: "sign-in"}.write(w, r, http.StatusOK)
	default:
		screen{Show: "app"}.write(w, r, http.StatusOK)
	}
}

func serveNotFound(w http.ResponseWriter, r *http.Request) {
	screen{Show: "not-found"}.write(w, r, http.StatusNotFound)
}

// signIn trades the form's or the link's token for the cookie, and sends the browser to the same
// address without it.
func signIn(w http.ResponseWriter, r *http.Request) {
	err := auth.SignIn(w, r, r.FormValue("token"))
	switch {
	case err == nil:
		rest := *r.URL
		query := rest.Query()
		query.Del("token")
		rest.RawQuery = query.Encode()
		http.Redirect(w, r, auth.Base(r)+strings.TrimPrefix(rest.RequestURI(), "/"), http.StatusSeeOther)
	case crows.CodeOf(err) == crows.CodeUnauthorized:
		screen{Show: "sign-in", Problem: "That token is not known here. It may have been revoked; check it, or ask the owner for a new link."}.
			write(w, r, http.StatusUnauthorized)
	default:
		screen{Show: "sign-in", Problem: err.Error()}.write(w, r, http.StatusServiceUnavailable)
	}
}

func signOut(w http.ResponseWriter, r *http.Request) {
	auth.SignOut(w, r)
	http.Redirect(w, r, auth.Base(r), http.StatusSeeOther)
}
