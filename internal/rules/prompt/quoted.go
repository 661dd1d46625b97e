package prompt

import (
	"slices"

	"crows.example/crows/internal/rules/record"
)

// MaxFollowed is how many fresh threads back a chain of replies is followed.
const MaxFollowed = 32

// addQuoted adds the thread that the person's message replies to, even a fresh or a long-gone one,
// and the fresh threads that that one follows, which no history holds.
func (c *composer) addQuoted() error {
	first := record.SeqOf(c.Turn.Room, c.Thread.Root().RefersTo)
	for seq, n := first, 0; seq != 0 && n < MaxFollowed; n++ {
		found, err := c.log.Entries(seq)
		if err != nil || len(found) == 0 {
			return err
		}
		thread, err := c.log.Thread(found[0].Root)
		if err != nil {
			return err
		}
		c.quoteThread(thread, &found[0], seq == first)
		seq = thread.Root().Follows
	}
	slices.Sort(c.Layout.Quoted)
	if i := slices.Index(c.Layout.Quoted, first); i >= 0 {
		c.Layout.Quoted = append(slices.Delete(c.Layout.Quoted, i, i+1), first)
	}
	return nil
}

// quoteThread adds what fits of a thread: first the message replied to, then the person's, then the rest,
// newest first. With direct, the reply is to this very thread, and the first two are at least mentioned.
func (c *composer) quoteThread(t record.Thread, target *record.Entry, direct bool) {
	candidates := []*record.Entry{target, t.Root()}
	for i := range slices.Backward(t.Entries) {
		candidates = append(candidates, &t.Entries[i])
	}
	for i, entry := range candidates {
		if entry.Seq > c.Turn.Root || entry.Stall != "" || entry.Erased || slices.Contains(c.Layout.Quoted, entry.Seq) || (i > 0 || !direct) && entry.ReplacedBefore(c.Turn.Root) {
			continue
		}
		if i > 1 && !c.sight.Covers(entry) { // a reply reaches across topics only for what it points at
			continue
		}
		cost, needed := c.bodyTokens(entry), direct && i < 2
		if c.entries[entry.Seq] != nil && (!direct || i > 0 || len(entry.Attachments) > 0 || cost > c.left) {
			continue // pinned, so it is paid for once already, with its attachments
		}
		switch {
		case needed && cost <= c.left:
			c.left -= cost
		case cost <= c.spare():
			c.spend(cost)
		case needed:
			c.Layout.NoBody, c.left = append(c.Layout.NoBody, entry.Seq), c.left-stubTokens
		default:
			continue
		}
		c.fitFiles(entry)
		c.Layout.Quoted = append(c.Layout.Quoted, c.list(entry)...)
	}
}
