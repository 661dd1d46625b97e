package postgres_test

import (
	"context"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/store/storetest"
	"crows.example/crows/internal/testkit/pgtest"
	"crows.example/crows/postgres"
)

func TestSigningOutOnOneServerEndsTheSessionOnAnother(t *testing.T) {
	url, ctx, f := pgtest.URL(t), t.Context(), storetest.Fixture{TB: t}
	server := func() *crows.Flock {
		store, err := postgres.Open(ctx, url)
		f.Must(err)
		flock, err := crows.New(store, nil, crows.DefaultGuardrails())
		f.Must(err)
		t.Cleanup(func() {
			f.Must(flock.Close(context.Background()))
			f.Must(store.Close())
		})
		return flock
	}
	here, there := server(), server()
	secret, err := here.View().People.StartSession(ctx, "token")
	f.Must(err)
	view, err := there.View().ResumeSession(ctx, secret, "token")
	f.Must(err)
	stream, err := view.Watch.Subscribe(ctx, "general", crows.FromNow)
	f.Must(err)
	defer stream.Close()

	f.Must(here.View().People.EndSession(ctx, secret))
	_, resumed := there.View().ResumeSession(ctx, secret, "token")
	_, streamed := stream.Next(ctx)
	f.Equal([]crows.Code{crows.CodeOf(resumed), crows.CodeOf(streamed)}, []crows.Code{crows.CodeUnauthorized, crows.CodeUnauthorized})
}
