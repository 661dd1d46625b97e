package pdftext

import (
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"crows.example/crows/internal/files/extract/pdftext/layout"
)

const (
	maxPageObjects, maxPageRules = 50_000, 10_000
	thickestRule                 = 4 // in points
)

// object is something that a page draws.
type object struct {
	handle references.FPDF_PAGEOBJECT
	groups []structs.FPDF_FS_MATRIX // of the groups that it lies within, from the innermost
}

// drawings walks through a page's objects.
type drawings struct {
	*document

	drawn      *layout.Page
	texts      []object
	lastObject int
}

// drawings adds the thin lines that frame cells and strike out text.
func (d *document) drawings(page requests.Page, drawn *layout.Page) (*drawings, error) {
	count, err := d.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return nil, err
	}
	w := &drawings{document: d, drawn: drawn, lastObject: d.objects + maxPageObjects}
	for i := 0; i < count.Count && !w.tooMany(); i++ {
		got, err := d.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err != nil {
			return nil, err
		}
		if err := w.visit(object{handle: got.PageObject}); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (w *drawings) tooMany() bool {
	return w.objects > w.lastObject || len(w.drawn.Rules) > maxPageRules
}

func (w *drawings) visit(o object) error {
	w.objects++
	kind, err := w.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: o.handle})
	if err != nil {
		return err
	}
	switch kind.Type {
	case enums.FPDF_PAGEOBJ_FORM:
		return w.visitGroup(o)
	case enums.FPDF_PAGEOBJ_TEXT:
		w.texts = append(w.texts, o)
	case enums.FPDF_PAGEOBJ_PATH:
		box, err := w.bounds(o)
		width, height := box.Right-box.Left, box.Top-box.Bottom
		if thickness := min(width, height); thickness < thickestRule && max(width, height) > 2*thickness {
			w.drawn.Rules = append(w.drawn.Rules, box)
		}
		return err
	}
	return nil
}

func (w *drawings) visitGroup(group object) error {
	got, err := w.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: group.handle})
	if err != nil {
		return err
	}
	count, err := w.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: group.handle})
	if err != nil {
		return err
	}
	groups := append([]structs.FPDF_FS_MATRIX{got.Matrix}, group.groups...)
	for i := 0; i < count.Count && !w.tooMany(); i++ {
		inner, err := w.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: group.handle, Index: uint64(i)})
		if err != nil {
			return err
		}
		if err := w.visit(object{inner.PageObject, groups}); err != nil {
			return err
		}
	}
	return nil
}

func (w *drawings) bounds(o object) (layout.Box, error) {
	b, err := w.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: o.handle})
	if err != nil {
		return layout.Box{}, err
	}
	x1, y1, x2, y2 := b.Left, b.Bottom, b.Right, b.Top
	for _, m := range o.groups {
		x1, y1, x2, y2 = m.A*x1+m.C*y1+m.E, m.B*x1+m.D*y1+m.F, m.A*x2+m.C*y2+m.E, m.B*x2+m.D*y2+m.F
	}
	return boxBetween(x1, y1, x2, y2), nil
}

// spaces finds the spaces that are objects of their own, as browsers draw them. PDFium's text leaves those out.
func (w *drawings) spaces() (spaces []layout.Box) {
	for _, o := range w.texts {
		if box, err := w.bounds(o); err == nil && min(box.Right-box.Left, box.Top-box.Bottom) < 0.01 {
			spaces = append(spaces, box)
		}
	}
	return spaces
}

// strikes adds the lines with which a reviewer struck out text. Each runs through the middle of a box.
func (d *document) strikes(a references.FPDF_ANNOTATION, drawn *layout.Page) error {
	count, err := d.FPDFAnnot_CountAttachmentPoints(&requests.FPDFAnnot_CountAttachmentPoints{Annotation: a})
	if err != nil {
		return err
	}
	for i := uint64(0); i < count.Count && len(drawn.Rules) <= maxPageRules; i++ {
		got, err := d.FPDFAnnot_GetAttachmentPoints(&requests.FPDFAnnot_GetAttachmentPoints{Annotation: a, Index: i})
		if err != nil {
			return err
		}
		// Programs give the corners in different orders.
		q := got.QuadPoints
		box := boxBetween(min(q.X1, q.X2, q.X3), min(q.Y1, q.Y2, q.Y3), max(q.X1, q.X2, q.X3), max(q.Y1, q.Y2, q.Y3))
		middle := (box.Bottom + box.Top) / 2
		box.Bottom, box.Top = middle, middle
		drawn.Rules = append(drawn.Rules, box)
	}
	return nil
}
