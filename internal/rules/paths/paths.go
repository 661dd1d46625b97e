// Package paths works on the paths of a nest's documents: which of them a text or a pattern means,
// and how to list them in little room.
package paths

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"crows.example/crows/internal/rules/words"
)

// Named gives the paths that some patterns match and then those that stand in a text, each once, in
// the order in which they are named.
func Named(all, patterns []string, text string) (named []string) {
	for _, pattern := range patterns {
		if _, exact := slices.BinarySearch(all, pattern); exact { // a schedule may list thousands
			named = append(named, pattern)
		} else {
			named = append(named, Match(all, pattern)...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(named, standingIn(all, text)...), func(p string) bool {
		again := seen[p]
		seen[p] = true
		return again
	})
}

// Match gives the document that has a path, or else those that it fits in any case as a path, a file's
// name, a folder or a glob. In a glob, * and ? stay within a name and ** crosses folders.
func Match(all []string, pattern string) []string {
	if slices.Contains(all, pattern) {
		return []string{pattern}
	}
	key := words.Key(tidy(pattern))
	if same := where(all, func(p string) bool { return p == key }); len(same) > 0 {
		return same
	}
	expression := "^"
	if !strings.Contains(key, "/") && !strings.HasSuffix(pattern, "/") {
		expression = "(^|/)"
	}
	glob, err := regexp.Compile(expression + wildcards.Replace(regexp.QuoteMeta(key)) + "($|/)")
	return where(all, func(p string) bool { return strings.HasSuffix("/"+p, "/"+key) || err == nil && glob.MatchString(p) })
}

// Like gives the paths that a pattern matches, or else those that hold it. For "" it gives all.
func Like(all []string, pattern string) []string {
	if matched := Match(all, pattern); len(matched) > 0 {
		return matched
	}
	key := words.Key(tidy(pattern))
	return where(all, func(p string) bool { return strings.Contains(p, key) })
}

var wildcards = strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`, `\[!`, `[^`, `\[`, `[`, `\]`, `]`)

// tidy reads a path as people and models write it.
func tidy(written string) string {
	return strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(strings.TrimSpace(written), `\`, "/")), "/")
}

// where gives the paths whose keys fit.
func where(all []string, fits func(key string) bool) (found []string) {
	for _, p := range all {
		if fits(words.Key(p)) {
			found = append(found, p)
		}
	}
	return found
}

// Meant gives the documents that have a path, in any case, or else that have it as the end of theirs.
func Meant(all []string, written string) []string {
	key := words.Key(tidy(written))
	if same := where(all, func(p string) bool { return p == key }); len(same) > 0 {
		return same
	}
	return where(all, func(p string) bool { return strings.HasSuffix(p, "/"+key) })
}

// Nearest gives the path that is most like one that no document has: by its file's name if it can.
func Nearest(all []string, written string) string {
	stems := words.Each(all, words.Stem)
	nearest := words.Nearest(stems, words.Stem(tidy(written)))
	return words.Nearest(slices.DeleteFunc(slices.Clone(all), func(p string) bool { return words.Stem(p) != nearest }), written)
}

var dotted = regexp.MustCompile(`[./][^\s.]`)

// MayName reports whether a text could name a document. Most cannot, which spares reading the paths.
func MayName(text string) bool { return dotted.MatchString(text) }

// standingIn gives the paths that stand in a text as whole words with a . or a /, and those whose
// file's name does and is no other's.
func standingIn(all []string, text string) []string {
	type mention struct {
		written, path string
		at            int
	}
	text = words.Key(text)
	var mentions []mention
	byName := map[string][]string{}
	for _, p := range all {
		key := words.Key(p)
		if name := path.Base(key); strings.ContainsAny(key, "./") && strings.Contains(text, name) {
			mentions, byName[name] = append(mentions, mention{written: key, path: p}), append(byName[name], p)
		}
	}
	for name, owners := range byName {
		if len(owners) == 1 && strings.Contains(name, ".") {
			mentions = append(mentions, mention{written: name, path: owners[0]})
		}
	}
	// The longest go first and are struck out, so that "old notes.md" does not name notes.md too.
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Compare(len(b.written), len(a.written)) })
	for i, m := range mentions {
		text, mentions[i].at = strike(text, m.written)
	}
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Compare(a.at, b.at) })
	var named []string
	for _, m := range mentions {
		if m.at >= 0 {
			named = append(named, m.path)
		}
	}
	return named
}

// strike blanks a name wherever it is a whole word of a text, and gives the first such place or -1.
func strike(text, name string) (_ string, first int) {
	const joiners = `./\_-`
	var struck []byte
	first = -1
	for from := 0; ; {
		i := strings.Index(text[from:], name)
		if i < 0 {
			return cmp.Or(string(struck), text), first
		}
		start := from + i
		from = start + len(name)
		before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[:start], joiners))
		after, _ := utf8.DecodeRuneInString(strings.TrimLeft(text[from:], joiners))
		if words.InSpacedWord(before) || words.InSpacedWord(after) {
			continue
		}
		if first < 0 {
			first, struck = start, []byte(text)
		}
		copy(struck[start:], strings.Repeat(" ", len(name)))
	}
}

// List writes sorted paths a line each, within a budget that weigh counts in. Where they pass it, it
// gives folders with their counts, as deep as fits, and at the last says how many are left out.
func List(all []string, budget int, weigh func(string) int) (list string, whole bool) {
	if list, whole = Cut(all, budget, weigh); whole {
		return list, true
	}
	list, fits := Cut(folded(all, 1), budget, weigh)
	for depth := 2; fits; depth++ { // at some depth nothing is folded, and that did not fit
		var deeper string
		if deeper, fits = Cut(folded(all, depth), budget, weigh); fits {
			list = deeper
		}
	}
	return list, false
}

// folded gives a line for each folder of a depth, and after those one for each path outside them.
func folded(all []string, depth int) []string {
	var folders, files []string
	for len(all) > 0 {
		folder, n := folderOf(all[0], depth), 1
		for folder != "" && n < len(all) && strings.HasPrefix(all[n], folder) {
			n++
		}
		if n == 1 {
			files = append(files, all[0])
		} else {
			folders = append(folders, fmt.Sprintf("%s (%d documents)", folder, n))
		}
		all = all[n:]
	}
	return append(folders, files...)
}

// folderOf gives a path's first folders with their last slash, or "" if it has fewer.
func folderOf(path string, depth int) string {
	end := 0
	for range depth {
		i := strings.IndexByte(path[end:], '/')
		if i < 0 {
			return ""
		}
		end += i + 1
	}
	return path[:end]
}

// Cut writes as many lines as a budget holds, and says how many are left out.
func Cut(lines []string, budget int, weigh func(string) int) (list string, all bool) {
	for i, line := range lines {
		if budget -= weigh(line) + 1; budget < 0 {
			return strings.Join(append(lines[:i:i], fmt.Sprintf("(and %d more)", len(lines)-i)), "\n"), false
		}
	}
	return strings.Join(lines, "\n"), true
}
