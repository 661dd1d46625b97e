package inflight

import (
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
)

const (
	// A body or a write of up to lightBytes costs no more than its connection does, and is not counted.
	lightBytes = 16 << 10

	// ReplyBytes is the room for an ordinary reply.
	ReplyBytes = 1 << 20
	// PageBytes is the room for a page of messages, with its JSON.
	PageBytes = 8 << 20
	// downloadBytes is what a download holds of its file at a time, at most.
	downloadBytes = 1 << 20

	// patience is how long a request may wait for room, and then how long its body may take to arrive.
	patience = 2 * time.Minute
	// A reader must take writeBytes within writeTime. That outlasts a stream's pulse, because on HTTP/2
	// a deadline also ends a stream that is not writing.
	writeBytes = 64 << 10
	writeTime  = 30 * time.Second
)

var errNoRoom = problem.New(crows.CodeUnavailable, "the server is busy with large requests or replies, most likely your own; try again when they are done")

// exchange is one request's part of the budget, and the writer of its reply.
type exchange struct {
	http.ResponseWriter

	conn   *http.ResponseController // its errors are ignored: a handler that is called directly has no connection
	body   claim
	unread bool // a large body may still be arriving
	cutOff bool // it was refused meanwhile

	writing sync.Mutex
	reply   claim
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// Serve has a handler answer a request out of one caller's share. The rest of this package is for
// such handlers.
func (b *Budget) Serve(who string, h http.Handler, w http.ResponseWriter, r *http.Request) {
	e := &exchange{
		ResponseWriter: w,
		conn:           http.NewResponseController(w),
		body:           claim{budget: b, account: account{who, bodyShare}},
		reply:          claim{budget: b, account: account{who, replyShare}},
		unread:         r.ContentLength < 0 || r.ContentLength > lightBytes,
	}
	defer e.body.resize(0)
	defer e.reply.resize(0)
	h.ServeHTTP(e, r.WithContext(context.WithValue(r.Context(), exchangeKey{}, e)))
	// Many clients read nothing until they have sent everything, and would see a broken pipe in place
	// of the refusal. So the rest of the body is thrown away for a moment.
	if e.cutOff && e.conn.Flush() == nil && e.conn.SetReadDeadline(time.Now().Add(2*time.Second)) == nil {
		_, _ = io.Copy(io.Discard, r.Body)
	}
}

// Expect waits for room for a reply that is yet to be made. The room is held until the first write.
func Expect(ctx context.Context, size int64) error {
	return exchangeOf(ctx).reply.await(ctx, size)
}

// Pause gives back the room that Expect took, for a request that will now wait for the crows.
func Pause(ctx context.Context) { exchangeOf(ctx).reply.resize(0) }

// Download sends the headers at once, and a file piece by piece once there is room. If it cannot send
// all of it, the client learns that from the Content-Length.
func Download(ctx context.Context, file io.Reader) {
	e := exchangeOf(ctx)
	e.reply.resize(0)
	room := claim{budget: e.reply.budget, account: account{e.reply.account.who, downloadShare}}
	defer room.resize(0)
	if e.conn.Flush() == nil && room.await(ctx, downloadBytes) == nil {
		_, _ = io.Copy(e, file)
	}
}

func (e *exchange) WriteHeader(status int) {
	if e.cutOff = e.unread && status >= http.StatusBadRequest; e.cutOff {
		_ = e.conn.EnableFullDuplex()
		e.Header().Set("Connection", "close")
	}
	e.ResponseWriter.WriteHeader(status)
}

// Write counts what the reader has yet to take, and gives up on one that takes nothing.
func (e *exchange) Write(data []byte) (written int, err error) {
	e.writing.Lock()
	defer e.writing.Unlock()
	defer e.reply.resize(0)
	if len(data) > lightBytes {
		e.reply.resize(int64(len(data)))
	}
	for part := range slices.Chunk(data, writeBytes) {
		_ = e.conn.SetWriteDeadline(time.Now().Add(writeTime))
		n, err := e.ResponseWriter.Write(part)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// Unwrap is for http.ResponseController.
func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }
