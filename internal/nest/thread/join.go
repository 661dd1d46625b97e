package thread

import (
	"context"
	"path"

	"crows.example/crows/internal/files/write"
	"crows.example/crows/internal/nest/parts"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// joined gives a run's closing message with the files of its steps that join. They are made inside the commit, so
// they hold nothing that has been erased. One that cannot be made, or is not sound, leaves its step unapproved.
func (e *Tx) joined(run workflow.Run) (closing record.Message, files []record.File, _ error) {
	var failed, notes []string
	reader := parts.NewReader(context.Background(), e.Store, e.Room)
	for _, j := range run.Joinings() {
		content, err := reader.Join(e.Root().Seq, j)
		if err != nil {
			return closing, nil, err
		}
		file, err := write.File(path.Clean(j.Step.File), content)
		if err != nil {
			failed, notes = append(failed, j.Step.ID), append(notes, "Crows "+err.Error()+".")
			continue
		}
		files = record.MergeFiles(files, append([]record.File{file}, content.Pictures...))
		if !cite.IsData(words.Ending(file.Name)) || content.Rows != nil || j.Drafts == nil {
			continue
		}
		if fault := inspect.Unsound(file.Name, string(file.Data)); fault != "" {
			failed, notes = append(failed, j.Step.ID), append(notes, words.Storable(fault))
		}
	}
	closing = run.Closing(e.Limits.MaxCallsPerWorkflow, failed...)
	closing.Notes = notes
	return closing, files, nil
}

// dropJoined takes their files from the closing messages that may have joined a draft, which is being erased.
func (e *Tx) dropJoined(draft *record.Entry) error {
	if draft.Item == 0 || !workflow.Joins(e.Entry(record.SeqOf(e.Room.ID, draft.RefersTo)), draft) {
		return nil
	}
	for i := range e.Entries {
		if closing := &e.Entries[i]; closing.Seq > draft.Seq && closing.Outcome != nil && closing.Attachments != nil {
			closing.Attachments, closing.FileTokens, closing.Notes = nil, 0, nil // a note may quote the file
			if err := e.rewrite(closing); err != nil {
				return err
			}
		}
	}
	return nil
}
