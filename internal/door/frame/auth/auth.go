// Package auth finds out who sent a request, and carries their view of the flock in its context.
// What that view may do is the flock's affair.
package auth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/nest/people"
)

// Gate checks tokens. It is safe for concurrent use.
type Gate struct {
	view   *house.View
	owner  string // their token
	public *url.URL
}

// New gives a gate to the owner's view of a flock. public is the address that people use, with no
// final slash; an empty URL stands for whichever address a request came to.
func New(view *house.View, ownerToken string, public *url.URL) *Gate {
	return &Gate{view: view, owner: ownerToken, public: public}
}

// Admit checks the request's bearer token or, without one, its cookie. The rest of this package needs the request
// that it returns, so it returns one even with the error that says why nobody is signed in.
func (g *Gate) Admit(r *http.Request) (*http.Request, error) {
	view, err := g.identify(r)
	return r.WithContext(context.WithValue(r.Context(), visitKey{}, visit{g, r, view, err})), err
}

func (g *Gate) identify(r *http.Request) (*house.View, error) {
	// Another scheme is a proxy's own, such as Basic, and says nothing about us.
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return g.check(r.Context(), token)
	}
	if secret := sessionOf(r); secret != "" {
		return g.view.ResumeSession(r.Context(), secret, g.owner)
	}
	return nil, ErrNoToken
}

// ErrNoToken refuses a request that has neither a bearer token nor the cookie.
var ErrNoToken = &crows.Error{
	Code:    crows.CodeUnauthorized,
	Message: "no token was sent; send the owner's (the file named token in CROWS_HOME) or a person's, as the header Authorization: Bearer TOKEN",
}

func (g *Gate) check(ctx context.Context, token string) (*house.View, error) {
	if token = strings.TrimSpace(token); token == "" {
		return nil, ErrNoToken
	}
	// Comparing digests hides the token's length too.
	digest, owners := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(g.owner))
	if subtle.ConstantTimeCompare(digest[:], owners[:]) == 1 {
		return g.view, nil
	}
	return g.view.SignIn(ctx, token)
}

// visit is what a request's context carries.
type visit struct {
	gate    *Gate
	request *http.Request
	view    *house.View
	refusal error
}

type visitKey struct{}

func visitOf(ctx context.Context) visit {
	v, _ := ctx.Value(visitKey{}).(visit)
	return v
}

// View gives the caller's view of the flock, or nil if nobody is signed in.
func View(ctx context.Context) *house.View { return visitOf(ctx).view }

// Refusal says why nobody is signed in, or gives nil. Unless its code is crows.CodeUnauthorized,
// the token could not be checked and may be good.
func Refusal(ctx context.Context) error { return visitOf(ctx).refusal }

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
