package tools

import (
	"errors"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/rules/jsonsize"
)

const maxRedirects = 3

// remote reaches a server over streamable HTTP. It keeps no stream open between calls.
func remote(address string, headers map[string]string) mcp.Transport {
	return &mcp.StreamableClientTransport{
		Endpoint:             address,
		HTTPClient:           &http.Client{Transport: withHeaders(headers), CheckRedirect: stayOnSite},
		DisableStandaloneSSE: true,
	}
}

// stayOnSite follows /mcp to /mcp/, but takes the headers to no address that the user did not choose.
func stayOnSite(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		return errors.New("it redirects to " + next.URL.Scheme + "://" + next.URL.Host + ", which its url must name to be used")
	}
	if len(earlier) > maxRedirects {
		return errors.New("it redirects in a circle")
	}
	return nil
}

// withHeaders adds its headers to each request, and bounds each response.
type withHeaders map[string]string

func (headers withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = &boundedBody{Closer: response.Body, source: jsonsize.Reader(response.Body, maxMessageValues)}
	}
	return response, err
}

type boundedBody struct {
	io.Closer

	source io.Reader
	read   int
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.read += n
	if b.read > maxMessageBytes || errors.Is(err, jsonsize.ErrTooMany) {
		return n, errOversized
	}
	return n, err
}
