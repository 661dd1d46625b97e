package thread

import (
	"context"
	"path"

	"crows.example/crows/internal/files/write"
	"crows.example/crows/internal/nest/parts"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/workflow"
)

// joined makes the files of a run's steps that join, for its closing message. They are made inside the
// commit, so they hold nothing that has been erased. One that cannot be made leaves its step unapproved.
func (e *Tx) joined(run workflow.Run, closing *record.Message) (files []record.File, _ error) {
	reader := parts.NewReader(context.Background(), e.Store, e.Room)
	for _, j := range run.Joinings() {
		content, err := reader.Join(e.Root().Seq, j)
		if err != nil {
			return nil, err
		}
		file, err := write.File(path.Clean(j.Step.File), content)
		if err != nil {
			closing.Outcome[j.Step.ID], closing.Notes = record.StepUnapproved, append(closing.Notes, "Crows "+err.Error()+".")
			continue
		}
		files = record.MergeFiles(files, []record.File{file})
	}
	return files, nil
}

// dropJoined takes their files from the closing messages that may have joined a draft, which is being erased.
func (e *Tx) dropJoined(draft *record.Entry) error {
	if draft.Item == 0 || !workflow.Joins(e.Entry(record.SeqOf(e.Room.ID, draft.RefersTo)), draft) {
		return nil
	}
	for i := range e.Entries {
		if closing := &e.Entries[i]; closing.Seq > draft.Seq && closing.Outcome != nil && closing.Attachments != nil {
			closing.Attachments, closing.FileTokens = nil, 0
			if err := e.rewrite(closing); err != nil {
				return err
			}
		}
	}
	return nil
}
