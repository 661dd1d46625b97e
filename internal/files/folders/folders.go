// Package folders lists the files that a folder offers as documents, and brings a nest's documents in step with them.
package folders

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/files/extract/textfile"
)

// File is a regular file.
type File struct {
	Source string // where to read it
	Path   string // as a document's: within its folder, with slashes
	Folder string // as its listing's

	within string // its name in Folder
	info   fs.FileInfo
}

// Listing is what a file or a folder holds.
type Listing struct {
	Folder   string // absolute and without links, however it was named; "" for a file
	Files    []File
	Links    []string // that were not followed
	Failures []error

	present map[string]bool
	unknown []string // files and folders that could not be read, so their documents may still be there
}

// Lacks reports whether it is certain that the folder no longer offers a document.
func (l Listing) Lacks(document string) bool {
	return !l.present[document] && !slices.ContainsFunc(l.unknown, func(p string) bool { return p == "." || strings.HasPrefix(document+"/", p+"/") })
}

// Unreadable words the error of a file that cannot be read.
func Unreadable(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot read %s (%w); check its name, and that you may read it", name, err)
}

// List gives a file, or a folder's files without those that are hidden or that git would ignore. It
// follows no link out of a folder, since whoever wrote the folder may not be who reads it.
func List(name string) (l Listing) {
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		err = l.walk(name)
	}
	switch {
	case err != nil:
		return Listing{Failures: []error{Unreadable(name, err)}}
	case extract.IsLockFile(filepath.Base(name)): // which a shell's *.docx names too
	case info.Mode().IsRegular():
		l.Files = []File{{Source: name, Path: norm.NFC.String(filepath.Base(name)), info: info}}
	case !info.IsDir():
		l.Failures = []error{fmt.Errorf("%s is no file or folder; save what it gives to a file", name)}
	}
	return l
}

func (l *Listing) walk(name string) error {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	if l.Folder, err = filepath.EvalSymlinks(absolute); err != nil {
		return err
	}
	root, err := os.OpenRoot(l.Folder)
	if err != nil {
		return err
	}
	defer root.Close()
	l.present = map[string]bool{}
	ignored, prefix := inherited(l.Folder)
	return fs.WalkDir(os.DirFS(l.Folder), ".", func(p string, entry fs.DirEntry, err error) error {
		source, document := filepath.Join(name, filepath.FromSlash(p)), norm.NFC.String(p)
		switch {
		case err != nil:
		case p != "." && (hidden.MatchString(entry.Name()) || extract.IsLockFile(p) || ignored.MatchPath(path.Join(prefix, p), entry.IsDir())):
			return skip(entry)
		case entry.IsDir():
			// A folder whose .gitignore cannot be read is skipped, or ignored files would be added.
			if err = addRules(ignored, filepath.Join(l.Folder, p), path.Join(prefix, p)); err != nil {
				source = filepath.Join(source, ".gitignore")
			}
		default:
			err = l.add(root, p, File{Source: source, Path: document, Folder: l.Folder}, entry.Type()&fs.ModeSymlink != 0)
		}
		if err == nil {
			return nil
		}
		l.Failures, l.unknown = append(l.Failures, Unreadable(source, err)), append(l.unknown, document)
		return skip(entry)
	})
}

func (l *Listing) add(root *os.Root, p string, file File, isLink bool) error {
	switch info, err := root.Stat(p); {
	case err == nil && info.Mode().IsRegular():
		file.within, file.info = p, info
		l.Files, l.present[file.Path] = append(l.Files, file), true
	case isLink:
		l.Links = append(l.Links, file.Source)
	default:
		return err
	}
	return nil
}

// skip is how a walk leaves out an entry and all beneath it.
func skip(entry fs.DirEntry) error {
	if entry != nil && entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// inherited gives the .gitignore rules of the repository around a folder, and the folder's path in it.
// If those rules ignore the folder itself, none apply, since the user asked for it by name.
func inherited(folder string) (rules *gitignore.Matcher, prefix string) {
	top := folder
	for ; !isRepository(top); top = filepath.Dir(top) {
		if filepath.Dir(top) == top {
			return gitignore.New(""), ""
		}
	}
	relative, _ := filepath.Rel(top, folder) // top is above it
	rules = gitignore.New("")
	for part := range strings.SplitSeq(filepath.ToSlash(relative), "/") {
		if part == "." || addRules(rules, filepath.Join(top, prefix), prefix) != nil || rules.MatchPath(path.Join(prefix, part), true) {
			return gitignore.New(""), ""
		}
		prefix = path.Join(prefix, part)
	}
	return rules, prefix
}

func isRepository(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}

// addRules adds a folder's .gitignore, if it has one, for the paths beneath scope.
func addRules(rules *gitignore.Matcher, folder, scope string) error {
	name := filepath.Join(folder, ".gitignore")
	if info, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if text, err := textfile.Decode(data); err == nil { // git takes any other encoding as bytes
		data = []byte(text)
	}
	if scope == "." {
		scope = ""
	}
	rules.AddPatterns(data, scope)
	return nil
}

// hidden also matches what Windows and macOS hide by an attribute.
var hidden = regexp.MustCompile(`(?i)^(?:\.|thumbs\.db$|desktop\.ini$|icon\r$)`)
