package web_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func cookieOf(t *testing.T, w *httptest.ResponseRecorder) string {
	t.Helper()
	cookie, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	must(t, err)
	return "Cookie: crows_session=" + cookie.Value
}

func TestSigningOutEndsThatSessionAlone(t *testing.T) {
	s := newSite(t, "")
	linked := cookieOf(t, s.do("GET", "/?token="+token, ""))
	other := cookieOf(t, s.do("GET", "/?token="+token, ""))
	if strings.Contains(linked+other, token) {
		t.Fatalf("a cookie holds the token: %s, %s", linked, other)
	}
	s.do("POST", "/sign-out", "", linked)
	for cookie, want := range map[string]int{linked: http.StatusUnauthorized, other: http.StatusOK, "Cookie: crows_session=" + token: http.StatusUnauthorized} {
		if got := s.do("GET", "/page/approvals", "", cookie).Code; got != want {
			t.Errorf("%s got %d, want %d", cookie, got, want)
		}
	}
}
