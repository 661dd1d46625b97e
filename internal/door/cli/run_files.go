package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/workflow"
)

// checkFolder refuses an --out that cannot be one, before any model is paid.
func checkFolder(folder string) error {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return misuse("%s is a file; name a folder to write to", folder)
	}
	return nil
}

// saveFiles writes the last draft of each of a run's files beneath a folder. Without one, it says how to.
func (a *app) saveFiles(ctx context.Context, c *client.Client, thread crows.Thread, folder string) error {
	drafts := map[string]crows.Message{}
	newest := workflow.Results(thread.Replies, each(thread.Steps(), func(step crows.Step) string { return step.ID })...)
	for _, m := range newest {
		// Of two steps that write one file, the later has the last word.
		if len(m.Attachments) > 0 && m.Seq > drafts[m.Attachments[0].Name].Seq {
			drafts[m.Attachments[0].Name] = m
		}
	}
	names, again := slices.Sorted(maps.Keys(drafts)), resumeLine(thread.Message)+" --out FOLDER"
	switch {
	case len(names) == 0, folder == "" && thread.Retryable:
		return nil
	case folder == "":
		a.log.Printf("%s\n", a.log.Faint(fmt.Sprintf("To save %s: %s", excerpt(strings.Join(names, ", "), 80), again)))
		return nil
	}
	var failures []error
	for _, name := range names {
		data, err := c.Attachment(ctx, thread.Message.Nest, drafts[name].ID, 0)
		if err == nil {
			err = writeBeneath(folder, name, data)
		}
		if path := filepath.Join(folder, name); err != nil {
			failures = append(failures, fmt.Errorf("cannot write %s (%w); it is kept, so mend that and run `%s`", path, err, again))
		} else {
			a.log.Printf("Wrote %s\n", path)
		}
	}
	return errors.Join(failures...)
}

// writeBeneath replaces a file whole, and never through a link: a model may have chosen its name.
func writeBeneath(folder, name string, data []byte) error {
	if slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.EqualFold(part, ".git") }) {
		return errors.New("git would run what is written in .git")
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	name = filepath.FromSlash(name)
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old, err := root.Lstat(name); err == nil && old.Mode().IsRegular() {
		mode = old.Mode().Perm()
	}
	unfinished := filepath.Join(filepath.Dir(name), ".crows-"+rand.Text())
	if err = root.WriteFile(unfinished, data, mode); err == nil {
		err = root.Rename(unfinished, name)
	}
	if err != nil {
		_ = root.Remove(unfinished) // it may never have been made
	}
	return err
}
