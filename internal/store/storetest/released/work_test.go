package released

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/store/storetest"
)

// The stores in testdata/work have, in the nest general: three documents, a cited answer in a topic, a
// paused schedule of a saved workflow, and a hook. Three runs were left unfinished: a memo that waits
// for a confirmation, a step for each item of a list, and the built-in review as it then was.
func TestStoresOfWorkOpen(t *testing.T) {
	forEach(t, "testdata/work", func(t *testing.T, handle *crows.Store) {
		f := &storetest.Fixture{TB: t}
		flock := newFlock(handle, func(context.Context, crows.Call) (crows.Reply, error) { return crows.Reply{Text: "APPROVED"}, nil })
		defer flock.Close(t.Context())
		checkDocuments(f, flock)
		checkRuns(f, flock)
		checkUnattended(f, flock)
	})
}

func checkDocuments(f *storetest.Fixture, flock *crows.Flock) {
	ctx := f.Context()
	var paths []string
	for _, doc := range must(flock.Documents(ctx, "general")) {
		paths = append(paths, doc.Path)
	}
	f.Equal(paths, []string{"barn.md", "sales.csv", "struck.docx"})
	sums := must(flock.View().Tables.Query(ctx, "general", "SELECT Region, sum(Amount) FROM sales GROUP BY 1"))
	f.Equal(fmt.Sprint(sums.Rows), "[[North 22] [South 20]]")

	question := posted(f, flock, "@Munin Where")
	cited := must(flock.Thread(ctx, "general", question.ID)).Replies[0].Citations[0]
	f.Equal([]any{question.Topic != "", cited.Path, cited.Quote}, []any{true, "barn.md", "found"})
	f.Equal(strings.Contains(fmt.Sprint(must(flock.Trace(ctx, "general", question.ID))), "Walnuts are dried in the north barn."), true)
}

// posted gives the owner's message that begins with some words.
func posted(f *storetest.Fixture, flock *crows.Flock, start string) crows.Message {
	log, _, err := flock.Messages(f.Context(), "general", crows.Page{Limit: 100})
	f.Must(err)
	for _, m := range log {
		if m.Author == crows.Owner && strings.HasPrefix(m.Body, start) {
			return m
		}
	}
	f.Fatalf("no message begins with %q", start)
	return crows.Message{}
}

// closing waits for a run, and gives its last message.
func closing(f *storetest.Fixture, flock *crows.Flock, request crows.Message) crows.Message {
	replies := must(flock.Wait(f.Context(), "general", request.ID)).Replies
	return replies[len(replies)-1]
}

func checkRuns(f *storetest.Fixture, flock *crows.Flock) {
	ctx := f.Context()
	f.Equal(fmt.Sprint(closing(f, flock, posted(f, flock, "Nuts")).Outcome), "map[list:done one:done sum:done]")
	review := closing(f, flock, posted(f, flock, "Review this"))
	f.Equal([]any{review.Stall, len(review.Outcome) > 0}, []any{crows.Stall(""), true})

	memo := posted(f, flock, "A memo")
	_, draft, err := flock.Attachment(ctx, "general", must(flock.Thread(ctx, "general", memo.ID)).Replies[0].ID, 0)
	f.Must(err)
	f.Equal(bytes.Contains(draft, []byte("An old draft.")), true)
	f.Must(flock.Approve(ctx, must(flock.Approvals(ctx))[0].ID, true))
	// Its second step names slides.pdf, which that release would have filled with plain text.
	f.Equal(fmt.Sprint(closing(f, flock, memo).Outcome), "map[memo:done slides:stalled]")
	f.Equal(strings.Contains(fmt.Sprint(must(flock.Thread(ctx, "general", memo.ID)).Replies), ".docx, "), true)
}

func checkUnattended(f *storetest.Fixture, flock *crows.Flock) {
	ctx, view := f.Context(), flock.View().Unattended
	f.Equal(must(view.Hooks(ctx, "general"))[0].Post.Body, "@Soot what broke?")
	schedule := must(view.Schedule(ctx, "general", "monday"))
	f.Equal([]any{schedule.Cron, schedule.Paused}, []any{"0 8 * * 1", true})
	run := must(view.RunSchedule(ctx, "general", "monday"))
	f.Equal(fmt.Sprint(closing(f, flock, run.Message).Outcome), "map[sum:done]")
}
