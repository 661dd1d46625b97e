package crows_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"crows.example/crows"
	"crows.example/crows/sqlite"
)

// canned stands in for a model. The openai and anthropic packages have real ones.
type canned map[string]string

func (c canned) Think(_ context.Context, call crows.Call) (crows.Reply, error) {
	return crows.Reply{Text: c[call.Crow]}, nil
}

// openFlock starts a flock on a new store, which has the nest "general".
func openFlock(ctx context.Context, brain crows.Brain, options ...crows.Option) (flock *crows.Flock, done func()) {
	dir, err := os.MkdirTemp("", "crows")
	if err != nil {
		log.Fatal(err)
	}
	store, err := sqlite.Open(ctx, filepath.Join(dir, "crows.db"))
	if err != nil {
		log.Fatal(err)
	}
	if flock, err = crows.New(store, brain, crows.DefaultGuardrails(), options...); err != nil {
		log.Fatal(err)
	}
	return flock, func() {
		flock.Close(ctx)
		store.Close()
		os.RemoveAll(dir)
	}
}

func Example_relay() {
	ctx := context.Background()
	flock, done := openFlock(ctx, canned{
		"Quill": `RELAY {"crow":"Hugin","task":"draft the tagline"}`,
		"Hugin": "KIND: deliver\nBlack wings, bright ideas.",
	})
	defer done()

	thread, err := flock.Post(ctx, "general", crows.Post{Body: "@Quill get Hugin to draft the tagline"})
	if err == nil {
		thread, err = flock.Wait(ctx, "general", thread.Message.ID)
	}
	for _, reply := range thread.Replies {
		fmt.Printf("%s (%s): %s\n", reply.Author, reply.Kind, reply.Body)
	}
	fmt.Println("error:", err)
	// Output:
	// Quill (request): draft the tagline
	// Hugin (deliver): Black wings, bright ideas.
	// error: <nil>
}

func Example_conspiracy() {
	ctx := context.Background()
	flock, done := openFlock(ctx, canned{
		"Hugin": "People will love it.\nANSWER: yes",
		"Munin": "It went well last time.\nANSWER: yes",
		"Soot":  "Nobody is there to roll it back.\nANSWER: no",
	})
	defer done()

	thread, err := flock.Post(ctx, "general", crows.Post{Body: "Ship on Friday?", Mode: crows.Conspiracy, Verdict: crows.Vote})
	if err == nil {
		thread, err = flock.Wait(ctx, "general", thread.Message.ID)
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(thread.Replies[len(thread.Replies)-1].Body)
	// Output:
	// **yes** wins, with 2 of 3 votes.
	//
	// - yes: Hugin and Munin
	// - no: Soot
}

func ExampleFlock_Subscribe() {
	ctx := context.Background()
	flock, done := openFlock(ctx, canned{"Munin": "KIND: deliver\nOn the ninth."})
	defer done()

	events, err := flock.Subscribe(ctx, "general", crows.FromNow)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer events.Close()
	_, err = flock.Post(ctx, "general", crows.Post{Body: "@Munin when is the launch?"})
	for err == nil {
		var event crows.Event
		if event, err = events.Next(ctx); event.Message != nil {
			fmt.Printf("%d %s: %s\n", event.Message.Seq, event.Message.Author, event.Message.Body)
		}
		if event.Turn != nil && event.Turn.State == crows.TurnDone {
			break
		}
	}
	// Output:
	// 1 owner: @Munin when is the launch?
	// 2 Munin: On the ninth.
}

// A workflow: one crow gathers the facts, and another writes from them until a third approves.
func ExampleFlock_Post_workflow() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "crows"))
	defer os.RemoveAll(dir)
	store := must(sqlite.Open(ctx, filepath.Join(dir, "crows.db")))
	defer store.Close()
	replies := map[string]string{"Munin": "Rye keeps for a week.", "Hugin": "Bread that waits for you.", "Soot": "Good.\nREVIEW: approve"}
	brain := crows.BrainFunc(func(_ context.Context, call crows.Call) (crows.Reply, error) {
		return crows.Reply{Text: replies[call.Crow]}, nil
	})
	flock := must(crows.New(store, brain, crows.DefaultGuardrails()))
	defer flock.Close(ctx)

	thread := must(flock.Post(ctx, "general", crows.Post{Body: "A launch post for rye bread", Wait: time.Minute, Steps: []crows.Step{
		{ID: "facts", Crow: "Munin", Task: "List what we know."},
		{ID: "draft", Crow: "Hugin", Task: "Write the post.", After: []string{"facts"}, Reviewer: "Soot", File: "post.md"},
	}}))
	for _, draft := range thread.Results() {
		fmt.Printf("%s: %s\n", draft.Attachments[0].Name, draft.Body)
	}
	fmt.Println(thread.Replies[len(thread.Replies)-1].Outcome)
	// Output:
	// post.md: Bread that waits for you.
	// map[draft:done facts:done]
}
