// Package personafile reads personas from the files that people keep them in, and writes crows as
// Markdown that it reads back unchanged.
package personafile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"crows.example/crows"
	"crows.example/crows/internal/files/extract/textfile"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
)

const (
	// MaxFileBytes bounds one file. A Character Card's picture makes it large.
	MaxFileBytes = 20 << 20
	// MaxRequestBytes is what the files of one import may weigh together.
	MaxRequestBytes = 32 << 20
	// MaxFiles bounds one import.
	MaxFiles = 2000

	maxPersonas  = 5000    // in one file
	maxYAMLBytes = 2 << 20 // YAML and JSON take many times their size once parsed
	maxJSONBytes = 8 << 20
)

// File is a file's name, with any path, and its content.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"data"`

	InFolder bool `json:"in_folder,omitempty" doc:"It came with a folder, so it is passed over if it is a README or the like."`
}

// persona is a crow as a file gives it, or the reason why one entry of a file is none.
type persona struct {
	crows.Crow

	exact  bool // exported by Crows, and so whole: what it does not set is unset
	isCard bool
	about  string // a card's description
	notes  []string
	err    error
}

func (p *persona) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// readers holds the readers of text, by extension.
var readers = map[string]func(text string) ([]persona, error){
	"md": readMarkdown, "markdown": readMarkdown, "txt": readMarkdown,
	"yaml": readYAML, "yml": readYAML,
	"csv": readCSV, "tsv": readCSV,
	"json": readJSON,
}

// read gives at least one persona, or the reason why the file has none.
func read(file File) ([]persona, error) {
	base := file.Name[strings.LastIndexAny(file.Name, `/\`)+1:]
	personas, err := parse(words.Ending(base), file.Data)
	switch {
	case err != nil:
		return nil, err
	case len(personas) == 0:
		return nil, errors.New("it holds no persona; check that it is the right file")
	}
	for i := range personas {
		p := &personas[i]
		if p.Name == "" && len(personas) == 1 {
			p.Name = words.Stem(base)
		}
		if p.err == nil {
			p.err = p.finish()
		}
	}
	return personas, nil
}

func parse(ext string, data []byte) ([]persona, error) {
	reader := readers[ext]
	switch {
	case len(data) > MaxFileBytes:
		return nil, tooLarge("a file", MaxFileBytes)
	case bytes.HasPrefix(data, []byte(pngSignature)):
		return readPNG(data)
	case ext == "png":
		return nil, errors.New("it is not a PNG image, whatever its name; download the card again, as PNG or JSON")
	case reader == nil:
		return nil, errors.New("its name does not say what it is; personas are read from .md, .json, .png, .yaml and .csv files")
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty; write a persona in it, or remove it")
	}
	return reader(text)
}

// finish holds a persona of any format to a crow's rules.
func (p *persona) finish() error {
	given := p.Name
	if p.Name = mendName(given); p.Name == "" {
		return errors.New("a persona has no name; give it one")
	}
	if p.Name != given {
		p.note("mended the name %q, since a name has up to %d printable characters, no @ or /, and is not owner, all or everyone", excerpt(given, 80), words.MaxName)
	}
	if p.isCard {
		p.fillCard()
	}
	if strings.TrimSpace(p.Prompt) == "" {
		return fmt.Errorf("%s has no prompt; write what it is and how it answers", p.Name)
	}
	for i := range p.Strengths {
		if !p.exact {
			p.Strengths[i] = words.OneLine(p.Strengths[i])
		}
	}
	return nil
}

func tooLarge(what string, limit int) error {
	return fmt.Errorf("it is too large: the limit for %s is %d MiB; split it or make it smaller", what, limit>>20)
}

func tooMany(entries int) error {
	return fmt.Errorf("it holds %d entries, and the limit is %d; split it", entries, maxPersonas)
}

// excerpt gives a text's start as one line, cut between words where it can be.
func excerpt(text string, runes int) string {
	line := []rune(words.OneLine(text))
	if len(line) <= runes {
		return string(line)
	}
	start := string(line[:runes-1])
	if at := strings.LastIndexByte(start, ' '); at > len(start)/2 {
		start = start[:at]
	}
	return start + "…"
}

// mendName gives the nearest name that a crow may have, or "". It leaves such a name as it is.
func mendName(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsAny(words.Key(string(r)), "@/"):
			return '-'
		case unicode.IsGraphic(r), words.Joiner(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, strings.TrimLeft(name, "@ "))
	name = strings.TrimFunc(name, words.Invisible)
	if runes := []rune(norm.NFC.String(name)); len(runes) > words.MaxName {
		name = strings.TrimFunc(string(runes[:words.MaxName]), words.Invisible)
	}
	if valid.Reserved(name) {
		return name + "-crow"
	}
	return name
}
