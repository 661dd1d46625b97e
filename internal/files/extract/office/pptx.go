package office

import (
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract/markup"
)

// readPresentation numbers slides as they are shown, which their parts' names do not say.
func readPresentation(f *file, main string) {
	linked, slides := f.links(main), 0
	f.each(main, func(n *markup.Node) {
		if id := n.Attr(markup.PrefixedID); id != "" { // sections list the slides again, without one
			slides++
			readSlide(f, linked.byID[id], fmt.Sprintf("slide %d", slides))
		}
	}, "sldId")
}

func readSlide(f *file, part, at string) {
	linked := f.links(part)
	f.each(part, func(slide *markup.Node) {
		mark := at
		if show, said := slide.Lookup("show"); said && !isTrue(show) {
			mark += ", hidden"
		}
		f.doc.Part(at, mark)
		if tree := slide.Find("spTree"); tree != nil {
			slices.SortStableFunc(tree.Children, func(a, b *markup.Node) int { return titleFirst(a) - titleFirst(b) })
			f.shapes(tree, linked)
		}
	}, "sld")
	notes := linked.first("notesSlide")
	inNotes := f.links(notes)
	f.each(notes, func(shape *markup.Node) {
		kind, text := shape.Find("ph").Attr("type"), strings.TrimSpace(f.drawnText(shape, inNotes))
		if text != "" && (kind == "body" || kind == "") {
			f.doc.Paragraph("Notes: " + text)
		}
	}, "sp")
	f.each(linked.first("comments"), func(comment *markup.Node) {
		f.doc.Item("[comment: " + strings.TrimSpace(comment.Child("text").Content()+f.drawnText(comment, links{})) + "]")
	}, "cm")
	f.addEmbedded()
}

func titleFirst(shape *markup.Node) int {
	if kind := shape.Child("nvSpPr", "nvPr", "ph").Attr("type"); kind == "title" || kind == "ctrTitle" {
		return 0
	}
	return 1
}
