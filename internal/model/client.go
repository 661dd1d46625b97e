package model

import (
	"io"
	"net"
	"net/http"
	"time"
)

const maxErrorBytes = 64 << 10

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

// HTTPClient is what an SDK sends its requests through. It turns a response that is no success
// into an error itself, since the SDKs read such a body without limit and know only their
// vendor's shape of it.
type HTTPClient struct{}

// Do sends a request.
func (HTTPClient) Do(request *http.Request) (*http.Response, error) {
	if request.GetBody != nil {
		// The SDKs wrap the body, and net/http sends the headers ahead of one that it cannot see into.
		body, err := request.GetBody()
		if err != nil {
			return nil, err
		}
		request.Body = body
	}
	response, err := client.Do(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status alone will do
	return nil, &rejection{response.StatusCode, response.Header, body}
}

type rejection struct {
	status int
	header http.Header
	body   []byte
}

func (r *rejection) Error() string { return http.StatusText(r.status) }
