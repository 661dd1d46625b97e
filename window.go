package crows

import (
	"math/bits"
	"slices"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/store"
)

// historyPage is how many messages are read at a time, going back.
const historyPage = 64

// weighed is a message of the history, with the tokens of its text.
type weighed struct {
	*record.Entry

	tokens int
}

// window is the newest history that fits into some tokens.
type window struct {
	kept    []weighed // newest first, each with all that it costs
	noBody  []int64
	noFiles []int64
	used    int
	full    bool // an older message did not fit
}

// addHistory adds the newest history that fits. If some is left out, it keeps up to maxRecall
// tokens free for recalling from it, and says how many.
func (c *composer) addHistory(tx store.Tx, maxRecall int) (recallTokens int, err error) {
	var read []weighed
	var w window
	room := c.left
	for before := c.job.turn.Request; before > 1 && !w.full; {
		page, err := tx.Scan(c.room, store.Span{Before: before, Limit: historyPage, Newest: true, History: true})
		if err != nil {
			return 0, err
		}
		for i := range slices.Backward(page) {
			if entry := &page[i]; c.inHistory(entry, c.job.turn.Root) {
				read = append(read, weighed{entry, bodyTokens(entry)})
				w.add(read[len(read)-1], room)
			}
		}
		if len(page) < historyPage {
			break
		}
		before = page[0].Seq
	}
	if overflows := c.job.turn.Work.Overflows; w.full || overflows > 0 && len(read) > 0 {
		if overflows > 0 {
			room = w.used >> overflows
		}
		recallTokens = min(maxRecall, max(room, 0)/3)
		w = window{}
		for _, entry := range read {
			w.add(entry, room-recallTokens)
		}
		if overflows == 0 {
			w.align()
		}
		c.layout.Cut = len(w.kept) < len(read)
	}

	c.layout.From, c.layout.To = c.job.turn.Request, c.job.turn.Request
	for _, entry := range slices.Backward(w.kept) {
		c.layout.From = min(c.layout.From, entry.Seq)
		c.history = append(c.history, entry.Entry)
	}
	dropped := func(seq int64) bool { return seq < c.layout.From }
	c.layout.NoBody = append(c.layout.NoBody, slices.DeleteFunc(w.noBody, dropped)...)
	c.layout.NoFiles = append(c.layout.NoFiles, slices.DeleteFunc(w.noFiles, dropped)...)
	if !c.layout.Cut {
		return 0, nil
	}
	return recallTokens, nil
}

// inHistory reports whether a message belongs in the history of a turn of the thread at root:
// neither that thread's own, nor shown elsewhere on the sheet.
func (s *sheet) inHistory(entry *record.Entry, root int64) bool {
	return entry.Root != root && s.entries[entry.Seq] == nil
}

// add takes the next older message, if it fits. A giant is only mentioned, so that it does not
// shut out everything before it.
func (w *window) add(entry weighed, room int) {
	if w.full {
		return
	}
	noBody := w.used+entry.tokens > room && entry.tokens > max(room/2, stubTokens)
	if noBody {
		entry.tokens = stubTokens
	}
	noFiles := len(entry.Attachments) > 0 && w.used+entry.tokens+entry.FileTokens > room
	if noFiles {
		entry.tokens += stubTokens * len(entry.Attachments)
	} else {
		entry.tokens += entry.FileTokens
	}
	if w.full = w.used+entry.tokens > room; w.full {
		return
	}
	w.kept, w.used = append(w.kept, entry), w.used+entry.tokens
	if noBody {
		w.noBody = append(w.noBody, entry.Seq)
	}
	if noFiles {
		w.noFiles = append(w.noFiles, entry.Seq)
	}
}

// align moves the window's start to the roundest seq (the one divisible by the highest power of
// two) in its oldest quarter. The next turns choose the same one until it has left that quarter, so the
// window moves in large steps with nothing to remember, and providers' caches keep hitting.
func (w *window) align() {
	if !w.full {
		return
	}
	start, roundest, spare := len(w.kept), -1, w.used/4
	for i := len(w.kept) - 1; i >= 0 && spare >= 0; i-- {
		if roundness := bits.TrailingZeros64(uint64(w.kept[i].Seq)); roundness > roundest {
			start, roundest = i+1, roundness
		}
		spare -= w.kept[i].tokens
	}
	w.kept = w.kept[:start]
}
