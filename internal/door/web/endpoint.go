package web

import (
	"net/http"
	"strconv"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/door/frame/wire"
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

// asJSON makes an endpoint of a function that gives the body of its reply.
func asJSON(get func(*http.Request, *house.View) (any, error)) endpoint {
	return func(w http.ResponseWriter, r *http.Request, view *house.View) error {
		body, err := get(r, view)
		if err == nil {
			wire.Write(w, http.StatusOK, body)
		}
		return err
	}
}

func getPreview(r *http.Request, view *house.View) (any, error) {
	n, err := strconv.Atoi(r.PathValue("n"))
	if err != nil {
		n = -1 // "answer"
	}
	html, err := view.Log.Preview(r.Context(), r.PathValue("nest"), r.PathValue("id"), n)
	return map[string]string{"html": html}, err
}

// shownApproval is an approval with what the page cannot work out for itself.
type shownApproval struct {
	crows.Approval

	// Arguments is text, since a script would round a long number as it parsed it.
	Arguments string `json:"arguments"`
}

func getApprovals(r *http.Request, view *house.View) (any, error) {
	approvals, err := view.Approvals.Approvals(r.Context())
	list := []shownApproval{}
	for _, a := range approvals {
		var arguments strings.Builder
		encoder := words.JSONEncoder(&arguments)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(a.Arguments); err != nil {
			return nil, err
		}
		list = append(list, shownApproval{a, arguments.String()})
	}
	return map[string]any{"approvals": list}, err
}
