package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"crows.example/crows"
	"crows.example/crows/internal/files/extract/textfile"
	"crows.example/crows/internal/files/folders"
)

// gather fills in a question's text and attachments, from its arguments, files and standard input.
func (a *app) gather(ctx context.Context, q *question, paths []string, text string) error {
	body, files, err := a.allowances(ctx)
	if err != nil {
		return err
	}
	if q.post.Attachments, err = files.readUploads(ctx, paths); err != nil {
		return err
	}
	for i, file := range q.post.Attachments {
		if (q.needsInput || q.gated) && isBlank(file.Data) {
			return misuse("%s is empty, so there is nothing to go on; check what wrote it", paths[i])
		}
	}

	hasText := strings.TrimSpace(text) != ""
	room := body
	if hasText {
		room = files
	}
	piped, err := a.readPiped(ctx, room)
	switch {
	case err != nil:
		return err
	case piped == nil && q.needsInput && len(paths) == 0:
		return misuse("the input is empty, and --require-input is set; pipe some in, or give a --file")
	case piped == nil && q.needsInput && a.hasPipe(): // a file of rules must not stand in for a diff that failed
		return misuse("the piped input is empty, and --require-input is set; if the files are all the input, add </dev/null")
	case piped == nil && q.gated && a.hasPipe() && len(paths) == 0:
		return misuse("the piped input is empty, so --expect would pass or fail on nothing; check what wrote it, or if the text is all there is, add </dev/null")
	case piped == nil && !hasText:
		return misuse("there is nothing to ask; give the text as an argument, or pipe it in")
	case !hasText:
		if text, err = textfile.Decode(piped); err != nil {
			return fmt.Errorf("cannot take the piped input as the text (%w); to attach it, give a question too", err)
		}
		text = strings.TrimSpace(text)
	case piped != nil:
		q.post.Attachments = append(q.post.Attachments, crows.Upload{Name: "stdin", Data: piped})
	}
	q.post.Body = text
	return nil
}

// readPiped gives standard input, or nil if nothing was piped or it is blank.
func (a *app) readPiped(ctx context.Context, room *allowance) ([]byte, error) {
	if !a.hasPipe() {
		return nil, nil
	}
	hint := time.AfterFunc(3*time.Second, func() {
		a.log.Notef("Waiting for the piped input to end. If there is none, add </dev/null.")
	})
	defer hint.Stop()
	data, err := a.readInput(ctx, "-", room)
	if isBlank(data) {
		return nil, err
	}
	return data, err
}

func isBlank(data []byte) bool { return len(bytes.Trim(data, " \t\r\n\ufeff")) == 0 }

func (a *app) hasPipe() bool { return a.Stdin != nil && !isDevice(a.Stdin) }

// isDevice is true of a terminal, and of the null device, which nohup opens so that reading it fails.
func isDevice(stream io.Reader) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err != nil || info.Mode()&fs.ModeCharDevice != 0
}

// allowance is how many bytes may still be read, so that an endless input is refused at once.
type allowance struct {
	limit, used int
	advice      string
}

// allowances gives the limits of whoever will take the post: for its text, and for its attachments.
func (a *app) allowances(ctx context.Context) (body, files *allowance, err error) {
	c, me, err := a.runningServer(ctx)
	if err != nil {
		return nil, nil, err
	}
	if c == nil {
		me.Limits.MaxBodyBytes, me.Limits.MaxAttachmentBytes = a.config.Guardrails.MaxBodyBytes, a.config.Guardrails.MaxAttachmentBytes
	}
	body = &allowance{limit: me.Limits.MaxBodyBytes, advice: "a message's text (MaxBodyBytes); give a question too, and it goes as an attachment"}
	return body, attachmentRoom(me.Limits.MaxAttachmentBytes), nil
}

func attachmentRoom(limit int) *allowance {
	return &allowance{limit: limit, advice: "a message's attachments together (MaxAttachmentBytes); send less, or raise CROWS_MAX_ATTACHMENT_BYTES"}
}

func (room *allowance) readUploads(ctx context.Context, paths []string) (uploads []crows.Upload, err error) {
	for _, path := range paths {
		data, err := room.readFile(ctx, path)
		if err != nil {
			return nil, err
		}
		uploads = append(uploads, crows.Upload{Name: filepath.Base(path), Data: data})
	}
	return uploads, nil
}

func (room *allowance) readFile(ctx context.Context, path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	}
	return room.read(ctx, path, func() (io.ReadCloser, error) { return os.Open(path) })
}

// read gives up when ctx ends, since opening or reading a pipe can block for ever.
func (room *allowance) read(ctx context.Context, name string, open func() (io.ReadCloser, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		source, err := open()
		if err == nil {
			defer source.Close()
			data, err = io.ReadAll(io.LimitReader(source, int64(room.limit-room.used)+1))
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, folders.Unreadable(name, err)
		}
	}
	if room.used += len(data); room.used > room.limit {
		return nil, fmt.Errorf("%s is too large, past the %s allowed for %s", name, humanize.IBytes(uint64(room.limit)), room.advice)
	}
	return data, nil
}

// readInput reads a file, or with "-" standard input.
func (a *app) readInput(ctx context.Context, path string, room *allowance) ([]byte, error) {
	if path == "-" {
		return room.read(ctx, "the piped input", func() (io.ReadCloser, error) { return io.NopCloser(a.Stdin), nil })
	}
	return room.readFile(ctx, path)
}

// readText reads a prompt or a brief.
func (a *app) readText(ctx context.Context, path string) (string, error) {
	data, err := a.readInput(ctx, path, &allowance{limit: 1 << 20, advice: "this text; shorten it"})
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	return strings.TrimSpace(text), nil
}

// fileFlag is --file. A shell turns `--file docs/*.md` into one value and many arguments, so it
// notes where among the arguments each value stood.
type fileFlag struct {
	flags *pflag.FlagSet
	given []givenFile
}

type givenFile struct {
	path    string
	nextArg int
}

func (f *fileFlag) Set(path string) error {
	f.given = append(f.given, givenFile{path, f.flags.NArg()})
	return nil
}

func (f *fileFlag) String() string { return "" }

func (f *fileFlag) Type() string { return "stringArray" } // by which cobra knows that it may be repeated

// split gives the files, among them the arguments that follow a --file and name one, and the other
// arguments.
func (f *fileFlag) split(args []string) (paths, words []string) {
	next := 0
	for i, file := range f.given {
		end := len(args)
		if i+1 < len(f.given) {
			end = f.given[i+1].nextArg
		} else if dash := f.flags.ArgsLenAtDash(); dash >= 0 {
			end = dash
		}
		words = append(words, args[next:file.nextArg]...)
		paths = append(paths, matching(file.path)...)
		for next = file.nextArg; next < end && exists(args[next]); next++ {
			paths = append(paths, args[next])
		}
	}
	return paths, append(words, args[next:]...)
}

// matching expands a pattern that no shell has, as on Windows or in quotes.
func matching(path string) []string {
	if matches, _ := filepath.Glob(path); len(matches) > 0 && !exists(path) {
		return matches
	}
	return []string{path}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
