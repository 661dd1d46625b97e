package pdftext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// How far from a field its label may stand, in points.
const labelBeside, labelAbove = 400, 30

// document is an open PDF. Nothing in it needs closing, as its PDFium is thrown away.
type document struct {
	pdfium.Pdfium

	handle references.FPDF_DOCUMENT
	form   references.FPDF_FORMHANDLE // made for the first field
}

// entry is what a person filled in or wrote on a page, which is no part of the page's own text.
type entry struct {
	text string
	box  structs.FPDF_FS_RECTF
	at   int // the page's character before which it belongs
}

// text gives a page's text with each entry beside its label, since fields have names such as f1_07.
func (d *document) text(page requests.Page) (string, error) {
	entries, err := d.entries(page)
	if err != nil {
		return "", err
	}
	loaded, err := d.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	chars := characters{Pdfium: d.Pdfium, page: loaded.TextPage}
	count, err := d.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: chars.page})
	if err != nil {
		return "", err
	}
	chars.count = count.Count
	for i := range entries {
		if err := chars.place(&entries[i]); err != nil {
			return "", err
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.at, b.at) })

	var text strings.Builder
	from := 0
	for _, next := range append(entries, entry{at: chars.count}) {
		before, err := chars.between(from, next.at)
		if err != nil {
			return "", err
		}
		text.WriteString(before + next.text)
		from = next.at
	}
	_, err = d.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: chars.page})
	return text.String(), err
}

// characters are a page's own text.
type characters struct {
	pdfium.Pdfium

	page  references.FPDF_TEXTPAGE
	count int
}

func (c characters) between(from, to int) (string, error) {
	if from >= to {
		return "", nil
	}
	got, err := c.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: c.page, StartIndex: from, Count: to - from})
	if err != nil {
		return "", err
	}
	return got.Text, nil
}

// place puts an entry by the nearest word of its own line, or else after the line above it, or
// else at the end.
func (c characters) place(e *entry) error {
	left, middle := float64(e.box.Left), float64(e.box.Top+e.box.Bottom)/2
	beside, err := c.FPDFText_GetCharIndexAtPos(&requests.FPDFText_GetCharIndexAtPos{
		TextPage: c.page, X: left, Y: middle, XTolerance: 2 * labelBeside, YTolerance: 8,
	})
	if err != nil {
		return err
	}
	if beside.CharIndex >= 0 {
		box, err := c.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: c.page, Index: beside.CharIndex})
		if err != nil {
			return err
		}
		if box.Left > left {
			e.at, e.text = beside.CharIndex, e.text+" "
			return nil
		}
		return c.placeAfter(e, beside.CharIndex, " \r\n")
	}
	above, err := c.FPDFText_GetCharIndexAtPos(&requests.FPDFText_GetCharIndexAtPos{
		TextPage: c.page, X: left, Y: float64(e.box.Top) + labelAbove/4, XTolerance: 2 * labelAbove, YTolerance: labelAbove,
	})
	if err != nil || above.CharIndex < 0 {
		e.at, e.text = c.count, "\n"+e.text
		return err
	}
	return c.placeAfter(e, above.CharIndex, "\r\n")
}

// placeAfter puts an entry before the first of stops from a character on.
func (c characters) placeAfter(e *entry, from int, stops string) error {
	e.text = " " + e.text
	for e.at = from; e.at < c.count; e.at++ {
		char, err := c.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: c.page, Index: e.at})
		if err != nil || strings.ContainsRune(stops, rune(char.Unicode)) {
			return err
		}
	}
	return nil
}
