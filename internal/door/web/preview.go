package web

import (
	"net/http"
	"strconv"

	"crows.example/crows/internal/nest/house"
)

func servePreview(w http.ResponseWriter, r *http.Request, view *house.View) error {
	n, err := strconv.Atoi(r.PathValue("n"))
	if err != nil {
		n = -1 // "answer"
	}
	html, err := view.Log.Preview(r.Context(), r.PathValue("nest"), r.PathValue("id"), n)
	if err != nil {
		return err
	}
	return reply(w, map[string]string{"html": html})
}
