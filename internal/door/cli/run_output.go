package cli

import (
	"cmp"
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
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
	"crows.example/crows/internal/rules/review"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// checkFolder refuses an --out that cannot be one, before any model is paid.
func checkFolder(folder string) error {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return misuse("%s is a file; name a folder to write to", folder)
	}
	return nil
}

// handOver saves a thread's files however the thread has ended, and then passes on ended, the error that it ended
// with. A failure to save comes first.
func (a *app) handOver(ctx context.Context, c *client.Client, thread crows.Thread, folder string, ended error) error {
	saving, done := outliving(ctx)
	defer done()
	if err := a.saveFiles(saving, c, thread, folder); err != nil {
		return err
	}
	return ended
}

// savedFile is the n-th attachment of a message.
type savedFile struct {
	crows.Message

	n int
}

// savedFiles gives the last version of each file of a thread's answers, by name. Where two crows
// chose one name outside a workflow, the later one's starts with its author's.
func savedFiles(thread crows.Thread) map[string]savedFile {
	files := map[string]savedFile{}
	answers := thread.Replies
	if thread.Message.Mode == crows.AsWorkflow { // of two steps that write one file, the later has the last word
		answers = workflow.Results(workflow.Current(thread.Steps(), answers), words.Each(thread.Steps(), func(step crows.Step) string { return step.ID })...)
		answers = append(answers, workflow.Ending(thread.Replies))
		slices.SortFunc(answers, func(a, b crows.Message) int { return cmp.Compare(a.Seq, b.Seq) })
	}
	for _, m := range answers {
		for n, file := range m.Attachments {
			if other, taken := files[file.Name]; taken && m.Step == "" && other.Author != m.Author {
				file.Name = m.Author + "-" + file.Name
			}
			files[file.Name] = savedFile{m, n}
		}
	}
	return files
}

// saveFiles writes a thread's files beneath a folder. Without one, it says how to.
func (a *app) saveFiles(ctx context.Context, c *client.Client, thread crows.Thread, folder string) error {
	files := savedFiles(thread)
	names, again := slices.Sorted(maps.Keys(files)), resumeLine(thread.Message)+" --out FOLDER"
	listed, advice := screen.Excerpt(strings.Join(names, ", "), 80), "mend that and run `"+again+"`"
	isRun := thread.Message.Mode == crows.AsWorkflow
	switch {
	case len(names) == 0, folder == "" && isRun && thread.Retryable:
		return nil
	case folder == "" && !isRun:
		a.log.Notef("Attached: %s. Download it from the page, or ask with --out FOLDER.", listed)
		return nil
	case folder == "":
		a.log.Notef("To save %s: %s", listed, again)
		return nil
	case !isRun:
		advice = "download it from the page"
	}
	var failures []error
	for _, name := range names {
		data, err := c.Attachment(ctx, thread.Message.Nest, files[name].ID, files[name].n)
		if err == nil {
			err = writeBeneath(folder, name, data)
		}
		if path := filepath.Join(folder, name); err != nil {
			failures = append(failures, fmt.Errorf("cannot write %s (%w); it is kept, so %s", path, err, advice))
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

// The values of --format.
const asGitHub, asSARIF = "github", "sarif"

// checkFormat refuses a --format that some steps give nothing for, before any model is paid.
func checkFormat(format string, steps []crows.Step) error {
	switch {
	case format != "" && format != asGitHub && format != asSARIF:
		return misuse("--format is %q; use github or sarif", screen.Excerpt(format, 60))
	case format != "" && !workflow.ReviewsCode(steps):
		return misuse("--format %s prints findings in code, and this workflow gives none; run review or a copy of it, or use --json", format)
	default:
		return nil
	}
}

// printFindings prints nothing for a review that has stalled, which must not pass for one that found nothing.
func (a *app) printFindings(format string, ending crows.Message) error {
	switch report := review.ReportOf(ending); {
	case ending.Stall != "":
		return nil
	case report == nil:
		return errors.New("the run has no findings to print; start it anew")
	case format == asSARIF:
		return a.out.PrintJSON(report.SARIF(), "  ")
	default:
		a.out.Printf("%s", report.GitHub())
		return a.out.Err()
	}
}
