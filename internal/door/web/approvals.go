package web

import (
	"net/http"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/words"
)

// shownApproval is an approval with what the page cannot work out for itself.
type shownApproval struct {
	crows.Approval

	// Arguments is text, since a script would round a long number as it parsed it.
	Arguments string `json:"arguments"`
}

func serveApprovals(w http.ResponseWriter, r *http.Request, view *house.View) error {
	approvals, err := view.Approvals.Approvals(r.Context())
	if err != nil {
		return err
	}
	list := []shownApproval{}
	for _, a := range approvals {
		var arguments strings.Builder
		encoder := words.JSONEncoder(&arguments)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(a.Arguments); err != nil {
			return err
		}
		list = append(list, shownApproval{a, arguments.String()})
	}
	return reply(w, map[string]any{"approvals": list})
}
