package prompt

import (
	"errors"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Where the answers of a step for each do not fit a later step, its crow first sums them up in batches,
// and then those sums, until what is left fits. Each sum is a record.Fold.

const (
	batchClosing = `There are too many answers to read at once, and those above are only some of them. Do not do the task yet. Write the notes from which you will do it later, when you no longer see these answers. Keep every fact, name, figure and file name that bears on the task, each with its source marks such as [3]. Say each thing once, and add nothing.

The task will be:
`
	foldAttribute = ` is="your notes on some of the answers"`

	// mostCarried keeps the numbers of a prompt's sources among those that are read as marks.
	mostCarried = 900
)

// Folding has a crow sum up a batch of the answers that a step sees.
func (s Speaker) Folding(request *record.Entry, step record.Step) Instructions {
	return Instructions{Preface: Preface{System: s.system(draftRule)}, batch: true, closing: words.Paragraphs(inputsText(request, step), batchClosing+step.Task)}
}

// foldEntry gives a turn's k-th fold as a message. Once the turn's own message is erased, its folds are too.
func foldEntry(turn record.Turn, k int) *record.Entry {
	entry := &record.Entry{Message: record.Message{Seq: int64(-k), Author: turn.Crow, Kind: record.Deliver, Erased: k > len(turn.Work.Folds)}, Root: turn.Root}
	if !entry.Erased {
		fold := turn.Work.Folds[k-1]
		entry.Body, entry.Sources, entry.Flaws = fold.Text, fold.Sources, fold.Flaws
	}
	return entry
}

// applyFolds puts each of the turn's folds in the place of the answers that it was made of.
func (c *composer) applyFolds() {
	for i, fold := range c.Turn.Work.Folds {
		if slices.ContainsFunc(fold.Of, func(seq int64) bool { return c.entries[seq] == nil }) { // one has been revised since
			continue
		}
		c.Layout.Thread[slices.Index(c.Layout.Thread, fold.Of[0])] = c.list(foldEntry(c.Turn, i+1))[0]
		for _, seq := range fold.Of {
			delete(c.entries, seq)
		}
		c.Layout.Thread = slices.DeleteFunc(c.Layout.Thread, func(seq int64) bool { return c.entries[seq] == nil })
	}
}

// foldable gives the sheet's folds and the answers of other steps' items, in order.
func (c *composer) foldable() (entries []*record.Entry) {
	for _, seq := range c.Layout.Thread {
		if entry := c.entries[seq]; c.Turn.Step != "" && (seq < 0 || entry.Item > 0 && entry.Step != c.Turn.Step) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// addThread is addRequired for a sheet that may have to be folded, or that is for one batch.
func (c *composer) addThread() error {
	answers := c.foldable()
	if c.Instructions.batch {
		return c.addBatch(answers)
	}
	err := c.addRequired()
	long, _ := errors.AsType[*TooLong](err)
	if len(answers) < 2 || len(c.Turn.Work.Steps) > 0 {
		return err
	}
	weight, sources := 0, 0
	for _, entry := range answers {
		weight, sources = weight+c.answerTokens(entry), sources+len(entry.Sources)
	}
	switch {
	case long != nil:
		long.Folds = long.Tokens-weight < c.Speaker.Size.Most()
	case err == nil && sources > mostCarried:
		return &TooLong{Folds: true}
	}
	return err
}

// answerTokens counts on each of an answer's marks getting a longer number.
func (c *composer) answerTokens(entry *record.Entry) int {
	return c.bodyTokens(entry) + entry.FileTokens + 2*len(entry.Sources)
}

// addBatch keeps the request and as many answers as fit, but at least two. It goes on after the newest
// fold, so that no answer is summed up twice before all have been once.
func (c *composer) addBatch(answers []*record.Entry) error {
	root := c.Thread.Root()
	for _, seq := range c.Layout.Thread[1:] {
		delete(c.entries, seq)
	}
	c.Layout.Thread, c.Layout.Batch = []int64{root.Seq}, len(c.Turn.Work.Folds)+1
	if err := c.addRequired(); err != nil {
		return err
	}
	least, after := 2, 1+slices.IndexFunc(answers, func(e *record.Entry) bool { return e.Seq == int64(-len(c.Turn.Work.Folds)) })
	if last := c.Turn.Work.Layout; last != nil { // its reply has gone back, so it is the same batch or none
		answers = slices.DeleteFunc(answers, func(e *record.Entry) bool { return !slices.Contains(last.Thread, e.Seq) })
		least, after = len(answers), 0
	}
	needed, kept := 0, min(c.Speaker.Size.Reply, c.left/4) // for a reply that goes back
	for i := range answers {
		batch, left, sources := answers[(after+i)%len(answers):], c.left>>c.Turn.Work.Overflows, 0
		n := 0
		for ; n < len(batch); n++ {
			if left, sources = left-c.answerTokens(batch[n]), sources+len(batch[n].Sources); left < 0 || n >= least && (left < kept || sources > mostCarried) {
				break
			}
		}
		if needed = max(needed, -left); n >= least {
			c.Layout.Thread, c.left = append(c.Layout.Thread, c.list(batch[:n]...)...), 0
			return nil
		}
	}
	return &TooLong{Tokens: c.Speaker.Size.Most() + needed}
}
