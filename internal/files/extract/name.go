package extract

import (
	"path"
	"strings"
	"unicode"

	"crows.example/crows/internal/rules/words"
)

const (
	maxNameBytes      = 255
	maxExtensionBytes = 16
)

// SafeName gives a name that can stand in a header, a prompt, a terminal or a folder: one line,
// with no path and nothing that reorders text.
func SafeName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, name)
	name = words.OneLine(name)
	if len(name) > maxNameBytes {
		ext := path.Ext(name)
		if len(ext) > maxExtensionBytes {
			ext = ""
		}
		name = strings.TrimSpace(strings.ToValidUTF8(name[:maxNameBytes-len(ext)], "")) + ext
	}
	if strings.Trim(name, ". ") == "" {
		return "attachment"
	}
	return name
}
