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
	hasText                 bool // in any that is added or changed
}

func digests(docs []record.Document) map[string]string {
	const enough = 16 // hexadecimal digits
	all := make(map[string]string, len(docs))
	for _, doc := range docs {
		all[doc.Path] = doc.SHA256[:min(enough, len(doc.SHA256))]
	}
	return all
}

// startLooking has a schedule count changes from now on, or forget the documents if it counts none.
func startLooking(tx store.Tx, s *store.Schedule) error {
	if !s.Changes {
		return tx.PutSeen(s.Room, s.Name, nil)
	}
	docs, err := tx.Documents(s.Room)
	if err != nil {
		return err
	}
	return tx.PutSeen(s.Room, s.Name, digests(docs))
}

func changesFor(tx store.Tx, s *store.Schedule) (c changes, _ error) {
	seen, err := tx.Seen(s.Room, s.Name)
	if err != nil {
		return c, err
	}
	docs, err := tx.Documents(s.Room)
	c.now = digests(docs)
	for _, doc := range docs {
		was, had := seen[doc.Path]
		delete(seen, doc.Path)
		switch {
		case was == c.now[doc.Path]:
			continue
		case had:
			c.changed = append(c.changed, doc.Path)
		default:
			c.added = append(c.added, doc.Path)
		}
		c.hasText = c.hasText || doc.Passages > 0
	}
	c.removed = slices.Sorted(maps.Keys(seen))
	return c, err
}

func (c changes) none() bool { return len(c.added)+len(c.changed)+len(c.removed) == 0 }

// tell gives a post that names the added and changed documents, and says what became of each.
func (c changes) tell(post record.Post) record.Post {
	lists := words.Paragraphs(listed("added", c.added), listed("changed", c.changed), listed("removed", c.removed))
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
	list := fmt.Sprintf("Documents %s since last time: `%s`", how, strings.Join(paths[:min(most, len(paths))], "`, `"))
	if len(paths) > most {
		list += fmt.Sprintf(" and %d more", len(paths)-most)
	}
	return list + "."
}
