package extract

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encoded(format string, picture image.Image) []byte {
	var out bytes.Buffer
	if format == "png" {
		must(0, png.Encode(&out, picture))
	} else {
		must(0, jpeg.Encode(&out, picture, &jpeg.Options{Quality: 95}))
	}
	return out.Bytes()
}

func pngChunk(body string) []byte {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(body)-4)), body...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE([]byte(body)))
}

// turned gives a white picture, 64 by 32, with a black top left corner and an orientation.
func turned(format string, turn byte) []byte {
	picture := image.NewGray(image.Rect(0, 0, 64, 32))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(0, 0, 16, 16), image.Black, image.Point{}, draw.Src)
	data := encoded(format, picture)
	if format == "png" {
		return slices.Insert(data, 33, pngChunk("eXIfII*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00"+string(turn)+"\x00\x00\x00")...)
	}
	return slices.Insert(data, 2, []byte("\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"+string(turn)+"\x00\x00")...)
}

func TestAPictureIsTurnedUpright(t *testing.T) {
	for turn, corner := range map[byte]image.Point{1: {0, 0}, 2: {63, 0}, 3: {63, 31}, 4: {0, 31}, 5: {0, 0}, 6: {31, 0}, 7: {31, 63}, 8: {0, 63}, 9: {0, 0}} {
		for _, format := range []string{"jpeg", "png"} {
			data, kind, err := Picture(turned(format, turn))
			if err != nil || kind != "image/"+format {
				t.Fatalf("%s %d: got %s, %v", format, turn, kind, err)
			}
			got, _, _ := image.Decode(bytes.NewReader(data))
			shade, _, _, _ := got.At(corner.X, corner.Y).RGBA()
			if tall := got.Bounds().Dy() == 64; tall != (turn >= 5 && turn <= 8) || shade > 0x2000 {
				t.Errorf("%s %d: it is %v, and %v has the shade %x", format, turn, got.Bounds(), corner, shade)
			}
		}
	}
}

func TestAPictureThatFitsIsLeftAlone(t *testing.T) {
	asPNG, asJPEG, asGIF := pictures(t)
	for kind, data := range map[string]string{"image/png": asPNG, "image/jpeg": asJPEG, "image/gif": asGIF, "image/webp": webpPixel} {
		if got, gotKind, err := Picture([]byte(data)); string(got) != data || gotKind != kind {
			t.Errorf("%s: got %s, %v", kind, gotKind, err)
		}
	}
}

func TestAnAnimatedWebPGivesItsFirstFrame(t *testing.T) {
	animated := "RIFF\x44\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02" + strings.Repeat("\x00", 9) + "ANMF\x26\x00\x00\x00" + strings.Repeat("\x00", 16) + webpPixel[12:]
	if got, _, err := Picture([]byte(animated)); string(got) != webpPixel {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestThinLinesSurviveScaling(t *testing.T) {
	stripes := image.NewRGBA(image.Rect(0, 0, 8, 3))
	for y := range 3 {
		stripes.Set(4, y, color.RGBA{R: 200, A: 200})
	}
	if got := averaged(stripes, 4).Pix; !bytes.Equal(got, []byte{0, 0, 0, 0, 50, 0, 0, 50}) {
		t.Errorf("got %v", got)
	}
}

func noise(width, height int) image.Image {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	must(rand.NewChaCha8([32]byte{}).Read(picture.Pix))
	for i := 3; i < len(picture.Pix); i += 4 {
		picture.Pix[i] = 0xFF
	}
	return picture
}

func TestALargePictureIsMadeSmallAndLight(t *testing.T) {
	data, _, err := Picture(encoded("png", image.NewNRGBA(image.Rect(0, 0, 9000, 2))))
	got := must(png.Decode(bytes.NewReader(must(data, err))))
	if got.Bounds().Size() != image.Pt(2000, 1) || color.GrayModel.Convert(got.At(1999, 0)) != (color.Gray{Y: 0xFF}) {
		t.Errorf("a clear strip became %v, in %v", got.Bounds(), got.At(1999, 0))
	}
	if data, kind, err := Picture(encoded("png", noise(600, 600))); err != nil || kind != "image/jpeg" || len(data) > maxPictureBytes {
		t.Errorf("a heavy picture became %d bytes of %s, %v", len(data), kind, err)
	}
}

func TestAnAttachedPictureIsCheckedAndFitted(t *testing.T) {
	var r Reader
	for turn, redrawn := range map[byte]bool{1: false, 6: true} {
		data := turned("jpeg", turn)
		if file, err := r.Read(t.Context(), "a", data); err != nil || !bytes.Equal(file.Data, data) || (file.Picture != nil) != redrawn {
			t.Errorf("orientation %d: got a picture of %d bytes, %v", turn, len(file.Picture), err)
		}
	}
	if _, err := r.Read(t.Context(), "a", encoded("png", noise(20, 20))[:200]); err == nil || !strings.Contains(err.Error(), "damaged PNG") {
		t.Errorf("one that is cut short: got %v", err)
	}
	r.spent = mostTime
	if _, err := r.Read(t.Context(), "a", turned("png", 1)); err == nil || !strings.Contains(err.Error(), "send fewer") {
		t.Errorf("with no time left: got %v", err)
	}
}

func TestAPictureThatCannotBeFittedIsRefused(t *testing.T) {
	whole := encoded("png", noise(20, 20))
	vast := slices.Concat(whole[:8], pngChunk("IHDR\x00\x00\x80\x00\x00\x00\x80\x00\x08\x02\x00\x00\x00"), whole[33:])
	for want, data := range map[string][]byte{"32768 by 32768 pixels": vast, "damaged PNG": whole[:20], "not a PNG": []byte("caw")} {
		if _, _, err := Picture(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzOrientation(f *testing.F) {
	f.Add(turned("jpeg", 6))
	f.Add(turned("png", 6))
	f.Add([]byte(webpPixel))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range imageFormats {
			if turn := orientation(format, firstFrame(data)); turn < 1 || turn > 8 {
				t.Errorf("as %s: %d", format, turn)
			}
		}
	})
}

func BenchmarkAPhonesPicture(b *testing.B) {
	data := encoded("jpeg", noise(4032, 3024))
	b.ReportAllocs()
	for b.Loop() {
		fitted, _, err := Picture(data)
		b.ReportMetric(float64(len(must(fitted, err))), "bytes")
	}
}
