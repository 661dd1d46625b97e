package pdftext

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"crows.example/crows/internal/files/extract/pdftext/layout"
	"crows.example/crows/internal/rules/words"
)

// noScreen is the least that PDFium needs to open a form.
var noScreen = structs.FPDF_FORMFILLINFO{
	FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
	FFI_SetCursor:          func(enums.FXCT) {},
	FFI_SetTimer:           func(int, func(int)) int { return 0 },
	FFI_KillTimer:          func(int) {},
	FFI_GetLocalTime:       func() structs.FPDF_SYSTEMTIME { return structs.FPDF_SYSTEMTIME{} },
	FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
	FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return enums.FPDF_PAGE_ROTATION_NONE },
	FFI_ExecuteNamedAction: func(string) {},
}

// annotations adds what people put on a page: filled fields, typed notes, and lines that strike out text.
func (d *document) annotations(page requests.Page, drawn *layout.Page) error {
	count, err := d.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return err
	}
	size := 0
	for i := range count.Count {
		got, err := d.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue // programs leave nulls in the list where they removed one
		}
		d.objects++
		name, value, err := d.annotation(page, got.Annotation, drawn)
		if err != nil {
			return err
		}
		if value = words.OneLine(value); value == "" {
			continue
		}
		if size += len(name) + len(value); size > maxTextBytes { // many fields may share one value
			return errDamaged
		}
		box, err := d.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: got.Annotation})
		if err != nil {
			return err
		}
		text := strings.Map(shown, fmt.Sprintf("[%s: %s]", words.OneLine(name), value))
		drawn.Entries = append(drawn.Entries, layout.Entry{Box: boxOf(box.Rect), Text: text})
	}
	return nil
}

func (d *document) annotation(page requests.Page, a references.FPDF_ANNOTATION, drawn *layout.Page) (name, value string, err error) {
	kind, err := d.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: a})
	if err != nil {
		return "", "", err
	}
	switch kind.Subtype {
	case enums.FPDF_ANNOT_SUBTYPE_WIDGET:
		if err := d.openForm(page); err != nil {
			return "", "", err
		}
		return d.fieldName(a), d.fieldValue(a), nil
	case enums.FPDF_ANNOT_SUBTYPE_STRIKEOUT:
		return "", "", d.strikes(a, drawn)
	case enums.FPDF_ANNOT_SUBTYPE_FREETEXT, enums.FPDF_ANNOT_SUBTYPE_TEXT:
		if note, err := d.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: a, Key: "Contents"}); err == nil {
			return "note", note.Value, nil
		}
	}
	return "", "", nil
}

// openForm also takes in the page's fields that the form does not list, as after a merge.
func (d *document) openForm(page requests.Page) error {
	if d.form == "" {
		opened, err := d.FPDFDOC_InitFormFillEnvironment(&requests.FPDFDOC_InitFormFillEnvironment{Document: d.handle, FormFillInfo: noScreen})
		if err != nil {
			return err
		}
		d.form = opened.FormHandle
	}
	_, err := d.FORM_OnAfterLoadPage(&requests.FORM_OnAfterLoadPage{Page: page, FormHandle: d.form})
	return err
}

// fieldName prefers the name that is meant for people. Here and in fieldValue, an error is how
// PDFium says that a field has no such thing.
func (d *document) fieldName(a references.FPDF_ANNOTATION) string {
	if tip, err := d.FPDFAnnot_GetFormFieldAlternateName(&requests.FPDFAnnot_GetFormFieldAlternateName{FormHandle: d.form, Annotation: a}); err == nil && tip.FormFieldAlternateName != "" {
		return tip.FormFieldAlternateName
	}
	if name, err := d.FPDFAnnot_GetFormFieldName(&requests.FPDFAnnot_GetFormFieldName{FormHandle: d.form, Annotation: a}); err == nil {
		return name.FormFieldName
	}
	return "field"
}

func (d *document) fieldValue(a references.FPDF_ANNOTATION) string {
	kind, err := d.FPDFAnnot_GetFormFieldType(&requests.FPDFAnnot_GetFormFieldType{FormHandle: d.form, Annotation: a})
	if err != nil {
		return ""
	}
	value := ""
	if got, err := d.FPDFAnnot_GetFormFieldValue(&requests.FPDFAnnot_GetFormFieldValue{FormHandle: d.form, Annotation: a}); err == nil {
		value = got.FormFieldValue
	}
	state, err := d.FPDFAnnot_IsChecked(&requests.FPDFAnnot_IsChecked{FormHandle: d.form, Annotation: a})
	checked := err == nil && state.IsChecked
	switch kind.FormFieldType {
	case enums.FPDF_FORMFIELD_TYPE_TEXTFIELD:
		return value
	case enums.FPDF_FORMFIELD_TYPE_COMBOBOX, enums.FPDF_FORMFIELD_TYPE_LISTBOX:
		return cmp.Or(strings.Join(d.chosen(a), ", "), value)
	case enums.FPDF_FORMFIELD_TYPE_CHECKBOX:
		if checked {
			return "checked"
		}
		return "not checked"
	case enums.FPDF_FORMFIELD_TYPE_RADIOBUTTON:
		if checked {
			return value + ", checked"
		}
	}
	return ""
}

// chosen gives a list's chosen options as they are shown; its value is often a code.
func (d *document) chosen(a references.FPDF_ANNOTATION) (labels []string) {
	count, err := d.FPDFAnnot_GetOptionCount(&requests.FPDFAnnot_GetOptionCount{FormHandle: d.form, Annotation: a})
	if err != nil {
		return nil
	}
	for i := range count.OptionCount {
		option, err := d.FPDFAnnot_IsOptionSelected(&requests.FPDFAnnot_IsOptionSelected{FormHandle: d.form, Annotation: a, Index: i})
		if err != nil || !option.IsOptionSelected {
			continue
		}
		if label, err := d.FPDFAnnot_GetOptionLabel(&requests.FPDFAnnot_GetOptionLabel{FormHandle: d.form, Annotation: a, Index: i}); err == nil {
			labels = append(labels, label.OptionLabel)
		}
	}
	return labels
}
