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
	renewed := cookieOf(t, s.do("GET", "/", "", asOwner)) // as the first release left it
	if strings.Contains(linked+renewed, token) {
		t.Fatalf("a cookie holds the token: %s, %s", linked, renewed)
	}
	s.do("POST", "/sign-out", "", linked)
	for cookie, want := range map[string]int{linked: http.StatusUnauthorized, renewed: http.StatusOK, asOwner: http.StatusOK} {
		if got := s.do("GET", "/page/approvals", "", cookie).Code; got != want {
			t.Errorf("%s got %d, want %d", cookie, got, want)
		}
	}
}
