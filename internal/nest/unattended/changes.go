package unattended

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/store"
)

// changes is how a nest's documents differ from those that a schedule last saw.
type changes struct {
	now                     map[string]string // as in store.Unattended.Seen
	added, changed, removed []string
	edits                   []string // where each changed one differs, if that is known
	hasText                 bool     // in any that is added or changed
}

// startLooking has a schedule count changes from now on, or forget the documents if it counts none.
func startLooking(tx store.Tx, s *store.Schedule) error {
	if !s.Changes {
		return tx.PutSeen(s.Room, s.Name, nil)
	}
	c, err := changesSince(tx, s.Room, nil)
	if err != nil {
		return err
	}
	return tx.PutSeen(s.Room, s.Name, c.now)
}

func changesFor(tx store.Tx, s *store.Schedule) (changes, error) {
	seen, err := tx.Seen(s.Room, s.Name)
	if err != nil {
		return changes{}, err
	}
	return changesSince(tx, s.Room, seen)
}

// changesSince compares a nest's documents with what was seen of each: its digest, a space, and its lines' checksums.
func changesSince(tx store.Tx, room int64, seen map[string]string) (changes, error) {
	const (
		digits       = 16
		mostPassages = 10_000 // whose lines a schedule remembers, which bounds its row and the time that this takes
	)
	docs, err := tx.Documents(room)
	c, left := changes{now: make(map[string]string, len(docs))}, mostPassages
	for _, doc := range docs {
		was, had := seen[doc.Path]
		delete(seen, doc.Path)
		oldDigest, oldLines, _ := strings.Cut(was, " ")
		digest, fits := doc.SHA256[:min(digits, len(doc.SHA256))], doc.Passages <= left
		if fits {
			left -= doc.Passages
		}
		if digest == oldDigest {
			c.now[doc.Path] = was
			continue
		}
		var passages []record.Passage
		if fits && doc.Passages > 0 {
			if passages, err = tx.DocumentPassages(room, doc, 1, doc.Passages); err != nil {
				return c, err
			}
		}
		c.now[doc.Path], c.hasText = digest+" "+checksums(passages), c.hasText || doc.Passages > 0
		if had {
			c.changed, c.edits = append(c.changed, doc.Path), append(c.edits, edits(oldLines, passages))
		} else {
			c.added = append(c.added, doc.Path)
		}
	}
	c.removed = slices.Sorted(maps.Keys(seen))
	return c, err
}

func (c changes) none() bool { return len(c.added)+len(c.changed)+len(c.removed) == 0 }

// tell gives a post that names the added and changed documents, and says what became of each.
func (c changes) tell(post record.Post) record.Post {
	lists := words.Paragraphs(listed("added", c.added), listed("changed", c.changed), listed("removed", c.removed))
	const longest = 6000 // bytes, since each of the run's prompts has this
	for _, text := range c.edits {
		if len(lists)+len(text) <= longest {
			lists = words.Paragraphs(lists, text)
		}
	}
	post.Body, post.Documents = words.Paragraphs(post.Body, lists), slices.Concat(post.Documents, c.added, c.changed)
	if post.IsWorkflow() && !c.hasText { // or each: documents would find nothing, or read all that has not changed
		post.Attachments = append(post.Attachments, record.Upload{Name: "changes.md", Data: []byte(lists)})
	}
	return post
}

func listed(how string, paths []string) string {
	const most = 50
	if len(paths) == 0 {
		return ""
	}
	quoted := words.Each(paths, func(path string) string { return "`" + path + "`" })
	return fmt.Sprintf("Documents %s since last time: %s.", how, words.Some(quoted, most))
}
