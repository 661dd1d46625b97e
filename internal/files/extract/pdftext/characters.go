package pdftext

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"crows.example/crows/internal/files/extract/pdftext/layout"
)

// firstComplexRune ends the Latin, Greek and Cyrillic scripts, whose letters simply stand side by side.
const firstComplexRune = 0x530

// characters reads a page's own text. A call into PDFium costs more than all that is done with its
// result, so what follows from a character's neighbours is not asked.
type characters struct {
	pdfium.Pdfium

	page  references.FPDF_TEXTPAGE
	rules []layout.Box
	last  layout.Char // that was placed
}

func (t *characters) read(count int) ([]layout.Char, error) {
	chars, err := t.unplaced(count)
	for i := 0; i < len(chars) && err == nil; {
		n := 1
		for isPlain(chars[i].Rune) && i+n < len(chars) && isPlain(chars[i+n].Rune) {
			n++
		}
		err = t.placeWord(chars[i:i+n], i)
		i += n
	}
	for i := 1; i < len(chars); i++ {
		if pair := utf16.DecodeRune(chars[i-1].Rune, chars[i].Rune); pair != unicode.ReplacementChar {
			chars[i-1].Rune, chars[i].Rune = pair, '\u200B'
		}
	}
	unseen := func(c layout.Char) bool {
		return c.Rune > 0xFF && unicode.Is(unicode.Cf, c.Rune) && !unicode.Is(unicode.Join_Control, c.Rune)
	}
	return slices.DeleteFunc(chars, unseen), err
}

func isPlain(r rune) bool { return r < firstComplexRune && (unicode.IsLetter(r) || r == '_') }

// unplaced gives the characters without their places.
func (t *characters) unplaced(count int) ([]layout.Char, error) {
	got, err := t.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: t.page, Count: count})
	if err != nil {
		return nil, err
	}
	runes, chars := []rune(got.Text), make([]layout.Char, count)
	for i := range chars {
		// The text leaves out control characters, and has one mark both for a hyphen and for what is unknown.
		if len(runes) == count && runes[i] < unicode.ReplacementChar {
			chars[i].Rune = shown(runes[i])
			continue
		}
		code, err := t.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: t.page, Index: i})
		if err != nil {
			return nil, err
		}
		chars[i].Rune = shown(rune(code.Unicode))
	}
	return chars, nil
}

// shown gives the character that a person sees for one of PDFium's.
func shown(r rune) rune {
	switch {
	case r == 2 || r == '\u00AD': // 2 is its mark for a hyphen at a line's end
		return '-'
	case r == '\uFFFE' || unicode.IsControl(r) && !unicode.IsSpace(r): // the font does not say what it is
		return unicode.ReplacementChar
	}
	return r
}

// placeWord spreads a word's inner letters evenly, if its ends are level and no rule touches it.
func (t *characters) placeWord(word []layout.Char, index int) error {
	n := len(word) - 1
	if err := t.place(&word[0], index); err != nil || n == 0 {
		return err
	}
	if err := t.place(&word[n], index+n); err != nil {
		return err
	}
	first, last := word[0], word[n]
	step := (last.Left - first.Right) / float64(max(n-1, 1))
	even := first.Angle == 0 && first.Y == last.Y && first.Size == last.Size && step > 0 && step < first.Size &&
		!slices.ContainsFunc(t.rules, func(r layout.Box) bool {
			return r.Left < last.Right && r.Right > first.Left && r.Bottom < first.Y+first.Size/2 && r.Top > first.Y+first.Size/8
		})
	for i := 1; i < n; i++ {
		if even {
			c, left := first, first.Right+float64(i-1)*step
			c.Rune, c.X, c.Left, c.Right = word[i].Rune, left, left, left+step
			word[i] = c
		} else if err := t.place(&word[i], index+i); err != nil {
			return err
		}
	}
	return nil
}

func (t *characters) place(c *layout.Char, index int) error {
	if unicode.IsSpace(c.Rune) {
		got, err := t.FPDFText_IsGenerated(&requests.FPDFText_IsGenerated{TextPage: t.page, Index: index})
		c.Inferred = err == nil && got.IsGenerated
		return err
	}
	box, err := t.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: t.page, Index: index})
	if err != nil {
		return err
	}
	c.Box = boxOf(box.Rect)
	if level := c.Top == t.last.Top || c.Bottom == t.last.Bottom; level && t.last.Angle == 0 && t.last.Size > 0 && c.Rune < firstComplexRune {
		c.X, c.Y, c.Size = c.Left, t.last.Y, t.last.Size
		return nil
	}
	origin, err := t.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: t.page, Index: index})
	if err != nil {
		return err
	}
	if origin.Y == t.last.Y && t.last.Angle == 0 && math.Abs(c.Top-t.last.Top) < t.last.Size/4 {
		c.X, c.Y, c.Size = origin.X, origin.Y, t.last.Size
		t.last = *c
		return nil
	}
	font, err := t.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: t.page, Index: index})
	if err != nil {
		return err
	}
	got, err := t.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: t.page, Index: index})
	if err != nil {
		return err
	}
	m, size := got.Matrix, font.FontSize
	c.X, c.Y = origin.X, origin.Y
	c.Size = math.Abs(size) * math.Hypot(float64(m.C), float64(m.D))
	c.Angle = math.Atan2(size*float64(m.B), size*float64(m.A)) * 180 / math.Pi
	t.last = *c
	return nil
}
