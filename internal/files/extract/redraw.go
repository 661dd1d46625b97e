package extract

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
)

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
