package extract

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/gif"  // for image.Decode
	_ "image/jpeg" // likewise
	_ "image/png"  // likewise
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	_ "golang.org/x/image/webp" // likewise
)

const (
	maxPictureSide  = 2000
	maxPictureBytes = 768 << 10 // each later call of the nest carries it again

	maxDecodedSide  = 1<<16 - 1
	maxDecodedBytes = 320 << 20
	decodeTimeLimit = 20 * time.Second

	shrink = "save a smaller copy, and attach that"
)

// imageFormats are those that providers take. A program that embeds a flock may register more.
var imageFormats = []string{"png", "jpeg", "gif", "webp"}

// decoding admits one picture at a time, so that maxDecodedBytes bounds the process.
var decoding sync.Mutex

// Picture gives a PNG, JPEG, GIF or WebP image as a model should get it: upright, at most 2,000
// pixels a side, and light. Where its header says that it is all three, that is data itself, at
// once. An error's text names the cause and the fix.
func Picture(data []byte) (fitted []byte, mediaType string, err error) {
	data = firstFrame(data)
	if size, format, err := imageHeader(data); err == nil && format != "" && fits(size, format, data) {
		return data, "image/" + format, nil
	}
	fitted, mediaType, _, err = fit(data)
	return fitted, mediaType, err
}

func fits(size image.Config, format string, data []byte) bool {
	return max(size.Width, size.Height) <= maxPictureSide && len(data) <= maxPictureBytes && orientation(format, data) == upright
}

// fit is Picture, but always decodes. The time that it took leaves out the wait for its turn.
func fit(data []byte) (fitted []byte, mediaType string, took time.Duration, err error) {
	data = firstFrame(data)
	size, format, err := imageHeader(data)
	switch {
	case err != nil:
		return nil, "", 0, err
	case format == "":
		return nil, "", 0, errors.New("it is not a PNG, JPEG, GIF or WebP image; export it as one")
	case max(size.Width, size.Height) > maxDecodedSide || decodedBytes(size, format, data) > maxDecodedBytes:
		return nil, "", 0, fmt.Errorf("at %d by %d pixels it is too large to scale down; %s", size.Width, size.Height, shrink)
	}
	decoding.Lock()
	defer decoding.Unlock()

	start := time.Now()
	source := &timedReader{bytes.NewReader(data), start.Add(decodeTimeLimit)}
	switch picture, _, failed := image.Decode(source); {
	case source.late():
		err = fmt.Errorf("it takes more than %s to read; %s", decodeTimeLimit, shrink)
	case failed != nil || picture.Bounds().Empty():
		err = damagedImage(format)
	case fits(size, format, data):
		fitted, mediaType = data, "image/"+format
	default:
		fitted, mediaType, err = encodeLight(redraw(picture, orientation(format, data), maxPictureSide), format != "jpeg")
	}
	return fitted, mediaType, time.Since(start), err
}

// firstFrame gives an animated WebP's first frame, which the decoder can read, or else data.
func firstFrame(data []byte) []byte {
	const frameHeader = 16
	if !bytes.HasPrefix(after(data, 8), []byte("WEBP")) {
		return data
	}
	frame := after(riffChunk(after(data, 12), "ANMF"), 8+frameHeader)
	for _, kind := range []string{"VP8 ", "VP8L"} {
		if chunk := riffChunk(frame, kind); chunk != nil {
			return slices.Concat(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(4+len(chunk))), []byte("WEBP"), chunk)
		}
	}
	return data
}

// imageHeader gives an image's size and format, or no format for any other file.
func imageHeader(data []byte) (image.Config, string, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) || !slices.Contains(imageFormats, format) {
		return size, "", nil
	}
	if err != nil || size.Width == 0 || size.Height == 0 {
		return size, format, damagedImage(format)
	}
	return size, format, nil
}

func damagedImage(format string) error {
	return fmt.Errorf("it is a damaged %s image, or a rare kind of one; save it again as a JPEG or PNG", strings.ToUpper(format))
}

// decodedBytes is the most memory that decoding an image can take.
func decodedBytes(size image.Config, format string, data []byte) int64 {
	const pngInterlaceAt = 28
	perPixel := int64(8) // a WebP, with its transforms
	switch format {
	case "gif":
		perPixel = 2
	case "jpeg":
		perPixel = jpegBytesPerPixel(size, data)
	case "png":
		if size.ColorModel != color.RGBA64Model && size.ColorModel != color.NRGBA64Model && size.ColorModel != color.Gray16Model {
			perPixel = 4
		}
		if data[pngInterlaceAt] != 0 {
			perPixel *= 2
		}
	}
	return int64(size.Width) * int64(size.Height) * perPixel
}

func jpegBytesPerPixel(size image.Config, data []byte) int64 {
	const baseline = 0xC0
	samples, perPixel := int64(3), int64(3)
	if size.ColorModel != color.YCbCrModel && size.ColorModel != color.GrayModel {
		samples, perPixel = 4, 8 // it is converted into a second image
	}
	for marker := range jpegSegments(data) {
		if marker == baseline {
			return perPixel
		}
	}
	return perPixel + 4*samples // a progressive one keeps every coefficient
}

// timedReader stops a decoder that spends long on few bytes, as on a JPEG of endless passes.
type timedReader struct {
	from  io.Reader
	until time.Time
}

func (r *timedReader) late() bool { return time.Now().After(r.until) }

func (r *timedReader) Read(p []byte) (int, error) {
	if r.late() {
		return 0, io.ErrNoProgress
	}
	return r.from.Read(p[:min(len(p), 512)])
}
