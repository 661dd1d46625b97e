package cli

import (
	"regexp"
	"strings"

	"github.com/dustin/go-humanize/english"
)

func count(n int, noun string) string { return english.Plural(n, noun, noun+"s") }

var plainWord = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./-]*$`)

// quoted gives a name as it would be typed into a shell.
func quoted(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
