package personafile

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract/textfile"
)

// aboutTheFolder matches the files that a repository of personas keeps beside them.
var aboutTheFolder = regexp.MustCompile(`(?i)^(readme([._-].*)?|licen[cs]e|changelog|contributing|code_of_conduct|claude|agents)\.(md|markdown)$`)

// These three rules say what is taken from a folder. A file that is named by itself is always tried.

// ignored reports whether a file or folder of this name is passed over without a word.
func ignored(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "__MACOSX"
}

func hasPersonaExtension(name string) bool {
	ext := extension(name)
	return ext == ".png" || ext != ".txt" && readers[ext] != nil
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

// inIgnored spares the folder that a path starts at, since that one was chosen.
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
