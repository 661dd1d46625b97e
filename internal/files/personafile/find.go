package personafile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract/textfile"
	"crows.example/crows/internal/rules/words"
)

// Found is what stands at some paths.
type Found struct {
	Files    []string
	Skipped  []string // in a folder, and no persona by its name
	Failures []Failure

	seen map[string]bool
}

// Find lists files, and the persona files in folders and below them. It passes over hidden files
// and folders, and follows links.
func Find(paths []string) Found {
	found := Found{seen: map[string]bool{}}
	for _, path := range paths {
		found.visit(path, true)
	}
	return found
}

func (f *Found) visit(path string, named bool) {
	info, err := os.Stat(path)
	switch {
	case err != nil && (named || looksLikePersona(path)):
		f.Failures = append(f.Failures, unreadable(path, err))
		return
	case err != nil, !named && !info.IsDir() && (!info.Mode().IsRegular() || !looksLikePersona(path)):
		f.Skipped = append(f.Skipped, path)
		return
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		if target, _ = filepath.Abs(target); f.seen[target] {
			return
		}
		f.seen[target] = true
	}
	if !info.IsDir() {
		f.Files = append(f.Files, path)
		return
	}

	entries, err := os.ReadDir(path)
	if err != nil {
		f.Failures = append(f.Failures, unreadable(path, err))
	}
	for _, entry := range entries {
		if !ignored(entry.Name()) {
			f.visit(filepath.Join(path, entry.Name()), false)
		}
	}
}

func looksLikePersona(path string) bool {
	return hasPersonaExtension(path) && !describesItsFolder(path, func() []byte {
		file, _ := Load(path) // one that cannot be read names no persona
		return file.Data
	})
}

// Load reads a file that Find listed, up to the limit.
func Load(path string) (File, *Failure) {
	var data []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	}
	switch {
	case err != nil:
		return File{}, new(unreadable(path, err))
	case len(data) > MaxFileBytes:
		return File{}, &Failure{path, tooLarge("a file", MaxFileBytes).Error()}
	}
	return File{Name: path, Data: data}, nil
}

func unreadable(path string, err error) Failure {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return Failure{path, err.Error() + "; check the path and its permissions"}
}

// aboutTheFolder matches the files that a repository of personas keeps beside them.
var aboutTheFolder = regexp.MustCompile(`(?i)^(readme([._-].*)?|licen[cs]e|changelog|contributing|code_of_conduct|claude|agents)\.(md|markdown)$`)

// These three rules say what is taken from a folder. A file that is named by itself is always tried.

// ignored reports whether a file or folder of this name is passed over without a word.
func ignored(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "__MACOSX"
}

func hasPersonaExtension(name string) bool {
	ext := words.Ending(name)
	return ext == "png" || ext != "txt" && readers[ext] != nil
}

// describesItsFolder reports whether a file is a README or the like, and not a persona of that name.
func describesItsFolder(name string, content func() []byte) bool {
	if !aboutTheFolder.MatchString(path.Base(filepath.ToSlash(name))) {
		return false
	}
	text, _ := textfile.Decode(content())
	return !opening.MatchString(text) || !strings.Contains(text, "\nname:")
}

// passedOver reports whether the rules for folders leave a file out.
func (f File) passedOver() bool {
	return f.InFolder && (inIgnored(f.Name) || !hasPersonaExtension(f.Name) || describesItsFolder(f.Name, func() []byte { return f.Data }))
}

// inIgnored reports whether a path leads through an ignored name. Its first folder does not count, since the
// person chose that.
func inIgnored(name string) bool { return slices.ContainsFunc(strings.Split(name, "/")[1:], ignored) }

// Candidate is a file that has not been read yet.
type Candidate struct {
	Name string `json:"name" doc:"With its path from the chosen folder on, if it lies in one."`
	Size int    `json:"size" minimum:"0"`
}

// Sifted says which candidates to send.
type Sifted struct {
	Parts    [][]int   `json:"parts" doc:"The candidates' indexes, in order, as many at a time as an import takes."`
	Skipped  []string  `json:"skipped"`
	Failures []Failure `json:"failures"`
}

// Sift is Find for files that are elsewhere, such as in a browser.
func Sift(candidates []Candidate) (s Sifted) {
	order := make([]int, len(candidates))
	for i := range order {
		order[i] = i
	}
	// The later of two files wins, so the order is the one in which Find walks.
	slices.SortStableFunc(order, func(a, b int) int {
		return slices.Compare(strings.Split(candidates[a].Name, "/"), strings.Split(candidates[b].Name, "/"))
	})
	files, bytes := 0, 0
	for _, i := range order {
		switch c := candidates[i]; {
		case inIgnored(c.Name):
		case strings.Contains(c.Name, "/") && !hasPersonaExtension(c.Name):
			s.Skipped = append(s.Skipped, c.Name)
		case c.Size > MaxFileBytes:
			s.Failures = append(s.Failures, Failure{c.Name, tooLarge("a file", MaxFileBytes).Error()})
		default:
			if files == 0 || !Fits(files+1, bytes+c.Size) {
				s.Parts, files, bytes = append(s.Parts, nil), 0, 0
			}
			files, bytes = files+1, bytes+c.Size
			s.Parts[len(s.Parts)-1] = append(s.Parts[len(s.Parts)-1], i)
		}
	}
	return s
}

// Fits reports whether one import takes this much.
func Fits(files, bytes int) bool { return files <= MaxFiles && bytes <= MaxRequestBytes }
