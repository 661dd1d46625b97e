package web

import (
	"net/http"

	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/words"
)

// endpoint serves a signed-in caller with their view of the flock. It returns an error only if it
// has written nothing.
type endpoint func(w http.ResponseWriter, r *http.Request, view *house.View) error

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refusal := auth.Refusal(r.Context()); refusal != nil {
		problem.Write(w, refusal)
	} else if err := inflight.Expect(r.Context(), inflight.PageBytes); err != nil {
		problem.Write(w, err)
	} else if err := e(w, r, auth.View(r.Context())); err != nil {
		problem.Write(w, err)
	}
}

func reply(w http.ResponseWriter, body any) error {
	w.Header().Set("Content-Type", "application/json")
	_ = words.JSONEncoder(w).Encode(body) // it can fail only if the reader has gone
	return nil
}
