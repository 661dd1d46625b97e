package personafile

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"crows.example/crows/internal/files/extract/textfile"
)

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
