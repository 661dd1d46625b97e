package write

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	officeLinks  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageLinks = "http://schemas.openxmlformats.org/package/2006/relationships"
	officeTypes  = "application/vnd.openxmlformats-officedocument."

	// maxUnpacked bounds the XML of a file, and with it the time that a file takes.
	maxUnpacked = 192 << 20
)

var errTooLarge = errors.New("it would be too large to open; split it into several files")

// archive is an Office file that is being written, one part after another.
type archive struct {
	*bufio.Writer // to the newest part

	packed bytes.Buffer
	zip    *zip.Writer
	part   capped
	types  strings.Builder
}

// capped passes on so many bytes, and then fails.
type capped struct {
	to   io.Writer
	left int
}

func (c *capped) Write(p []byte) (int, error) {
	if c.left -= len(p); c.left < 0 {
		return 0, errTooLarge
	}
	return c.to.Write(p)
}

func newArchive() *archive {
	a := &archive{part: capped{left: maxUnpacked}}
	a.zip, a.Writer = zip.NewWriter(&a.packed), bufio.NewWriter(&a.part)
	return a
}

// full tells a writer that it may stop. The error comes from finish.
func (a *archive) full() bool { return a.part.left < 0 }

func (a *archive) printf(format string, values ...any) { _, _ = fmt.Fprintf(a, format, values...) }

// start begins a part. Its date is fixed, so that the same content gives the same bytes.
func (a *archive) start(name, contentType string) {
	_ = a.Flush() // the writer keeps its error
	a.part.to, _ = a.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)})
	if contentType != "" {
		fmt.Fprintf(&a.types, `<Override PartName="/%s" ContentType="%s"/>`, name, contentType)
	}
	if !strings.HasPrefix(contentType, "image/") {
		a.printf("%s\n", `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>`)
	}
}

// link leads from one part to another, or to an address. The nth of a part has the id rId<n>, from 1.
type link struct{ kind, target string }

func (a *archive) links(part string, links ...link) {
	a.start(part, "")
	a.printf(`<Relationships xmlns="%s">`, packageLinks)
	for i, l := range links {
		mode := ""
		if l.kind == officeLinks+"/hyperlink" {
			mode = ` TargetMode="External"`
		}
		a.printf(`<Relationship Id="rId%d" Type="%s" Target="%s"%s/>`, i+1, l.kind, escaped(l.target), mode)
	}
	a.printf(`</Relationships>`)
}

// finish adds the parts that every Office file has.
func (a *archive) finish(main, title string) ([]byte, error) {
	a.start("docProps/core.xml", "application/vnd.openxmlformats-package.core-properties+xml")
	a.printf(`<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties" `+
		`xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>%s</dc:title></cp:coreProperties>`, escaped(title))
	a.links("_rels/.rels", link{officeLinks + "/officeDocument", main}, link{packageLinks + "/metadata/core-properties", "docProps/core.xml"})
	a.start("[Content_Types].xml", "")
	a.printf(`<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>`+
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>%s</Types>`, a.types.String())
	if err := cmp.Or(a.Flush(), a.zip.Close()); err != nil {
		return nil, err
	}
	return a.packed.Bytes(), nil
}

// escaped gives a text for XML, with U+FFFD for each character that XML cannot hold.
func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a builder does not fail
	return out.String()
}
