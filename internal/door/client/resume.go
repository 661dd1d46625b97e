package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/turn/wait"
)

const (
	// patience is how long a server may stay away, as for a restart, before a call gives up.
	patience   = time.Minute
	firstPause = 50 * time.Millisecond
	lastPause  = time.Second
)

// lostError says that no whole reply came, so a request may or may not have been carried out.
type lostError struct {
	server string
	cause  error
}

func (e *lostError) Error() string {
	return fmt.Sprintf("cannot reach the server at %s (%v); start it with `crows serve`, or check CROWS_URL", e.server, e.cause)
}

func (e *lostError) Unwrap() error { return e.cause }

func (c *Client) lost(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if e, ok := errors.AsType[*net.OpError](err); ok {
		err = e.Err
	}
	return &lostError{c.base, err}
}

// passing reports whether the same request may well succeed a moment later.
func passing(err error) bool {
	_, lost := errors.AsType[*lostError](err)
	return lost || crows.CodeOf(err) == crows.CodeUnavailable || crows.CodeOf(err) == crows.CodeFellBehind
}

// outage is one spell of failures. Its zero value has seen none.
type outage struct {
	since time.Time
	pause time.Duration
}

// outlast pauses after a passing failure and gives nil, for the caller to try again. Otherwise, or
// once patience has run out, it gives the error to end with.
func (c *Client) outlast(ctx context.Context, o *outage, err error) error {
	switch {
	case !passing(err):
		return err
	case o.since.IsZero():
		*o = outage{time.Now(), firstPause}
		c.report(err)
	case time.Since(o.since) > patience:
		return err
	default:
		o.pause = min(2*o.pause, lastPause)
	}
	return wait.For(ctx, o.pause)
}

func (c *Client) report(err error) {
	if c.OnOutage == nil || crows.CodeOf(err) == crows.CodeFellBehind {
		return
	}
	cause := err.Error()
	if lost, ok := errors.AsType[*lostError](err); ok {
		cause = fmt.Sprintf("lost the server (%v)", lost.cause)
	}
	c.outages.Do(func() { c.OnOutage(cause) })
}

// insist repeats a request that is safe to repeat until the server answers it.
func (c *Client) insist(ctx context.Context, try func() error) error {
	var o outage
	for {
		err := try()
		if err == nil {
			return nil
		}
		if err := c.outlast(ctx, &o, err); err != nil {
			return err
		}
	}
}
