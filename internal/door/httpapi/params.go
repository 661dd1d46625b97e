package httpapi

import (
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"crows.example/crows/internal/door/frame/wire"
)

type named struct {
	Name string `path:"name"`
}

type inNest struct {
	Nest string `path:"nest" doc:"Its name, or @ and its id."`
}

// toNamed and toNest are requests that carry a body.
type toNamed[B any] struct {
	Name string `path:"name"`
	Body B
}

type toNest[B any] struct {
	Nest string `path:"nest"`
	Body B
}

// atID names a message or a topic of a nest, and toID carries a body for one.
type atID struct {
	Nest string `path:"nest"`
	ID   string `path:"id"`
}

type toID[B any] struct {
	Nest string `path:"nest"`
	ID   string `path:"id"`
	Body B
}

// wait is how long a request may be held until its thread has settled.
type wait struct{ time.Duration }

func (w *wait) UnmarshalText(text []byte) (err error) {
	w.Duration, err = wire.ParseWait(string(text))
	return err
}

func (wait) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type:        huma.TypeString,
		Description: "Hold the reply until the thread has settled, for this long and at most 10m.",
		Examples:    []any{"30s"},
	}
}

// cursor is a seq that may be left out, which is not the same as 0.
type cursor struct {
	seq int64
	set bool
}

func (c *cursor) Receiver() reflect.Value    { return reflect.ValueOf(&c.seq).Elem() }
func (c *cursor) OnParamSet(set bool, _ any) { c.set = set }

func (cursor) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeInteger, Format: "int64", Minimum: new(0.0)}
}

func (c cursor) pointer() *int64 {
	if !c.set {
		return nil
	}
	return &c.seq
}
