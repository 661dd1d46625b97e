package extract

import (
	"bytes"
	"encoding/binary"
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

// redraw turns a picture upright, on white, and scales it down to at most side pixels.
func redraw(picture image.Image, turn exifTurn, side int) *image.RGBA {
	if factor := max(picture.Bounds().Dx(), picture.Bounds().Dy()) / side; factor > 1 {
		picture = averaged(picture, factor)
	}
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
	draw.ApproxBiLinear.Transform(canvas, m, picture, from, draw.Over, nil)
	return canvas
}

// averaged makes one pixel of each square of factor pixels a side. The scalers that weigh every
// pixel take several times as long, or hundreds of megabytes, and the others drop thin lines.
func averaged(picture image.Image, factor int) *image.RGBA {
	from := picture.Bounds()
	small := image.NewRGBA(image.Rect(0, 0, (from.Dx()+factor-1)/factor, (from.Dy()+factor-1)/factor))
	row, sums := image.NewRGBA(image.Rect(0, 0, from.Dx(), 1)), make([]int, 4*from.Dx())
	for y := range small.Rect.Dy() {
		clear(sums)
		rows := min(factor, from.Dy()-y*factor)
		for i := range rows {
			draw.Draw(row, row.Rect, picture, from.Min.Add(image.Pt(0, y*factor+i)), draw.Src)
			for at, value := range row.Pix {
				sums[at] += int(value)
			}
		}
		for at := range small.Stride {
			sum, count := 0, 0
			for i := at/4*4*factor + at%4; i < len(sums) && count < factor; i += 4 {
				sum, count = sum+sums[i], count+1
			}
			small.Pix[y*small.Stride+at] = uint8(sum / (count * rows))
		}
	}
	return small
}

// encodeLight keeps a drawing or a screenshot sharp as a PNG where that is light enough. Otherwise
// it gives a JPEG, made coarser and smaller until it is.
func encodeLight(picture *image.RGBA, lossless bool) ([]byte, string, error) {
	var out bytes.Buffer
	if lossless && png.Encode(&out, picture) == nil && out.Len() <= maxPictureBytes {
		return out.Bytes(), "image/png", nil
	}
	for {
		for _, quality := range []int{80, 55} {
			out = bytes.Buffer{}
			if err := jpeg.Encode(&out, picture, &jpeg.Options{Quality: quality}); err != nil || out.Len() <= maxPictureBytes {
				return out.Bytes(), "image/jpeg", err
			}
		}
		picture = redraw(picture, upright, max(picture.Rect.Dx(), picture.Rect.Dy())*3/4)
	}
}
