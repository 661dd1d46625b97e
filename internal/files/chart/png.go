package chart

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

const pixels = 3 // for each unit of a chart

// PNG redraws a chart of this package for programs that show no SVG. Its one font has only Latin,
// Greek and Cyrillic letters.
func PNG(svg []byte) ([]byte, error) {
	var read struct {
		Paper struct {
			Height float64 `xml:"height,attr"`
		} `xml:"rect"`
		Lines []struct {
			Colour    string  `xml:"stroke,attr"`
			Thickness float64 `xml:"stroke-width,attr"`
			Ends      string  `xml:"stroke-linecap,attr"`
			Points    string  `xml:"points,attr"`
		} `xml:"polyline"`
		Texts []label `xml:"text"`
	}
	if err := xml.Unmarshal(svg, &read); err != nil {
		return nil, err
	}
	picture := image.NewRGBA(image.Rect(0, 0, width*pixels, int(read.Paper.Height*pixels)))
	draw.Draw(picture, picture.Rect, paint(paper), image.Point{}, draw.Src)
	for _, line := range read.Lines {
		var p []float64
		for number := range strings.FieldsSeq(line.Points) {
			n, _ := strconv.ParseFloat(number, 64)
			if p = append(p, n*pixels); len(p) == 4 {
				stroke(picture, paint(line.Colour), p, line.Thickness*pixels/2, line.Ends != "butt")
				p = p[2:]
			}
		}
	}
	letters, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(letters, &opentype.FaceOptions{Size: fontSize * pixels, DPI: 72})
	if err != nil {
		return nil, err
	}
	for _, text := range read.Texts {
		text.draw(picture, face)
	}
	var out bytes.Buffer
	err = png.Encode(&out, picture)
	return out.Bytes(), err
}

func paint(hex string) image.Image {
	c := color.RGBA{A: 255}
	_, _ = fmt.Sscanf(hex, "#%02x%02x%02x", &c.R, &c.G, &c.B) // they are this package's own
	return image.NewUniform(c)
}

// stroke draws the line between two points, so far to each side of it, and with caps also past its ends.
func stroke(picture *image.RGBA, colour image.Image, p []float64, half float64, caps bool) {
	sin, cos := math.Sincos(math.Atan2(p[3]-p[1], p[2]-p[0]))
	x0, y0, x1, y1, dx, dy := p[0], p[1], p[2], p[3], half*cos, half*sin
	if caps {
		x0, y0, x1, y1 = x0-dx, y0-dy, x1+dx, y1+dy
	}
	box := image.Rect(int(x0), int(y0), int(x1), int(y1)).Inset(-int(half) - 2).Intersect(picture.Rect)
	if box.Empty() {
		return
	}
	r := vector.NewRasterizer(box.Dx(), box.Dy())
	at := func(x, y float64) (float32, float32) {
		return float32(x) - float32(box.Min.X), float32(y) - float32(box.Min.Y)
	}
	r.MoveTo(at(x0-dy, y0+dx))
	r.LineTo(at(x1-dy, y1+dx))
	r.LineTo(at(x1+dy, y1-dx))
	r.LineTo(at(x0+dy, y0-dx))
	r.ClosePath()
	r.Draw(picture, box, colour, image.Point{})
}

type label struct {
	X       float64 `xml:"x,attr"`
	Y       float64 `xml:"y,attr"`
	Anchor  string  `xml:"text-anchor,attr"`
	Slanted string  `xml:"transform,attr"`
	Text    string  `xml:",chardata"`
}

func (l label) draw(picture *image.RGBA, face font.Face) {
	const baseline = lineHeight * pixels
	length := font.MeasureString(face, l.Text).Ceil()
	text := image.NewRGBA(image.Rect(0, 0, length, 2*baseline))
	(&font.Drawer{Dst: text, Src: paint(ink), Face: face, Dot: fixed.P(0, baseline)}).DrawString(l.Text)
	sin, cos, anchor := 0.0, 1.0, float64(length)*map[string]float64{"middle": 0.5, "end": 1}[l.Anchor]
	if l.Slanted != "" {
		sin, cos = math.Sincos(-math.Pi / 3)
	}
	x, y := l.X*pixels-anchor*cos+baseline*sin, l.Y*pixels-anchor*sin-baseline*cos
	draw.ApproxBiLinear.Transform(picture, f64.Aff3{cos, -sin, x, sin, cos, y}, text, text.Rect, draw.Over, nil)
}
