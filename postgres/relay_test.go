package postgres

import (
	"context"
	"slices"
	"testing"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/store/storetest"
	"crows.example/crows/internal/testkit/pgtest"
)

// BenchmarkRelay times a relay from its post until it is settled, with a brain that answers at once
// and a PostgreSQL on loopback that waits for the disk. The relays are fresh, so that each is the
// same work.
func BenchmarkRelay(b *testing.B) {
	f := &storetest.Fixture{TB: b}
	ctx := b.Context()
	database, err := Open(ctx, pgtest.New(b).URL(b))
	f.Must(err)
	defer database.Close()
	flock, err := crows.New(database, crows.BrainFunc(func(_ context.Context, call crows.Call) (crows.Reply, error) {
		if call.Crow == crows.Quill {
			return crows.Reply{Text: `RELAY {"crow":"Hugin","task":"draft the tagline"}`}, nil
		}
		return crows.Reply{Text: "KIND: deliver\nBlack wings, bright ideas."}, nil
	}), crows.DefaultGuardrails())
	f.Must(err)
	defer flock.Close(ctx)

	var took []time.Duration
	for b.Loop() {
		began := time.Now()
		thread, err := flock.Post(ctx, "general", crows.Post{Body: "@Quill get Hugin to draft the tagline", Fresh: true, Wait: time.Minute})
		f.Must(err)
		took = append(took, time.Since(began))
		f.Equal([]any{len(thread.Replies), thread.Replies[1].Kind}, []any{2, crows.Deliver})
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}
