package crows

import (
	"context"
	"slices"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/store"
)

// What a Citation says of the quotation before it.
const (
	QuoteFound   = record.QuoteFound
	QuoteMissing = record.QuoteMissing
)

// maxBearing is how many passages a prompt gets, however large its context.
const maxBearing = 16

// findBearing searches the nest's documents for a turn. It runs before the turn waits for a slot, as
// a search by meaning needs one of its own, and keeps only names, as a document may go meanwhile.
func (w *worker) findBearing(ctx context.Context) (names []record.PassageName, err error) {
	borrows := w.thread.Room.Hidden != nil && w.thread.Room.Hidden.Lender != 0
	if !w.stocked && !borrows || w.turn.Work.Layout != nil { // after a tool step it keeps those that it had
		return nil, nil
	}
	log, err := w.logFor(ctx, w.thread, w.turn, w.named().Crow)
	if err != nil {
		return nil, err
	}
	rounds, err := prompt.Queries(log, w.thread, w.turn)
	w.stale = true
	for ; len(rounds) > 0 && len(names) == 0 && err == nil; rounds = rounds[1:] {
		names, err = log.library().bestOf(rounds[0])
	}
	return names, err
}

// bestOf takes the passages that bear on some queries from each in turn.
func (l nestLog) bestOf(queries []string) (names []record.PassageName, err error) {
	results := make([][]Passage, len(queries))
	for i, query := range queries {
		if results[i], err = l.BearingPassages(query, maxBearing); err != nil {
			return nil, err
		}
	}
	for rank := range maxBearing {
		for _, found := range results {
			if rank < len(found) && !slices.Contains(names, found[rank].Name()) {
				names = append(names, found[rank].Name())
			}
		}
	}
	return names[:min(len(names), maxBearing)], nil
}

// library gives the nest whose documents a room's crows answer from: for an aside, its lender.
func (l nestLog) library() nestLog {
	if aside := l.room.Hidden; aside != nil && aside.Lender != 0 {
		l.room = &record.Room{Nest: Nest{ID: aside.Lender, Name: aside.Account}}
	}
	return l
}

// cited makes an entry of a message that was written from the reply, with its citations checked.
func (r readReply) cited(message Message) record.Entry {
	entry := spoken(message)
	entry.Citations, entry.Sources = r.given.Check(message.Body)
	return entry
}

// CitedPassage is a passage as an answer cites it.
type CitedPassage struct {
	Passage

	Outside bool `json:"outside,omitempty"` // a tool brought it from outside the nest's documents
	// Parts is its text, cut so that every second part is one that the answer quotes.
	Parts   []string `json:"parts"`
	Missing []string `json:"missing,omitempty"` // the answer's quotations that it does not hold
}

// Cited gives the passage that a message cites as [n], unless its document has been replaced or deleted.
func (f *Flock) Cited(ctx context.Context, nest, id string, n int) (CitedPassage, error) {
	var answer *record.Entry
	t, err := atMessage(ctx, f, read, nest, id, func(tx store.Tx, room *record.Room, entry *record.Entry) (record.Thread, error) {
		answer = entry
		return tx.Thread(room.ID, entry.Root)
	})
	if err != nil {
		return CitedPassage{}, err
	}
	i := slices.IndexFunc(answer.Sources, func(s record.Source) bool { return s.N == n })
	if i < 0 {
		return CitedPassage{}, refuse(CodeNotFound, "the message cites nothing as [%d]; use a number from its citations", n)
	}
	found, err := nestLog{ctx: ctx, store: f.store, room: t.Room, outside: t.OutsidePassages()}.Named(answer.Sources[i].Passage)
	if err != nil {
		return CitedPassage{}, err
	}
	if len(found) == 0 {
		return CitedPassage{}, refuse(CodeNotFound, "the source of [%d] has been replaced or deleted since this answer; ask again to have it answered from what is there now", n)
	}
	cited := CitedPassage{Passage: found[0], Outside: found[0].Name().IsOutside()}
	cited.Parts, cited.Missing = cite.Mark(answer.Body, n, cited.Text)
	return cited, nil
}
