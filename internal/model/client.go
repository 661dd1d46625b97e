package model

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"net/http"
	"strings"
	"time"
)

// messagesVersion is the version of Anthropic's API that package anthropic speaks.
const messagesVersion = "2026-10-21"

// client is shared by all brains, so that a rebuilt brain keeps its connections.
var client = &http.Client{
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		// The default of 2 would make most calls of a busy flock dial anew.
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     90 * time.Second,
		// A short prompt and its headers leave in one packet.
		WriteBufferSize: 8 << 10,
		// A proxy that compresses a stream holds it back.
		DisableCompression: true,
	},
	// Go would let the key follow to another port, a subdomain or plain HTTP.
	CheckRedirect: func(next *http.Request, via []*http.Request) error {
		first := via[0]
		if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(via) > 3 {
			return http.ErrUseLastResponse
		}
		return nil
	},
}

// do makes a request: a POST of the body, or without one a GET.
func (s Server) do(ctx context.Context, path string, body []byte) (*http.Response, error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, s.BaseURL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	path, query, _ := strings.Cut(path, "?")
	request.URL.Path = cmp.Or(request.URL.Path, "/") // or the joined path would not start with one
	request.URL = request.URL.JoinPath(path)
	request.URL.RawQuery = strings.Trim(request.URL.RawQuery+"&"+query, "&")
	request.Header.Set("User-Agent", "crows")
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if s.MessagesAPI {
		request.Header.Set("Anthropic-Version", messagesVersion)
	}
	if s.Key != "" {
		request.Header.Set("Authorization", "Bearer "+s.Key)
	}
	for name, value := range s.headers {
		request.Header.Set(name, value)
	}
	return client.Do(request)
}
