package paths

import (
	"fmt"
	"strings"
)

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
