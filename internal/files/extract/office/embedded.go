package office

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"crows.example/crows/internal/files/extract/markup"
)

var chunkExtensions = map[string]string{
	"text/html": ".html", "application/xhtml+xml": ".html", "message/rfc822": ".mht", "multipart/related": ".mht", "application/rtf": ".rtf", "text/rtf": ".rtf",
}

// embedded is a file inside another, such as a sheet in a report.
type embedded struct{ part, name string }

// embed gives the mark that stands where a file is embedded, and has the file read after the block
// that holds it. Of objects in other programs' own formats, it says that they are not read.
func (f *file) embed(n *markup.Node, linked links) string {
	part, program := linked.byID[n.Attr(markup.PrefixedID)], n.Attr("ProgID")+n.Attr("progId")
	switch {
	case strings.HasPrefix(program, "Equation"):
		return " [an equation in an old format, which is not read] "
	case part == "" || path.Ext(part) == ".bin" && n.Name != "altChunk":
		return " [an embedded object, which is not read] "
	}
	name := f.keep("embedded " + path.Base(part))
	f.embedded = append(f.embedded, embedded{part, name})
	return " [" + name + "] "
}

// extensionOf gives the extension for a part's media type, since programs name such parts .dat or .bin.
func (f *file) extensionOf(part string) string {
	const list = "[content_types].xml"
	if f.types == nil && f.parts[list] != nil {
		f.types = map[string]string{}
		f.each(list, func(n *markup.Node) {
			f.types[strings.ToLower(f.keep(cmp.Or(n.Attr("PartName"), "."+n.Attr("Extension"))))] = f.keep(n.Attr("ContentType"))
		}, "Default", "Override")
	}
	return chunkExtensions[cmp.Or(f.types["/"+part], f.types[path.Ext(part)])]
}

// addEmbedded reads the files that were found. One that cannot be read leaves a note, and the rest stands.
func (f *file) addEmbedded() {
	for _, e := range f.embedded {
		inner, err := f.doc.Inner(), errors.New("it is missing, or too large")
		if data, ok := f.whole(e.part); ok {
			err = f.readInner(e.part+f.extensionOf(e.part), data, inner)
		}
		if err = cmp.Or(inner.Err(), err); err != nil {
			f.doc.Paragraph(fmt.Sprintf("[%s is not read: %v]", cmp.Or(e.name, "an embedded file"), err))
		} else {
			f.doc.Include(e.name, inner)
		}
		if f.stopped() != nil {
			break
		}
	}
	f.embedded = nil
}
