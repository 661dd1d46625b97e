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
}

func digests(tx store.Tx, room int64) (map[string]string, error) {
	const enough = 16 // hexadecimal digits
	docs, err := tx.Documents(room)
	all := make(map[string]string, len(docs))
	for _, doc := range docs {
		all[doc.Path] = doc.SHA256[:min(enough, len(doc.SHA256))]
	}
	return all, err
}

// startLooking has a schedule count changes from now on, or forget the documents if it counts none.
func startLooking(tx store.Tx, s *store.Schedule) (err error) {
	var now map[string]string
	if s.Changes {
		if now, err = digests(tx, s.Room); err != nil {
			return err
		}
	}
	return tx.PutSeen(s.Room, s.Name, now)
}

func changesFor(tx store.Tx, s *store.Schedule) (c changes, _ error) {
	seen, err := tx.Seen(s.Room, s.Name)
	if err != nil {
		return c, err
	}
	c.now, err = digests(tx, s.Room)
	for _, path := range slices.Sorted(maps.Keys(c.now)) {
		if was, had := seen[path]; !had {
			c.added = append(c.added, path)
		} else if was != c.now[path] {
			c.changed = append(c.changed, path)
		}
		delete(seen, path)
	}
	c.removed = slices.Sorted(maps.Keys(seen))
	return c, err
}

func (c changes) none() bool { return len(c.added)+len(c.changed)+len(c.removed) == 0 }

// tell gives a post that names the added and changed documents, and says what became of each.
func (c changes) tell(post record.Post) record.Post {
	lists := words.Paragraphs(listed("added", c.added), listed("changed", c.changed), listed("removed", c.removed))
	post.Body, post.Documents = words.Paragraphs(post.Body, lists), slices.Concat(post.Documents, c.added, c.changed)
	if post.IsWorkflow() && len(post.Documents)+len(post.Attachments) == 0 { // or each: documents would read all that has not changed
		post.Attachments = []record.Upload{{Name: "removed.md", Data: []byte(lists)}}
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
