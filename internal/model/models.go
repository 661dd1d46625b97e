package model

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"crows.example/crows"
)

const listTimeout = 20 * time.Second

// Models fetches a list of models, and gives their names in order.
func (s Server) Models(ctx context.Context, path string) ([]string, error) {
	x := s.begin(ctx, crows.Call{})
	defer x.end()
	x.Faults.Listing, x.Faults.ResponsesAPI = true, false
	x.WaitAtMost(listTimeout)
	whole, err := x.send(path, nil, maxEventBytes)
	if err != nil {
		return nil, err
	}
	var list struct {
		Object string
		Data   []struct{ ID string }
	}
	// Some servers leave out the object around the list. Ollama's empty list is null.
	if json.Unmarshal(whole, &list.Data) != nil && (json.Unmarshal(whole, &list) != nil || list.Data == nil && list.Object != "list") {
		return nil, x.Faults.NotAModel()
	}
	names := make([]string, len(list.Data))
	for i, model := range list.Data {
		names[i] = x.shown.redact(model.ID)
	}
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return slices.Compact(names), nil
}
