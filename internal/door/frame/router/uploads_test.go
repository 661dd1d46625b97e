package router

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestHeavyBodiesWaitOnlyForThatPersonsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var u uploads
		large, dense := strings.Repeat("x", lightBytes+1), "["+strings.Repeat("0,", lightValues)+"0]"
		// Each is of unknown length, and so counts as the largest.
		send := func(who, body string, wantWait time.Duration) (done func()) {
			t.Helper()
			r := httptest.NewRequest(http.MethodPost, "/", io.MultiReader(strings.NewReader(body)))
			done = u.pace(r, who)
			start := time.Now()
			if n, err := io.Copy(io.Discard, r.Body); n != int64(len(body)) || err != nil || time.Since(start) != wantWait {
				t.Errorf("read %d of %d after %s, want after %s: %v", n, len(body), time.Since(start), wantWait, err)
			}
			return done
		}
		defer send("ada", large, 0)()
		send("ada", large[1:], 0)()
		send("bo", large, 0)()
		send("ada", large, decodeTime)()
		defer send("ada", dense, 0)()
		send("ada", dense, decodeTime)()
	})
}
