// Package web is the page: its shell, its scripts and styles, and the few endpoints that only it
// uses. Those, under /page, give what /api/v1 gives, made ready to show; they change together
// with the scripts and are promised to nobody else.
package web

import "net/http"

// policy lets the page use its own files and its own server, and nothing else.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'self'; frame-ancestors 'none'"

// New gives the page. It takes every request that an auth.Gate has seen, signed in or not.
func New() http.Handler {
	mux := http.NewServeMux()
	// No screen is at /crows: that is the likeliest prefix, and a proxy may or may not have stripped it.
	for _, screen := range []string{"{$}", "nests/{nest}", "documents/{nest}", "personas", "personas/{crow}", "workflows", "workflows/{name}", "people", "about", "usage", "model", "limits"} {
		mux.HandleFunc("GET /"+screen, serveShell)
		// The sign-in form is sent to the address that showed it, so a permalink outlives signing in.
		mux.HandleFunc("POST /"+screen, signIn)
	}
	mux.HandleFunc("POST /sign-out", signOut)
	mux.HandleFunc("GET /assets/{version}/{file...}", serveAsset)
	mux.Handle("GET /page/approvals", asJSON(getApprovals))
	mux.Handle("GET /page/nests/{nest}/log", asJSON(getLog))
	mux.Handle("GET /page/nests/{nest}/threads/{id}", asJSON(getThread))
	mux.Handle("GET /page/nests/{nest}/threads/{id}/progress", asJSON(getProgress))
	mux.Handle("GET /page/nests/{nest}/topics/{id}/inherited", asJSON(getInherited))
	mux.Handle("GET /page/nests/{nest}/messages/{id}/preview/{n}", asJSON(getPreview))
	mux.Handle("GET /page/nests/{nest}/events", endpoint(serveEvents))
	mux.HandleFunc("/", serveNotFound)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		// Under no-referrer a form is sent with "Origin: null", which looks cross-origin.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}
