// Package api holds the test that keeps the exported Go API from shrinking. docs/go-api.txt is the
// committed copy, one promise a line.
package api
