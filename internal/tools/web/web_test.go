package web

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"
)

// Nothing connects to these addresses: they are only sorted.
func TestIsPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "1.1.1.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::1.1.1.1",
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254 172.16.0.0
			172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:100.64.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1
			2002:a00:1:: 2606:4700::1%eth0 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
}

// serve gives the host:port of a server on loopback.
func serve(t *testing.T, handle http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func client(t *testing.T, config Config) *Client {
	t.Helper()
	c, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestOnlyWhatIsAllowedIsReached(t *testing.T) {
	private := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was reached", r.Host) })
	allowed := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "http://"+private, http.StatusFound) })
	c := client(t, Config{Allow: []string{allowed}, SearchURL: "http://" + private})
	_, port, _ := strings.Cut(private, ":")
	for _, host := range []string{private, allowed, allowed + "@" + private, "localhost:" + port, "[::ffff:127.0.0.1]:" + port} {
		if _, err := c.fetch(t.Context(), "http://"+host); !errors.Is(err, ErrNotPublic) || !strings.Contains(err.Error(), "web.allow") {
			t.Errorf("%s: got %v", host, err)
		}
	}
	if _, err := client(t, Config{SearchURL: "http://" + allowed}).search(t.Context(), "rye"); !errors.Is(err, ErrNotPublic) {
		t.Errorf("a search that is redirected: got %v", err)
	}
	if c.pages.Transport.(*http.Transport).Proxy != nil { // Go would use none for loopback anyway
		t.Error("a proxy would connect unchecked")
	}
}

func TestFetch(t *testing.T) {
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/rye.php", http.StatusMovedPermanently)
		case "/rye.php":
			w.Header().Set("Content-Type", "text/html; charset=koi8-r")
			fmt.Fprint(w, "<script>track()</script><h1>Rye</h1>\xd2\xcf\xd6\xd8")
		case "/":
			fmt.Fprint(w, "Plain")
		case "/download":
			slides, _ := os.ReadFile("../../files/extract/testdata/plans.pptx")
			_, _ = w.Write(slides)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/endless":
			w.Header().Set("Content-Encoding", "gzip")
			out, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			for err := error(nil); err == nil; {
				_, err = out.Write(make([]byte, 1<<20))
			}
		case "/slow":
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		default:
			http.NotFound(w, r)
		}
	})
	c := client(t, Config{Allow: []string{host}})
	for path, want := range map[string]string{
		"/moved":    "{http://" + host + "/rye.php [{Rye # Rye\n\nрожь}]}",
		"":          "{line 1 Plain}",
		"/download": "{slide 2 Annex",
		"/loop":     "redirects more than 10 times",
		"/endless":  "larger than 20 MiB",
		"/gone":     "answers 404 Not Found",
	} {
		if got := fmt.Sprint(c.fetch(t.Context(), "http://me:secret@"+host+path)); !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	c.limit = 20 * time.Millisecond
	for address, want := range map[string]string{"http://" + host + "/slow": "more than 20ms", "ftp://" + host: "https://", host: "https://"} {
		if _, err := c.fetch(t.Context(), address); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", address, err, want)
		}
	}
}

func TestSearch(t *testing.T) {
	answers := map[string]string{
		"rye & spelt": `{"results": [{"url": "magnet:?x"}, {"url": "https://a.example", "title": "Rye\nbread", "content": null}]}`,
		"many":        `{"results": [` + strings.Repeat(`{"url": "http://a.example"},`, 99) + `{}]}`,
		"nothing":     `{"results": [], "unresponsive_engines": []}`,
		"down":        `{"results": [], "unresponsive_engines": [["brave", "timeout"]]}`,
		"page":        `<html>`,
		"wikipedia":   `{"results": [], "infoboxes": [{"infobox": "Rye", "id": "https://w.example/Rye", "content": "A grass."}]}`,
		"busy":        "Too Many Requests",
	}
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answer := answers[r.FormValue("q")]
		if answer == "" || r.URL.Path != "/sx/search" || r.FormValue("format") != "json" || r.FormValue("language") != "nb" {
			w.WriteHeader(http.StatusForbidden)
		} else if r.FormValue("q") == "busy" || !strings.Contains(r.Header.Get("Accept"), "text/html") || r.Header.Get("Accept-Language") == "" {
			w.WriteHeader(http.StatusTooManyRequests) // as its limiter does
		}
		_, _ = io.WriteString(w, answer)
	})
	for _, path := range []string{"/sx", "/sx/", "/sx/search"} {
		c := client(t, Config{SearchURL: "http://" + host + path + "?language=nb"})
		for query, want := range map[string]string{
			"rye & spelt": "[{https://a.example Rye bread }] <nil>",
			"many":        "[" + strings.Repeat("{http://a.example  } ", 9) + "{http://a.example  }]",
			"nothing":     "[] <nil>",
			"down":        "brave: timeout",
			"page":        "does not answer as a SearXNG",
			"wikipedia":   "[{https://w.example/Rye Rye A grass.}] <nil>",
			"busy":        "pass_ip",
			"refused":     "add json to search.formats",
			" ":           "query is empty",
		} {
			if got := fmt.Sprint(c.search(t.Context(), query)); !strings.Contains(got, want) {
				t.Errorf("%s at %s: got %q, want %q", query, path, got, want)
			}
		}
	}
}

func TestABadConfigurationNamesItsKey(t *testing.T) {
	for key, config := range map[string]Config{"web.allow": {Allow: []string{"http://wiki.example"}}, "web.search_url": {SearchURL: "searx.example"}} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
