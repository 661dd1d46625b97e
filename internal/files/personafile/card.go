package personafile

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"crows.example/crows/internal/files/extract/textfile"
)

const cardStrengthRunes = 200

var (
	charMacro = regexp.MustCompile(`(?i)\{\{\s*char\s*\}\}|<bot>|<char>`)
	userMacro = regexp.MustCompile(`(?i)\{\{\s*user\s*\}\}|<user>`)
	// silentMacro matches what stands for another product's own prompt, and remarks for people.
	silentMacro = regexp.MustCompile(`(?is)\{\{original\}\}|\{\{(//|comment:).*?\}\}|<start>\n?`)
)

// isCard tells a Character Card from any other file with a name and a description, such as a
// package.json.
func isCard(r *record) bool {
	if r.hasText("prompt", "backstory") {
		return false
	}
	return r.hasText("personality", "scenario", "first_mes", "mes_example", "char_persona") || cardData(r) != nil ||
		r.hasText("description") && !slices.ContainsFunc(r.fields, func(f field) bool { return !f.is("name", "description", "tags") })
}

// cardData gives the fields of a V2 or V3 card. Those beside them are stale copies for V1 readers.
func cardData(r *record) *record {
	for _, f := range r.fields {
		if f.is("data") && f.value.Kind == yaml.MappingNode {
			if data := recordOf(f.value); data.hasText("name") && (r.has("spec") || data.has("personality", "first_mes")) {
				return data
			}
		}
	}
	return nil
}

func readCard(r *record) persona {
	if data := cardData(r); data != nil {
		r = data
	}
	var p persona
	p.Name = r.text("name", "char_name")
	text := func(names ...string) string {
		return strings.TrimSpace(strings.ReplaceAll(silentMacro.ReplaceAllString(r.text(names...), ""), "\r\n", "\n"))
	}
	description, personality := text("description", "char_persona"), text("personality")
	p.Prompt = paragraphs(
		"", text("system_prompt"),
		"", description,
		"Personality: ", personality,
		"Scenario: ", text("scenario", "world_scenario"),
		"Examples of how you talk:\n", text("mes_example", "example_dialogue"),
		"", text("post_history_instructions"))
	p.Strengths = r.list("tags")
	p.isCard, p.about = true, cmp.Or(description, personality)

	// These are about the card and not the character, so nobody misses them.
	r.take("spec", "spec_version", "creator", "character_version", "creation_date", "modification_date", "create_date",
		"source", "avatar", "chat", "fav", "talkativeness", "metadata", "extensions", "assets")
	return r.close(p)
}

// fillCard replaces a card's macros, once its name is known.
func (p *persona) fillCard() {
	fill := func(text string) string {
		return userMacro.ReplaceAllLiteralString(charMacro.ReplaceAllLiteralString(text, p.Name), "the user")
	}
	p.Prompt = fill(p.Prompt)
	if p.about != "" {
		p.Strengths = append(p.Strengths, excerpt(fill(p.about), cardStrengthRunes))
	}
}

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	// A chunk is its length, its type, its data and a checksum.
	chunkHead, chunkTail = 8, 4

	maxEncodedBytes = maxJSONBytes/3*4 + 4
)

var errDamagedCard = errors.New("the card in this picture is damaged; download it again, as PNG or JSON")

// textChunk is a tEXt, zTXt or iTXt chunk, less its keyword.
type textChunk struct {
	kind string
	data []byte
}

// readPNG reads the card that a picture carries: V3's under the keyword ccv3, else the one under chara.
func readPNG(data []byte) ([]persona, error) {
	chunks, whole := cardChunks(data[len(pngSignature):])
	chunk, ok := chunks["ccv3"]
	if !ok {
		chunk, ok = chunks["chara"]
	}
	switch {
	case !ok && !whole:
		return nil, errDamagedCard
	case !ok:
		return nil, errors.New("this picture carries no Character Card; editors and chat apps strip it, so download the original, or the card as JSON")
	}
	card, err := chunk.text()
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(card, []byte("{")) {
		if card, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(string(card), "=\r\n\x00")); err != nil {
			return nil, errDamagedCard
		}
	}
	text, err := textfile.Decode(card)
	if err != nil {
		return nil, errDamagedCard
	}
	return readJSON(text)
}

// cardChunks gives the last text chunk of each of a card's keywords, since editors append theirs.
// whole says that the picture has its end.
func cardChunks(rest []byte) (chunks map[string]textChunk, whole bool) {
	chunks = map[string]textChunk{}
	for len(rest) >= chunkHead+chunkTail {
		size, kind := binary.BigEndian.Uint32(rest), string(rest[4:chunkHead])
		if uint64(size) > uint64(len(rest)-chunkHead-chunkTail) {
			break
		}
		data := rest[chunkHead:][:size]
		rest = rest[chunkHead+len(data)+chunkTail:]
		switch kind {
		case "IEND":
			whole = true
		case "tEXt", "zTXt", "iTXt":
			keyword, text, _ := bytes.Cut(data, []byte{0})
			if key := strings.ToLower(string(keyword)); key == "ccv3" || key == "chara" {
				chunks[key] = textChunk{kind, text}
			}
		}
	}
	return chunks, whole
}

func (c textChunk) text() ([]byte, error) {
	switch {
	case c.kind == "tEXt":
		return c.data, nil
	case len(c.data) < 2:
		return nil, errDamagedCard
	case c.kind == "zTXt": // a method, then the text
		return inflate(c.data[1:])
	}
	// iTXt: whether it is compressed, a method, a language, a translated keyword, then the text.
	parts := bytes.SplitN(c.data[2:], []byte{0}, 3)
	switch {
	case len(parts) < 3:
		return nil, errDamagedCard
	case c.data[0] == 0:
		return parts[2], nil
	}
	return inflate(parts[2])
}

func inflate(compressed []byte) ([]byte, error) {
	reader, err := zlib.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, errDamagedCard
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxEncodedBytes+1))
	switch {
	case err != nil:
		return nil, errDamagedCard
	case len(text) > maxEncodedBytes:
		return nil, tooLarge("JSON", maxJSONBytes)
	}
	return text, nil
}
