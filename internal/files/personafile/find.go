package personafile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
