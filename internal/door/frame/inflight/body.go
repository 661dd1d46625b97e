package inflight

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/rules/jsonsize"
	"crows.example/crows/internal/rules/record"
)

const (
	// MaxValues bounds the items and fields of a JSON request. The longest history that an aside takes
	// is well within it.
	MaxValues = 100_000
	// valueWeight is how many bytes each of them counts as, since "{}," decodes to far more than three.
	valueWeight = 128
	// heaviest is the most that one body counts as, so that it fits beside a few light posts that wait.
	heaviest = bodyShare - 2<<20
)

var errTooManyValues = problem.New(crows.CodeTooLarge, "the request has more than %d items and fields; send shorter lists", MaxValues)

// Limit says which bodies a route takes.
type Limit struct {
	Bytes    int64
	TooLarge error // the answer to more
	JSON     bool  // it will be decoded
}

// PostLimit has room for any post within the guardrails, however its JSON is written. The flock
// checks the real sizes.
func PostLimit(g record.Limits) Limit {
	const (
		perTextByte = 6 // as \u001f
		perFileByte = 3 // 4/3 as base64, and twice that where an encoder writes / as \/
		rest        = 1 << 20
		most        = 1 << 40 // keeps a guardrail that means "no limit" from overflowing
	)
	return Limit{
		Bytes: perTextByte*min(int64(g.MaxBodyBytes), most) + perFileByte*min(int64(g.MaxAttachmentBytes), most) + rest,
		TooLarge: problem.New(crows.CodeTooLarge,
			"the request is too large: a text may have %d bytes (MaxBodyBytes) and its files together %d (MaxAttachmentBytes); send less, or raise those guardrails",
			g.MaxBodyBytes, g.MaxAttachmentBytes),
		JSON: true,
	}
}

// Read gives a request's body. A large one waits for room first, and holds it until the request is served.
func (l Limit) Read(r *http.Request) ([]byte, error) {
	if r.ContentLength > l.Bytes {
		return nil, l.TooLarge
	}
	e := exchangeOf(r.Context())
	var body bytes.Buffer
	if r.ContentLength <= lightBytes { // or unknown
		if err := e.receive(&body, r, lightBytes+1); err != nil {
			return nil, err
		}
	}
	if r.ContentLength > lightBytes || body.Len() > lightBytes {
		if err := l.readHeavy(e, &body, r); err != nil {
			return nil, err
		}
	}
	switch {
	case int64(body.Len()) > l.Bytes:
		return nil, l.TooLarge
	case l.JSON && !jsonsize.Fits(body.Bytes(), MaxValues):
		return nil, errTooManyValues
	}
	e.unread = false
	return body.Bytes(), nil
}

// readHeavy claims room for the worst that the body could be, and keeps what it turns out to need.
func (l Limit) readHeavy(e *exchange, body *bytes.Buffer, r *http.Request) error {
	most := r.ContentLength
	if most < 0 {
		most = min(l.Bytes, 1<<40)
	}
	if err := e.body.await(r.Context(), l.weight(most, most/2)); err != nil {
		return err
	}
	body.Grow(int(min(max(r.ContentLength, 0), bodyShare)) + bytes.MinRead)
	if err := e.receive(body, r, most+1); err != nil {
		return err
	}
	values := bytes.Count(body.Bytes(), []byte(",")) + bytes.Count(body.Bytes(), []byte("{")) + bytes.Count(body.Bytes(), []byte("["))
	e.body.resize(min(l.weight(int64(body.Len()), int64(values)), e.body.size))
	return nil
}

func (l Limit) weight(size, values int64) int64 {
	if l.JSON { // which is decoded twice: to check it, and to use it
		size = 2*size + valueWeight*min(values, MaxValues)
	}
	return min(size, heaviest)
}

// receive reads until the body ends or has a size.
func (e *exchange) receive(body *bytes.Buffer, r *http.Request, size int64) error {
	_ = e.conn.SetReadDeadline(time.Now().Add(patience))
	if _, err := body.ReadFrom(io.LimitReader(r.Body, size-int64(body.Len()))); err != nil {
		return problem.New(problem.Unreadable, "the request's body was cut short, or took over %.0f minutes to arrive; send it again", patience.Minutes())
	}
	_ = e.conn.SetReadDeadline(time.Time{})
	return nil
}

// Replay gives a body that has been read to a library that wants to read it. Closing it lets the bytes go.
func Replay(body []byte) io.ReadCloser { return replay{bytes.NewReader(body)} }

type replay struct{ *bytes.Reader }

func (r replay) Close() error {
	r.Reset(nil)
	return nil
}
