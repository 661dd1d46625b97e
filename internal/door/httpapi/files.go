package httpapi

import (
	"bytes"
	"context"

	"crows.example/crows/internal/nest/house"
)

func getAsFile(ctx context.Context, view *house.View, in *struct {
	Nest string `path:"nest"`
	ID   string `path:"id"`
	Kind string `path:"kind" doc:"docx, html, xlsx or md."`
}) (writer, error) {
	file, err := view.Log.As(ctx, in.Nest, in.ID, in.Kind)
	return download(file.Name, file.Type, file.Size, bytes.NewReader(file.Data)), err
}
