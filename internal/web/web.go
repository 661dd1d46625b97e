// Package web is the page: its shell, its scripts and styles, and the few endpoints that only it uses.
package web

import "net/http"

// Options is what the page needs to know of the server.
type Options struct{}

// New gives the page, to be mounted at / behind the site's authentication.
func New(Options) http.Handler {
	return http.NewServeMux()
}
