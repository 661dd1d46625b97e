package pdftext

import (
	"slices"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"crows.example/crows/internal/files/extract/pdftext/layout"
)

// maxPageChars bounds the memory that a page's layout takes. A newspaper's page has 40,000.
const maxPageChars = 200_000

// document is an open PDF. Nothing in it needs closing, as its PDFium is thrown away.
type document struct {
	pdfium.Pdfium

	handle  references.FPDF_DOCUMENT
	form    references.FPDF_FORMHANDLE // made for the first field
	objects int                        // that have been looked at; each takes memory for as long as PDFium lives
}

// text gives the text of a page, counted from 0.
func (d *document) text(index int, reader *layout.Reader) (text string, err error) {
	defer func() {
		if recover() != nil { // nothing above this goroutine would, and a file must not end the server
			err = errDamaged
		}
	}()
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: d.handle, Index: index}}
	var drawn layout.Page
	if err := d.annotations(page, &drawn); err != nil {
		return "", err
	}
	loaded, err := d.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	count, err := d.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil || count.Count > maxPageChars {
		return "", errDamaged
	}
	if count.Count > 0 {
		found, err := d.drawings(page, &drawn)
		if err != nil {
			return "", err
		}
		if found.tooMany() {
			text = "\n[this page has too many drawings to tell whether any text is struck out]"
		}
		chars := characters{Pdfium: d.Pdfium, page: loaded.TextPage, rules: drawn.Rules}
		if drawn.Chars, err = chars.read(count.Count); err != nil {
			return "", err
		}
		// Some programs draw no spaces at all. Those that draw a letter at a time draw each space so too.
		if 4*len(found.texts) > count.Count || slices.ContainsFunc(drawn.Chars, func(c layout.Char) bool { return c.Rune == ' ' && !c.Inferred }) {
			drawn.Spaces = found.spaces
		}
	}
	text = reader.Text(drawn) + text
	_, err = d.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return text, err
}

func boxOf(r structs.FPDF_FS_RECTF) layout.Box { return boxBetween(r.Left, r.Bottom, r.Right, r.Top) }

func boxBetween(x1, y1, x2, y2 float32) layout.Box {
	return layout.Box{Left: float64(min(x1, x2)), Bottom: float64(min(y1, y2)), Right: float64(max(x1, x2)), Top: float64(max(y1, y2))}
}
