package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
)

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
