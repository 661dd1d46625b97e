// Package browsertest holds the page's end-to-end tests: real Chromium against the whole server,
// with scripted models.
package browsertest
