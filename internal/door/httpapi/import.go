package httpapi

import (
	"context"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/files/personafile"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/record"
)

func (a *api) importRoutes() {
	serve(a, op{id: "importCrows", route: "POST /import", summary: "Add or update crows from persona files", owner: true, limit: importLimit}, importCrows)
	serve(a, op{id: "siftFiles", route: "POST /import/sift", summary: "Say which files of a folder to import, by their names", owner: true, limit: importLimit}, siftFiles)
}

// importLimit leaves room for base64, which adds a third.
func importLimit(record.Limits) inflight.Limit {
	return inflight.Limit{
		Bytes:    personafile.MaxRequestBytes * 3 / 2,
		JSON:     true,
		TooLarge: problem.New(crows.CodeTooLarge, "the files are over %d MiB together; import them in several goes", personafile.MaxRequestBytes>>20),
	}
}

type importForm personafile.Request

func importCrows(ctx context.Context, view *house.View, in *struct{ Body importForm }) (personafile.Report, error) {
	return personafile.Import(ctx, view, personafile.Request(in.Body))
}

type siftForm struct {
	Files []personafile.Candidate `json:"files"`
}

func siftFiles(_ context.Context, _ *house.View, in *struct{ Body siftForm }) (personafile.Sifted, error) {
	return personafile.Sift(in.Body.Files), nil
}
