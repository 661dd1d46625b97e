// Package valid checks and tidies the names and settings that people type.
package valid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/words"
)

// Name holds the name of a crow, a nest or a person (its noun) to the rules that they share.
func Name(noun, name string) error {
	key := words.Key(name)
	switch length := utf8.RuneCountInString(norm.NFC.String(name)); {
	case length == 0 || length > words.MaxName:
		return refusal.New(refusal.Invalid, "a %s's name has 1 to %d characters, and this one has %d", noun, words.MaxName, length)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unprintable):
		return refusal.New(refusal.Invalid, "the name %q holds a character that cannot be printed; leave it out", name)
	case strings.TrimFunc(name, words.Invisible) != name:
		return refusal.New(refusal.Invalid, "the name %q starts or ends with a space; trim it", name)
	case strings.ContainsAny(key, "@/"):
		return refusal.New(refusal.Invalid, "the name %q holds an @ or a /; choose one without", name)
	case Reserved(name):
		return refusal.New(refusal.Invalid, "the name %q is reserved; choose another", name)
	}
	return nil
}

func unprintable(r rune) bool { return !unicode.IsGraphic(r) && !words.Joiner(r) }

// Reserved reports whether nobody and nothing may have a name. The dots cannot be part of a URL's path.
func Reserved(name string) bool {
	key := words.Key(name)
	return key == record.Owner || MeansEveryone(key) || key == "." || key == ".."
}

// MeansEveryone reports whether the key of a name stands for all of a nest's crows.
func MeansEveryone(key string) bool { return key == "all" || key == "everyone" }

const maxTemperature = 2

// Temperature refuses one that no provider takes.
func Temperature(t *float64) error {
	if t == nil || 0 <= *t && *t <= maxTemperature {
		return nil
	}
	return refusal.New(refusal.Invalid, "the temperature is %v; set it between 0 and %d, or leave it out", *t, maxTemperature)
}

// maxSettingBytes bounds a persona and a brief, far above what a prompt can use.
const maxSettingBytes = 1 << 20

// SettingSize refuses a persona, a brief or the like that has too many bytes.
func SettingSize(what string, size int) error {
	if size > maxSettingBytes {
		return refusal.New(refusal.TooLarge, "%s may hold %d bytes, not %d; shorten the text", what, maxSettingBytes, size)
	}
	return nil
}

// Limit gives how many things, such as "messages", a page is to have. A limit of 0 asks for the usual number.
func Limit(limit, usual, most int, things string) (int, error) {
	if limit < 0 || limit > most {
		return 0, refusal.New(refusal.Invalid, "limit is %d; ask for 1 to %d %s", limit, most, things)
	}
	return cmp.Or(limit, usual), nil
}

// List trims a list's items and drops the blank ones. It never gives nil.
func List(items []string) []string {
	tidy := []string{}
	for _, item := range items {
		if !words.Blank(item) {
			tidy = append(tidy, words.Storable(strings.TrimSpace(item)))
		}
	}
	return tidy
}

// ResolveNames gives each name's stored spelling, once.
func ResolveNames(names []string, resolve func(string) (string, error)) ([]string, error) {
	var resolved []string
	for _, name := range names {
		name, err := resolve(name)
		if err != nil {
			return nil, err
		}
		resolved = words.AppendNew(resolved, name)
	}
	return resolved, nil
}

// notText are the endings of files that people ask for, that are no text, and that Crows cannot make.
var notText = strings.Fields(`pdf pptx ppt pptm ppsx potx doc docm dot dotx xls xlsm xlsb xltx odt ods odp odg rtf pages numbers keynote epub mobi
	msg vsdx png jpg jpeg gif webp bmp tif tiff heic avif ico psd mp3 wav ogg flac m4a mp4 mov avi mkv webm zip gz tgz tar 7z rar bz2 xz
	jar exe dll dmg apk wasm parquet sqlite sqlite3 db ttf otf woff woff2`)

// FileKind refuses the name of a file that Crows cannot make. Any ending that it does not know is text.
func FileKind(name string) error {
	if ending := words.Ending(strings.TrimRight(name, ". ")); slices.Contains(notText, ending) {
		return fmt.Errorf("a .%s file cannot be made; ask for .docx, .xlsx, .html, or a text such as .md, .csv or .json. Any answer prints to PDF from the page", ending)
	}
	return nil
}
