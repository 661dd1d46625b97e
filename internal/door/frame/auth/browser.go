package auth

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"
)

const (
	cookieName = "crows_session"
	cookieLife = 365 * 24 * time.Hour
)

// SignIn trades a token for the cookie, or fails with crows.CodeUnauthorized. Like all functions
// of this package, it takes a request that a Gate has admitted.
func SignIn(w http.ResponseWriter, r *http.Request, token string) error {
	if _, err := visitOf(r.Context()).gate.check(r.Context(), token); err != nil {
		return err
	}
	// The owner may choose a token with characters that a cookie cannot hold.
	setCookie(w, r, url.QueryEscape(token), int(cookieLife.Seconds()))
	return nil
}

// SignOut clears the cookie.
func SignOut(w http.ResponseWriter, r *http.Request) { setCookie(w, r, "", -1) }

// Base gives the path that the site's links start with: "/", or such as "/crows/".
func Base(r *http.Request) string { return address(r.Context()).EscapedPath() + "/" }

// Link gives the address at which a browser trades a token for the cookie.
func Link(ctx context.Context, token string) string {
	return address(ctx).String() + "/?token=" + url.QueryEscape(token)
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

func cookieToken(r *http.Request) string {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return ""
	}
	token, _ := url.QueryUnescape(cookie.Value) // what we did not write is no token
	return token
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
