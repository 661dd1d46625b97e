package prompt

import (
	"math/bits"
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

const (
	historyPage = 64   // messages are read so many at a time, going back
	maxImages   = 12   // in the history, since providers limit a call's pictures and bytes
	recallShare = 8    // recalled messages take at most this fraction of the context
	recallText  = 2000 // characters of a long request that recall goes by
)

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
	images  int
	full    bool // an older message did not fit
}

// addHistory adds the newest history that fits, and recalls from what that leaves out.
func (c *composer) addHistory() error {
	if c.Thread.Root().Fresh || len(c.Layout.Judged) > 0 || c.apart() {
		return nil
	}
	var read []weighed
	var w window
	room, recallTokens := c.besideTools(), 0
	for before := c.Layout.To; before > 1 && !w.full; {
		page, err := c.log.History(0, before, historyPage)
		if err != nil {
			return err
		}
		for i := range slices.Backward(page) {
			if entry := &page[i]; c.inHistory(entry, c.Turn.Root) {
				read = append(read, weighed{entry, c.bodyTokens(entry)})
				w.add(read[len(read)-1], room)
			}
		}
		if len(page) < historyPage {
			break
		}
		before = page[0].Seq
	}
	if overflows := c.Turn.Work.Overflows; w.full || overflows > 0 && len(read) > 0 {
		if overflows > 0 {
			room = w.used >> overflows
		}
		recallTokens = min(c.Speaker.Size.Context/recallShare, max(room, 0)/3)
		w = window{}
		for _, entry := range read {
			w.add(entry, room-recallTokens)
		}
		if overflows == 0 {
			w.align()
		}
		c.Layout.Cut = len(w.kept) < len(read)
	}

	for _, entry := range slices.Backward(w.kept) {
		c.Layout.From = min(c.Layout.From, entry.Seq)
		c.history = append(c.history, entry.Entry)
		c.spend(entry.tokens)
	}
	dropped := func(seq int64) bool { return seq < c.Layout.From }
	c.Layout.NoBody = append(c.Layout.NoBody, slices.DeleteFunc(w.noBody, dropped)...)
	c.Layout.NoFiles = append(c.Layout.NoFiles, slices.DeleteFunc(w.noFiles, dropped)...)
	if !c.Layout.Cut || recallTokens == 0 {
		return nil
	}
	return c.addRecalled(recallTokens)
}

// add takes the next older message, if it fits. A very long one is only mentioned, so that it
// does not shut out everything before it.
func (w *window) add(entry weighed, room int) {
	if w.full {
		return
	}
	noBody := w.used+entry.tokens > room && entry.tokens > max(room/2, stubTokens)
	if noBody {
		entry.tokens = stubTokens
	}
	images := 0
	for _, file := range entry.Attachments {
		if file.IsImage() {
			images++
		}
	}
	noFiles := entry.FileTokens > 0 && (w.used+entry.tokens+entry.FileTokens > room || w.images+images > maxImages)
	if noFiles {
		entry.tokens += stubTokens * len(entry.Attachments)
	} else {
		entry.tokens += entry.FileTokens
		w.images += images
	}
	w.full = w.used+entry.tokens > room
	if w.full {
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

// addRecalled adds the messages before the window that bear most on the request.
func (c *composer) addRecalled(budget int) error {
	about := words.Clip(c.Thread.Entry(c.Turn.Request).Body, recallText) + " " + words.Clip(c.Thread.Root().Body, recallText)
	found, err := c.log.Recall(about, c.Layout.From)
	if err != nil {
		return err
	}
	budget -= stubTokens // the notes around them
	days := map[string]bool{}
	for i := range found {
		entry := &found[i]
		cost := c.bodyTokens(entry) + stubTokens*len(entry.Attachments)
		day := dayNoteOf(entry)
		if !days[day] {
			cost += Tokens(day) + 1
		}
		if !c.inHistory(entry, c.Turn.Root) || cost > budget {
			continue
		}
		budget, days[day] = budget-cost, true
		c.spend(cost)
		c.Layout.Recalled = append(c.Layout.Recalled, c.list(entry)...)
		if entry.FileTokens > 0 {
			c.Layout.NoFiles = append(c.Layout.NoFiles, entry.Seq)
		}
	}
	slices.Sort(c.Layout.Recalled)
	return nil
}
