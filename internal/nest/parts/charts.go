package parts

import (
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/files/write"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
)

// maxPictures bounds the time that a joined document takes, since it is made inside a commit.
const maxPictures = 40

// charts gives the pictures of a joined document, and its drafts with a place for each of their own. Those
// get their item's number in front, since items often give theirs the same title.
func (r Reader) charts(j workflow.Joining) (drafts []record.Message, pictures []record.File, _ error) {
	drafts = slices.Concat(j.Drafts, j.Seen)
	for i := 0; i < len(drafts) && write.ShowsPictures(j.Step.File); i++ {
		draft := &drafts[i]
		for n, attached := range draft.Attachments {
			if !attached.IsPicture() {
				continue
			}
			if len(pictures) == maxPictures {
				draft.Body += fmt.Sprintf("\n\n(A joined file holds %d pictures, so %s is only in this item's message.)", maxPictures, attached.Name)
				continue
			}
			picture, err := r.tx.File(r.room, draft.Seq, n)
			if err != nil {
				return nil, nil, err
			}
			if draft.Item > 0 {
				picture.Name = fmt.Sprint(draft.Item, "-", attached.Name)
			}
			place := "](" + attached.Name + ")"
			if !strings.Contains(draft.Body, place) {
				draft.Body += "\n\n![" + place
			}
			draft.Body = strings.ReplaceAll(draft.Body, place, "]("+picture.Name+")")
			pictures = record.MergeFiles(pictures, []record.File{picture})
		}
	}
	return drafts[:len(j.Drafts)], pictures, nil
}
