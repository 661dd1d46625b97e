package extract

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/webp" // likewise
)

const (
	maxPictureSide  = 2000
	maxPictureBytes = 768 << 10 // each later call of the nest carries it again
	jpegQuality     = 80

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
// pixels a side, and light. That is data itself when it is all three already. An error's text
// names the cause and the fix.
func Picture(data []byte) (fitted []byte, mediaType string, err error) {
	size, format, err := imageHeader(data)
	switch {
	case err != nil:
		return nil, "", err
	case format == "":
		return nil, "", errors.New("it is not a PNG, JPEG, GIF or WebP image; export it as one")
	case max(size.Width, size.Height) > maxDecodedSide || decodedBytes(size, format, data) > maxDecodedBytes:
		return nil, "", fmt.Errorf("at %d by %d pixels it is too large to scale down; %s", size.Width, size.Height, shrink)
	}
	decoding.Lock()
	defer decoding.Unlock()

	// Even one that fits is decoded: a picture that is cut short would fail every later call.
	source := &timedReader{bytes.NewReader(data), time.Now().Add(decodeTimeLimit)}
	picture, _, err := image.Decode(source)
	switch {
	case source.late():
		return nil, "", fmt.Errorf("it takes more than %s to read; %s", decodeTimeLimit, shrink)
	case err != nil || picture.Bounds().Empty():
		return nil, "", damagedImage(format)
	}
	turn := orientation(format, data)
	if turn == upright && max(size.Width, size.Height) <= maxPictureSide && len(data) <= maxPictureBytes {
		return data, "image/" + format, nil
	}
	return encodeLight(redraw(picture, turn, maxPictureSide), format != "jpeg")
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

// redraw turns a picture upright, on white, and scales it down to at most side pixels.
func redraw(picture image.Image, turn exifTurn, side int) *image.RGBA {
	from := picture.Bounds()
	w, h := float64(from.Dx()), float64(from.Dy())
	scale := min(1, float64(side)/max(w, h))
	width, height := max(1, int(w*scale+0.5)), max(1, int(h*scale+0.5))
	if turn.swapsSides() {
		width, height = height, width
	}
	square, m := turns[turn], f64.Aff3{}
	for row, length := range []float64{float64(width), float64(height)} {
		unit := square[3*row:]
		x, y := unit[0]*length/w, unit[1]*length/h
		m[3*row], m[3*row+1], m[3*row+2] = x, y, unit[2]*length-x*float64(from.Min.X)-y*float64(from.Min.Y)
	}
	canvas := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	draw.BiLinear.Transform(canvas, m, picture, from, draw.Over, nil) // Scale would take 200 MB more
	return canvas
}

// encodeLight keeps a drawing or a screenshot sharp as a PNG where that is light enough. Otherwise
// it gives a JPEG, made smaller until it is.
func encodeLight(picture *image.RGBA, lossless bool) ([]byte, string, error) {
	var out bytes.Buffer
	if lossless && png.Encode(&out, picture) == nil && out.Len() <= maxPictureBytes {
		return out.Bytes(), "image/png", nil
	}
	for {
		out = bytes.Buffer{}
		if err := jpeg.Encode(&out, picture, &jpeg.Options{Quality: jpegQuality}); err != nil || out.Len() <= maxPictureBytes {
			return out.Bytes(), "image/jpeg", err
		}
		picture = redraw(picture, upright, max(picture.Rect.Dx(), picture.Rect.Dy())*3/4)
	}
}
