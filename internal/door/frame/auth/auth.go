// Package auth finds out who sent a request, and carries their view of the flock in its context.
// What that view may do is the flock's affair.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/nest/house"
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

// Admit checks the request's bearer token or, if it has none, its cookie. It gives the request as
// the rest of this package needs it, also beside the error that says why nobody is signed in.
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
