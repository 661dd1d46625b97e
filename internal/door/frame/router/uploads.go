package router

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"crows.example/crows/internal/rules/jsonsize"
)

const (
	// A body is heavy once it is past either of these.
	lightBytes  = 1 << 20
	lightValues = 5000
	// uploadRoom is how many bytes of heavy bodies one person has read at a time. Decoding takes
	// several times as many, so without it a dozen posts, each within the limits, take a gigabyte.
	uploadRoom = 40 << 20
	// denseFactor is how much more a body weighs that is all values.
	denseFactor = 100
	// decodeTime is how long a body counts once it has arrived. Its request may then wait for minutes.
	decodeTime = 2 * time.Second
)

// uploads has each person's heavy bodies wait for their earlier ones. Nobody waits for another's.
type uploads struct {
	rooms sync.Map // of a person's name to *semaphore.Weighted
}

// pace gives a request a body that waits for room once it proves heavy. Call done when it is served.
func (u *uploads) pace(r *http.Request, who string) (done func()) {
	if r.ContentLength >= 0 && r.ContentLength <= lightValues {
		return func() {}
	}
	room, _ := u.rooms.LoadOrStore(who, semaphore.NewWeighted(uploadRoom))
	body := &pacedBody{ReadCloser: r.Body, room: room.(*semaphore.Weighted), size: uploadRoom, light: jsonsize.Limit{Most: lightValues}}
	if r.ContentLength > 0 {
		body.size = min(r.ContentLength, uploadRoom)
	}
	body.ctx, done = context.WithCancel(r.Context())
	r.Body = body
	return done
}

type pacedBody struct {
	io.ReadCloser

	ctx        context.Context // ends when the request is served
	room       *semaphore.Weighted
	size, read int64
	light      jsonsize.Limit
	leave      func() // set once it has room
}

func (b *pacedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	var refused error
	switch {
	case b.leave != nil:
	case !b.light.Takes(p[:n]):
		refused = b.enter(min(b.size*denseFactor, uploadRoom))
	case b.read > lightBytes:
		refused = b.enter(b.size)
	}
	if refused != nil {
		return 0, refused
	}
	if err != nil && b.leave != nil {
		time.AfterFunc(decodeTime, b.leave)
	}
	return n, err
}

func (b *pacedBody) enter(weight int64) error {
	if err := b.room.Acquire(b.ctx, weight); err != nil {
		return err
	}
	b.leave = sync.OnceFunc(func() { b.room.Release(weight) })
	context.AfterFunc(b.ctx, b.leave)
	return nil
}
