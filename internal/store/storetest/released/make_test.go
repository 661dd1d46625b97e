package released

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/store/storetest"
	"crows.example/crows/internal/testkit/pgtest"
	"crows.example/crows/postgres"
	"crows.example/crows/sqlite"
)

var name = flag.String("make", "", "write testdata/`NAME`.db and .sql")

// psqlOnly matches the lines of a dump that are not SQL.
var psqlOnly = regexp.MustCompile(`(?m)^(\\|--).*\n+`)

func TestMake(t *testing.T) {
	if *name == "" {
		t.Skip("give -make NAME to add a pair of stores")
	}
	f, path, url := &storetest.Fixture{TB: t}, filepath.Join(t.TempDir(), "crows.db"), pgtest.URL(t)
	fill(f, must(sqlite.Open(t.Context(), path)))
	f.Must(sqlite.Backup(t.Context(), path, filepath.Join("testdata", *name+".db")))

	fill(f, must(postgres.Open(t.Context(), url)))
	dump := must(exec.Command(pgtest.Shared(t).Program("pg_dump"), "--inserts", "--no-owner", url).Output())
	f.Must(os.WriteFile(filepath.Join("testdata", *name+".sql"), psqlOnly.ReplaceAll(dump, nil), 0o644))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	warm  = 0.25
	eva   = crows.Crow{Name: "Éva 烏", Prompt: "Keep the notes.", Lens: "what was written", Strengths: []string{"notes"}, Provider: "local", Model: "small", Temperature: &warm, Tools: []string{"notes"}}
	team  = crows.Nest{Name: "team", Members: []string{"Hugin", "Munin", "Soot", eva.Name}, Brief: "We sell walnuts.", People: []string{"ada"}, Quiet: true, Handoffs: true}
	relay = crows.Post{Body: "@Quill get Hugin to draft the tagline", Key: "first", Attachments: []crows.Upload{{Name: "notes.md", Data: []byte("Grüße")}}}
)

// write needs approval.
var write = crows.RunnableTool{Name: "write", Run: func(context.Context, crows.ToolInput) (crows.ToolOutput, error) {
	return crows.ToolOutput{Text: "written"}, nil
}}

func newFlock(store *crows.Store, brain crows.BrainFunc) *crows.Flock {
	return must(crows.New(store, nil, crows.DefaultGuardrails(), crows.WithTools("notes", write),
		crows.WithProviders(crows.Provider{Name: "local", Brain: brain, Model: "small"}),
		crows.WithPrices(map[string]crows.Price{"small": {Input: 1000, Output: 2000}})))
}

// think answers by the last words of the prompt, and never answers "stay open".
func think(ctx context.Context, call crows.Call) (crows.Reply, error) {
	reply := crows.Reply{Text: "Black wings.\nANSWER: 42", Reasoning: "hm", InputTokens: 100, OutputTokens: 10}
	switch asked := call.Chat[len(call.Chat)-1].Text(); {
	case strings.Contains(asked, "stay open"):
		<-ctx.Done()
		return crows.Reply{}, ctx.Err()
	case strings.Contains(asked, "please fail"):
		return crows.Reply{}, errors.New("out of walnuts")
	case strings.Contains(asked, "RANKING"):
		reply.Text = "RANKING: A, B"
	case call.Crow == eva.Name:
		reply.Text, reply.ToolCalls = "", []crows.ToolCall{{ID: "1", Name: "write", Arguments: `{"text":"caw"}`}}
	case call.Crow == crows.Quill && strings.Contains(asked, "tagline"):
		reply.Text = `RELAY {"crow":"Hugin","task":"draft the tagline"}`
	}
	return reply, nil
}

// fill makes every kind of record, and closes the store.
func fill(f *storetest.Fixture, store *crows.Store) {
	defer store.Close()
	ctx, owner := f.Context(), newFlock(store, think)
	must(owner.PutCrow(ctx, eva))
	token := must(owner.AddPerson(ctx, "ada"))
	must(owner.CreateNest(ctx, team))
	ask := func(as *crows.Flock, nest string, post crows.Post) crows.Thread {
		return must(as.Wait(ctx, nest, must(as.Post(ctx, nest, post)).Message.ID))
	}

	ask(owner, "general", crows.Post{Kind: crows.Say, Body: token}) // where the test finds it
	must(owner.Pin(ctx, team.Name, ask(must(owner.SignIn(ctx, token)), team.Name, relay).Replies[1].ID, true))
	must(owner.Erase(ctx, team.Name, ask(owner, team.Name, crows.Post{Body: "a secret"}).Message.ID))
	ask(owner, team.Name, crows.Post{Body: "@Soot please fail", Fresh: true})
	ask(owner, team.Name, crows.Post{Body: "@all 東京の烏は何羽?", Verdict: crows.Vote, Choices: []string{"41", "42"}, Fresh: true})
	ask(owner, team.Name, crows.Post{Body: "@all which is best?", Verdict: crows.Rank, Fresh: true})
	must(owner.View().Asides.Aside(ctx, asides.Aside{Crow: "Munin", Post: crows.Post{Body: "aside"}}))

	events := must(owner.Subscribe(ctx, team.Name, crows.FromNow))
	defer events.Close()
	leave := func(body string, state crows.Activity) {
		must(owner.Post(ctx, team.Name, crows.Post{Body: body, Fresh: true}))
		for turn := (*crows.TurnStatus)(nil); turn == nil || turn.State != state; {
			turn = must(events.Next(ctx)).Turn
		}
	}
	leave("@"+eva.Name+" write it down", crows.TurnApproval)
	leave("@Hugin @Munin stay open", crows.TurnThinking)

	now, cancel := context.WithCancel(ctx)
	cancel()
	f.Must(owner.Close(now))
}
