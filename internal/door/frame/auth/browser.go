package auth

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"crows.example/crows/internal/nest/people"
)

const (
	cookieName    = "crows_session"
	sessionPrefix = "s:"
)

// SignIn trades a token for a session's cookie, or fails with crows.CodeUnauthorized. Like all functions
// of this package, it takes a request that a Gate has admitted.
func SignIn(w http.ResponseWriter, r *http.Request, token string) error {
	view, err := visitOf(r.Context()).gate.check(r.Context(), token)
	if err != nil {
		return err
	}
	secret, err := view.People.StartSession(r.Context(), strings.TrimSpace(token))
	if err != nil {
		return err
	}
	if err := endSession(r); err != nil { // the browser's earlier one
		return err
	}
	setCookie(w, r, sessionPrefix+secret, int(people.SessionLife.Seconds()))
	return nil
}

// SignOut ends the browser's session, and only then clears its cookie.
func SignOut(w http.ResponseWriter, r *http.Request) error {
	if err := endSession(r); err != nil {
		return err
	}
	setCookie(w, r, "", -1)
	return nil
}

func endSession(r *http.Request) error {
	if secret := sessionOf(r); secret != "" {
		return visitOf(r.Context()).gate.view.People.EndSession(r.Context(), secret)
	}
	return nil
}

// Base gives the path that the site's links start with: "/", or such as "/crows/".
func Base(r *http.Request) string { return address(r.Context()).EscapedPath() + "/" }

// URL gives the address that people use for one of the site's paths.
func URL(ctx context.Context, path string) string { return address(ctx).String() + path }

// Link gives the address at which a browser trades a token for the cookie.
func Link(ctx context.Context, token string) string {
	return URL(ctx, "/?token="+url.QueryEscape(token))
}

func setCookie(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	site := address(r.Context())
	http.SetCookie(w, &http.Cookie{
		Name:     cookieName,
		Value:    value,
		Path:     cmp.Or(site.EscapedPath(), "/"),
		MaxAge:   maxAge,
		HttpOnly: true,
		Secure:   site.Scheme == "https",
		// Strict would not send the cookie on the redirect after a link from a chat or a mail.
		SameSite: http.SameSiteLaxMode,
	})
}

// sessionOf gives the secret of the browser's session, or "".
func sessionOf(r *http.Request) string {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(cookie.Value, sessionPrefix)
}

// address gives the public URL or, where none is set, the address that the request came to.
func address(ctx context.Context) *url.URL {
	v := visitOf(ctx)
	switch r := v.request; {
	case v.gate.public.Host != "":
		return v.gate.public
	case r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https":
		return &url.URL{Scheme: "https", Host: r.Host}
	default:
		return &url.URL{Scheme: "http", Host: r.Host}
	}
}
