package crows

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// newStream sends what may be shown of a reply, and its reasoning, to the nest's watchers.
func (w *worker) newStream(shown *reply.Preview) *reply.Stream {
	room, status := w.turn.Room, w.named().Status(TurnThinking)
	return reply.NewStream(shown, w.epoch > 0, func(text string, reset bool) {
		w.store.Broadcast(store.News{Subject: store.Streamed, Room: room, Delta: status.Delta(words.Storable(text), reset)})
	}, func(text string, reset bool) {
		w.store.Broadcast(store.News{Subject: store.Streamed, Room: room, Reasoning: status.Delta(words.Storable(text), reset)})
	})
}

// keepPartial gives a cancelled stall what only its worker knows: that there was reasoning, and the
// text that was shown. A cancel takes that from its own server's hub, which may have missed some or
// all of what another server's worker sent.
func (e *threadTx) keepPartial(turn record.Turn, shown string) error {
	if turn.State != record.Closed || e.Root().Erased || e.Entry(turn.Request).Erased {
		return nil
	}
	stall := e.Entry(turn.Answer)
	missed := shown != "" && (stall.Partial == "" || !strings.HasPrefix(shown, stall.Partial))
	if stall.Stall != StallCancelled || stall.Erased || !missed && (stall.Reasoned || !turn.Work.Reasoned) {
		return nil
	}
	if missed {
		stall.Partial = shown
	}
	stall.Reasoned = stall.Reasoned || turn.Work.Reasoned
	return e.saveEntry(stall)
}

// Reasoning gives what a crow's model thought on its way to a message that is Reasoned, or "".
func (f *Flock) Reasoning(ctx context.Context, nest, id string) (string, error) {
	return atMessage(ctx, f, read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (string, error) {
		owed, err := tx.Turns(room.ID, entry.Root)
		if err != nil {
			return "", err
		}
		n := slices.IndexFunc(owed, func(turn record.Turn) bool { return turn.Answer == entry.Seq })
		calls, err := tx.Calls(room.ID, entry.Root)
		slices.SortFunc(calls, func(a, b store.Call) int { return cmp.Or(a.Number-b.Number, cmp.Compare(a.Epoch, b.Epoch)) })
		var thoughts []string
		for _, call := range calls {
			if call.N == n {
				thoughts = append(thoughts, reasoningOf(call))
			}
		}
		return words.Paragraphs(thoughts...), err
	})
}

// reasoningOf gives a call's reasoning, whether it came apart from the reply or in tags.
func reasoningOf(call store.Call) string {
	return words.Paragraphs(strings.TrimSpace(call.Output.Reasoning), reply.Thoughts(call.Output.Reply, call.Facts.Crow))
}
