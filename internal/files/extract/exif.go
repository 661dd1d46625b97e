package extract

import (
	"bytes"
	"encoding/binary"
	"iter"

	"golang.org/x/image/math/f64"
)

// exifTurn is EXIF's orientation: how a camera's pixels must be turned and mirrored to be shown.
type exifTurn uint16

const (
	upright    exifTurn = 1
	exifPrefix          = "Exif\x00\x00"
)

// turns maps a stored picture onto the one shown, both as squares of side 1.
var turns = map[exifTurn]f64.Aff3{
	1: {1, 0, 0, 0, 1, 0},
	2: {-1, 0, 1, 0, 1, 0},
	3: {-1, 0, 1, 0, -1, 1},
	4: {1, 0, 0, 0, -1, 1},
	5: {0, 1, 0, 1, 0, 0},
	6: {0, -1, 1, 1, 0, 0},
	7: {0, -1, 1, -1, 0, 1},
	8: {0, 1, 0, -1, 0, 1},
}

func (t exifTurn) swapsSides() bool { return turns[t][0] == 0 }

// orientation takes a picture as upright unless its EXIF plainly says otherwise.
func orientation(format string, data []byte) exifTurn {
	const tag, entryBytes = 0x0112, 12
	tiff := bytes.TrimPrefix(exif(format, data), []byte(exifPrefix))
	if len(tiff) < 8 {
		return upright
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	entries := after(tiff, int64(order.Uint32(tiff[4:])))
	if len(entries) < 2 {
		return upright
	}
	for n, entry := order.Uint16(entries), entries[2:]; n > 0 && len(entry) >= entryBytes; n, entry = n-1, entry[entryBytes:] {
		turn := exifTurn(order.Uint16(entry[8:]))
		if _, known := turns[turn]; known && order.Uint16(entry) == tag {
			return turn
		}
	}
	return upright
}

// exif gives the bytes of an image from where its EXIF starts.
func exif(format string, data []byte) []byte {
	const app1 = 0xE1
	switch format {
	case "jpeg":
		for marker, body := range jpegSegments(data) {
			if marker == app1 && bytes.HasPrefix(body, []byte(exifPrefix)) {
				return body
			}
		}
	case "png":
		for chunk := after(data, 8); len(chunk) > 8; chunk = after(chunk, 12+int64(binary.BigEndian.Uint32(chunk))) {
			if string(chunk[4:8]) == "eXIf" {
				return chunk[8:]
			}
		}
	case "webp":
		return after(riffChunk(after(data, 12), "EXIF"), 8)
	}
	return nil
}

// riffChunk gives the first of a WebP's chunks that is of a kind, with its header.
func riffChunk(chunks []byte, kind string) []byte {
	for len(chunks) > 8 {
		rest := after(chunks, (9+int64(binary.LittleEndian.Uint32(chunks[4:])))&^1) // padded to an even length
		if string(chunks[:4]) == kind {
			return chunks[:len(chunks)-len(rest)]
		}
		chunks = rest
	}
	return nil
}

// jpegSegments yields each marker before the pixels, with the bytes from its body on.
func jpegSegments(data []byte) iter.Seq2[byte, []byte] {
	const firstWithBody, restart, startOfScan = 0xC0, 0xD0, 0xDA
	return func(yield func(byte, []byte) bool) {
		for rest := after(data, 2); len(rest) > 4 && rest[0] == 0xFF; {
			switch marker := rest[1]; {
			case marker == 0xFF: // padding
				rest = rest[1:]
			case marker < firstWithBody, marker >= restart && marker <= startOfScan, !yield(marker, rest[4:]):
				return
			default:
				rest = after(rest, 2+int64(binary.BigEndian.Uint16(rest[2:])))
			}
		}
	}
}

func after(data []byte, n int64) []byte { return data[min(n, int64(len(data))):] }
