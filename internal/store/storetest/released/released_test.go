package released

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"crows.example/crows"
	"crows.example/crows/internal/nest/messages"
	"crows.example/crows/internal/store"
	"crows.example/crows/internal/store/storetest"
	"crows.example/crows/internal/testkit/pgtest"
	"crows.example/crows/postgres"
	"crows.example/crows/sqlite"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestStoresOfTalkOpen(t *testing.T) { forEach(t, "testdata", checkTalk) }

// forEach checks the stores of a folder: each file, each dump, and each file after a move to PostgreSQL.
func forEach(t *testing.T, folder string, check func(*testing.T, *crows.Store)) {
	for _, way := range []struct {
		name, pattern string
		open          func(*testing.T, []byte) *crows.Store
	}{{"SQLite", "*.db", openFile}, {"PostgreSQL", "*.sql", openDump}, {"moved", "*.db", openMoved}} {
		paths := must(filepath.Glob(filepath.Join(folder, way.pattern)))
		if len(paths) == 0 {
			t.Fatal("there is no store to open")
		}
		for _, path := range paths {
			t.Run(way.name+"/"+filepath.Base(path), func(t *testing.T) {
				handle := way.open(t, must(os.ReadFile(path)))
				defer handle.Close()
				check(t, handle)
			})
		}
	}
}

func openDump(t *testing.T, dump []byte) *crows.Store {
	url := pgtest.URL(t)
	conn := must(pgx.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), string(dump)))
	return must(postgres.Open(t.Context(), url))
}

func openMoved(t *testing.T, file []byte) *crows.Store {
	to, from := must(postgres.Open(t.Context(), pgtest.URL(t))), openFile(t, file)
	defer from.Close()
	if err := postgres.Move(t.Context(), from, to); err != nil {
		t.Fatal(err)
	}
	return to
}

func openFile(t *testing.T, file []byte) *crows.Store {
	path := filepath.Join(t.TempDir(), "crows.db")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return must(sqlite.Open(t.Context(), path))
}

// checkTalk checks a store that TestMake filled.
func checkTalk(t *testing.T, handle *crows.Store) {
	f := &storetest.Fixture{TB: t, Store: store.Unwrap(handle)}
	checkUsage(f)
	unclosed := storetest.Get(f, func(tx store.Tx) (int, error) { return tx.BacklogOf(crows.Owner) })
	f.Equal(unclosed, 3) // also the oldest turns know who asked

	checked := make(chan struct{}) // until then no open turn is answered, which would change what is unread
	flock := newFlock(handle, func(ctx context.Context, call crows.Call) (crows.Reply, error) {
		select {
		case <-checked:
		case <-ctx.Done():
			return crows.Reply{}, ctx.Err()
		}
		if results := call.Chat[len(call.Chat)-1].ToolResults; len(results) > 0 {
			return crows.Reply{Text: results[0].Text}, nil
		}
		return crows.Reply{Text: "resumed"}, nil
	})
	defer flock.Close(t.Context())
	log, _, err := flock.Messages(t.Context(), team.Name, crows.Page{Limit: 18, After: new(int64)})
	f.Must(err)
	checkCatalog(f, flock)
	checkLog(f, flock, log)
	close(checked)
	checkOpenTurns(f, flock, log)
}

// checkUsage asks the store, since a flock reports only the last days.
func checkUsage(f *storetest.Fixture) {
	var ada store.Spend
	for _, spend := range storetest.Get(f, func(tx store.Tx) ([]store.Spend, error) { return tx.Spends("") }) {
		if spend.Person == "ada" && spend.Crow == "Hugin" {
			ada = spend
		}
	}
	f.Equal(fmt.Sprintf("%s %d %d %d %.2f", ada.Nest, ada.Calls, ada.InputTokens, ada.OutputTokens, ada.Cost), "2/team 1 100 10 0.12")
}

func asAda(f *storetest.Fixture, flock *crows.Flock) *crows.Flock {
	general, _, err := flock.Messages(f.Context(), "general", crows.Page{})
	f.Must(err)
	return must(flock.SignIn(f.Context(), general[0].Body))
}

func checkCatalog(f *storetest.Fixture, flock *crows.Flock) {
	ctx := f.Context()
	f.Equal(must(flock.Crow(ctx, "E\u0301VA 烏")), eva)
	nests := must(asAda(f, flock).Nests(ctx))
	f.Equal(must(asAda(f, flock).View().Log.Marks(ctx)), []messages.Mark{{Nest: nests[0].ID, Seq: 18, Mentions: []int64{}}})
	nests[0].ID, nests[0].LastSeq = 0, 0
	f.Equal(nests, []crows.Nest{team})
}

func checkLog(f *storetest.Fixture, flock *crows.Flock, log []crows.Message) {
	ctx := f.Context()
	var kinds []string
	for _, m := range log {
		kinds = append(kinds, cmp.Or(string(m.Stall), string(m.Kind)))
	}
	f.Equal(strings.Join(kinds, " "), "request request deliver say request model_error "+
		strings.Repeat("request deliver deliver deliver deliver ", 2)+"request request")
	f.Equal([]any{log[1].To, log[1].RefersTo, log[1].Body, log[3].Erased, log[3].Body}, []any{"Hugin", log[0].ID, "draft the tagline", true, ""})
	f.Equal([]any{log[10].Tally[0].Answer, len(log[10].Tally[0].Crows), len(log[15].Ranking)}, []any{"42", 3, 3})
	f.Equal(must(flock.View().Log.Pins(ctx, team.Name)), log[2:3])
	f.Equal(must(flock.View().Log.Search(ctx, "東京", team.Name, 0)), log[6:7])

	_, data, err := flock.Attachment(ctx, team.Name, log[0].ID, 0)
	f.Must(err)
	f.Equal(data, relay.Attachments[0].Data)
	call := must(flock.Trace(ctx, team.Name, log[0].ID))[1]
	f.Equal([]any{call.Crow, call.Reply, call.Reasoning, strings.Contains(call.System, team.Brief), strings.Contains(fmt.Sprint(call.Messages), "Grüße")},
		[]any{"Hugin", "Black wings.\nANSWER: 42", "hm", true, true})

	f.Equal(must(asAda(f, flock).Post(ctx, team.Name, relay)).Message, log[0])
}

func checkOpenTurns(f *storetest.Fixture, flock *crows.Flock, log []crows.Message) {
	ctx := f.Context()
	replies := func(request crows.Message) (said []string) {
		for _, m := range must(flock.Wait(ctx, team.Name, request.ID)).Replies {
			said = append(said, m.Author+": "+m.Body)
		}
		return said
	}
	f.Equal(replies(log[17]), []string{"Hugin: resumed", "Munin: resumed"})
	approval := must(flock.Approvals(ctx))[0]
	f.Equal(approval.Arguments, map[string]any{"text": "caw"})
	f.Must(flock.Approve(ctx, approval.ID, true))
	f.Equal(replies(log[16]), []string{eva.Name + ": written"})
}
