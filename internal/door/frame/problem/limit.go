package problem

import (
	"errors"
	"io"
	"net/http"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/rules/jsonsize"
	"crows.example/crows/internal/rules/record"
)

// BodyTimeout is how long a request's body may take to arrive.
const BodyTimeout = 2 * time.Minute

// MaxValues bounds the items and fields of a JSON request. The longest history that an aside takes
// is well within it.
const MaxValues = 100_000

var errTooManyValues = New(crows.CodeTooLarge, "the request has more than %d items and fields; send shorter lists", MaxValues)

// Limit is the size of the largest body that is read, and the problem with a larger one.
type Limit struct {
	Bytes   int64
	Problem *Problem
}

// PostLimit has room for any post within the guardrails, however its JSON is written. The flock
// checks the real sizes.
func PostLimit(g record.Limits) *Limit {
	const (
		perTextByte = 6 // as \u001f
		perFileByte = 3 // 4/3 as base64, and twice that where an encoder writes / as \/
		rest        = 1 << 20
		most        = 1 << 40 // keeps a guardrail that means "no limit" from overflowing
	)
	return &Limit{
		Bytes: perTextByte*min(int64(g.MaxBodyBytes), most) + perFileByte*min(int64(g.MaxAttachmentBytes), most) + rest,
		Problem: New(crows.CodeTooLarge,
			"the request is too large: a text may have %d bytes (MaxBodyBytes) and its files together %d (MaxAttachmentBytes); send less, or raise those guardrails",
			g.MaxBodyBytes, g.MaxAttachmentBytes),
	}
}

// JSON bounds a request's body. Past MaxValues its error is a Problem, and the rest has been thrown
// away, for the reason that Refuse gives.
func (l *Limit) JSON(w http.ResponseWriter, r *http.Request) io.ReadCloser {
	body := http.MaxBytesReader(w, r.Body, l.Bytes)
	return jsonBody{body, jsonsize.Reader(body, MaxValues)}
}

type jsonBody struct {
	io.ReadCloser

	counted io.Reader
}

func (b jsonBody) Read(p []byte) (int, error) {
	n, err := b.counted.Read(p)
	if errors.Is(err, jsonsize.ErrTooMany) {
		_, _ = io.Copy(io.Discard, b.ReadCloser)
		err = errTooManyValues
	}
	return n, err
}

// Read gives a request's JSON body. If that is too large or does not arrive, it answers with write
// and reports false.
func (l *Limit) Read(w http.ResponseWriter, r *http.Request, write func(http.ResponseWriter, error)) ([]byte, bool) {
	if r.ContentLength > l.Bytes {
		l.Refuse(w, r, write)
		return nil, false
	}
	conn := http.NewResponseController(w)
	_ = conn.SetReadDeadline(time.Now().Add(BodyTimeout)) // a handler called in its own process has no connection
	body, err := io.ReadAll(l.JSON(w, r))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		write(w, l.Problem)
	case errors.Is(err, errTooManyValues):
		write(w, err)
	case err != nil:
		write(w, New(Unreadable, "the request's body was cut short, or took over %.0f minutes to arrive; send it again", BodyTimeout.Minutes()))
	default:
		_ = conn.SetReadDeadline(time.Time{})
	}
	return body, err == nil
}

// Refuse answers a request whose body is still arriving, then throws the body away for a moment.
// Many clients read nothing until they have sent everything, and would otherwise see a broken
// pipe in place of the reason.
func (l *Limit) Refuse(w http.ResponseWriter, r *http.Request, write func(http.ResponseWriter, error)) {
	conn := http.NewResponseController(w)
	_ = conn.EnableFullDuplex() // HTTP/2 always is
	w.Header().Set("Connection", "close")
	write(w, l.Problem)
	if conn.Flush() == nil && conn.SetReadDeadline(time.Now().Add(2*time.Second)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}
