// Package router is the one place where doors are mounted behind the token check. It knows their
// paths and nothing else of them.
package router

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/nest/house"
)

// Options are the parts of a site.
type Options struct {
	Owner     *house.View // the owner's view
	Token     string      // the owner's
	PublicURL string      // the address that people use, if a proxy stands before this one

	API     http.Handler // under /api, for anyone who is signed in
	OpenAI  Door         // under /v1, likewise
	MCP     http.Handler // at /mcp, likewise
	Metrics http.Handler // at /metrics, for the owner
	Hooks   http.Handler // under /hooks, which have secrets of their own
	// Page gets every request that no other door takes, also from someone who is not signed in.
	Page http.Handler
}

// Door is a part of the site that needs a token.
type Door struct {
	http.Handler
	Refuse func(http.ResponseWriter, error) // in the shape that its clients read
}

type site struct {
	Options

	gate    *auth.Gate
	origins *http.CrossOriginProtection
	budget  inflight.Budget
	prefix  string // the public URL's path, with no final slash
}

// New gives the site. It panics on a PublicURL that the settings would have refused.
func New(o Options) http.Handler {
	origins := http.NewCrossOriginProtection()
	public, err := url.Parse(strings.TrimRight(o.PublicURL, "/"))
	if err == nil && public.Host != "" {
		// A proxy may change Host, which is what an Origin is otherwise compared with.
		err = origins.AddTrustedOrigin(public.Scheme + "://" + strings.ToLower(public.Host))
	}
	if err != nil {
		panic(fmt.Errorf("router: PublicURL: %w", err))
	}
	return &site{Options: o, gate: auth.New(o.Owner, o.Token, public), origins: origins, prefix: public.Path}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	// A proxy may or may not have taken the public path off.
	switch {
	case s.prefix == "":
		s.route(w, r)
	case r.URL.Path == s.prefix:
		home := url.URL{Path: s.prefix + "/", RawQuery: r.URL.RawQuery}
		http.Redirect(w, r, home.String(), http.StatusTemporaryRedirect)
	case strings.HasPrefix(r.URL.Path, s.prefix+"/"):
		http.StripPrefix(s.prefix, http.HandlerFunc(s.route)).ServeHTTP(w, r)
	default:
		s.route(w, r)
	}
}

func (s *site) route(w http.ResponseWriter, r *http.Request) {
	switch first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/"); first {
	case "api":
		s.enter(Door{s.API, problem.Write}, w, r)
	case "v1":
		s.enter(s.OpenAI, w, r)
	case "mcp":
		s.enter(Door{s.MCP, problem.Write}, w, r)
	case "metrics":
		s.enter(Door{forOwner(s.Metrics), problem.Write}, w, r)
	case "hooks":
		// Whoever calls is not known yet, so each hook has a share, under a name that no person can have.
		s.budget.Serve(path.Clean(r.URL.Path), s.Hooks, w, r)
	case "healthz":
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprintln(w, "ok")
	default:
		if s.origins.Check(r) != nil {
			problem.Write(w, errCrossOrigin)
			return
		}
		r, _ = s.gate.Admit(r) // the page has its own answer to auth.Refusal
		s.budget.Serve(caller(r), s.Page, w, r)
	}
}

var errCrossOrigin = problem.New(problem.CrossOrigin, "a page of another site sent this request; if that site is this server behind a proxy, set CROWS_PUBLIC_URL to its address")

func (s *site) enter(d Door, w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	var err error = errCrossOrigin
	if s.origins.Check(r) == nil {
		r, err = s.gate.Admit(r)
	}
	if err != nil {
		d.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { d.Refuse(w, err) })
	}
	s.budget.Serve(caller(r), d, w, r)
}

// caller gives the name of whoever is signed in. All others have one share of the budget, as "".
func caller(r *http.Request) string {
	if view := auth.View(r.Context()); view != nil {
		return view.Who
	}
	return ""
}

func forOwner(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if auth.View(r.Context()).Who != crows.Owner {
			problem.Write(w, problem.OwnerOnly)
			return
		}
		next.ServeHTTP(w, r)
	})
}
