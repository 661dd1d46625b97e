// Package office reads DOCX, XLSX and PPTX files as they are shown, in bounded memory.
package office

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/files/extract/outline"
)

const (
	mediaTypes = "application/vnd.openxmlformats-officedocument."

	maxParts = 50_000
	// A file's XML may unpack to this much. Real files' is some 5 to 30 times their size.
	leastUnpacked, unpackedPerByte, mostUnpacked = 32 << 20, 50, 256 << 20
	// maxKept bounds what is kept to be looked up: shared strings, styles, notes.
	maxKept, keptPerEntry = 96 << 20, 64
	maxWholePart          = 16 << 20
)

var (
	// ErrOtherKind is the error for a zip that is none of the three.
	ErrOtherKind = errors.New("it is not an Office file")

	errDamaged = errors.New("it is a damaged Office or zip file; open it, and save it again")
)

// IsZip reports whether data starts as these files do.
func IsZip(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// ReadInner adds the content of a file that is embedded in another to an outline.
type ReadInner func(name string, data []byte, doc *outline.Outline) error

// Read adds a file's content to an outline, and gives its media type.
func Read(data []byte, doc *outline.Outline, inner ReadInner) (mediaType string, err error) {
	f, err := open(data, doc)
	if err != nil {
		return "", err
	}
	f.readInner = inner
	main := f.mainPart()
	switch name := path.Base(main); {
	case f.err != nil:
	case strings.HasPrefix(name, "document"):
		mediaType = "wordprocessingml.document"
		readDocument(f, main)
	case name == "workbook.xml":
		mediaType = "spreadsheetml.sheet"
		eachSheet(f, main, (*sheet).read)
	case name == "presentation.xml":
		mediaType = "presentationml.presentation"
		readPresentation(f, main)
	default:
		return "", ErrOtherKind
	}
	if f.err == nil && doc.Empty() {
		return "", errors.New("it has no text: it is empty, or only pictures; run OCR on those, or attach them as images")
	}
	return mediaTypes + mediaType, f.err
}

// file is a zip of XML parts. After its first error it reads no more.
type file struct {
	doc   *outline.Outline
	parts map[string]*zip.File
	err   error

	limit, unpacked uint64
	kept            int

	readInner ReadInner
	embedded  []embedded        // found, and still to be read
	types     map[string]string // the media types of parts, by name or extension, once they are needed
}

func (f *file) mainPart() string { return f.links("").first("officeDocument") }

func open(data []byte, doc *outline.Outline) (*file, error) {
	if bytes.Count(data, []byte("PK\x01\x02")) > maxParts {
		return nil, markup.ErrTooComplex
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errDamaged
	}
	f := &file{doc: doc, parts: map[string]*zip.File{}, limit: min(leastUnpacked+unpackedPerByte*uint64(len(data)), mostUnpacked)}
	for _, part := range archive.File {
		f.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	return f, nil
}

// unpack hands a part's text to read.
func (f *file) unpack(name string, read func(io.Reader) error) {
	f.unpackBytes(name, func(in io.Reader) error { return read(transform.NewReader(in, unicode.BOMOverride(transform.Nop))) })
}

// unpackBytes relies on the zip reader to hold a part to the size that it declares.
func (f *file) unpackBytes(name string, read func(io.Reader) error) {
	part := f.parts[name]
	switch {
	case f.err != nil || name == "":
		return
	case part == nil:
		f.err = errDamaged
		return
	case part.UncompressedSize64 > f.limit-f.unpacked:
		f.err = fmt.Errorf("it unpacks to more than %d MiB, the limit for a file of its size; split it into smaller files", f.limit>>20)
		return
	}
	in, err := part.Open()
	if err == nil {
		err = read(stoppable{in, f})
		_ = in.Close()
	}
	switch {
	case f.err != nil || err == nil:
	case errors.Is(err, markup.ErrTooComplex):
		f.err = markup.ErrTooComplex
	default:
		f.err = errDamaged
	}
}

// each visits a part's elements of the given names. Every reading of a part counts against the limit.
func (f *file) each(name string, visit func(*markup.Node), names ...string) {
	f.unpack(name, func(in io.Reader) error {
		f.unpacked += f.parts[name].UncompressedSize64
		return markup.XML(in, func(n *markup.Node) error {
			visit(n)
			return f.stopped()
		}, names...)
	})
}

// whole gives a part's bytes, unless it is missing or too large to hold.
func (f *file) whole(name string) (data []byte, ok bool) {
	part := f.parts[name]
	if part == nil || part.UncompressedSize64 > maxWholePart {
		return nil, false
	}
	f.unpackBytes(name, func(in io.Reader) error {
		f.unpacked += part.UncompressedSize64
		data = make([]byte, part.UncompressedSize64)
		_, err := io.ReadFull(in, data)
		return err
	})
	return data, f.err == nil
}

func (f *file) stopped() error {
	f.err = cmp.Or(f.err, f.doc.Err())
	return f.err
}

// keep counts a text that stays in memory against maxKept, and gives it back.
func (f *file) keep(text string) string {
	if f.kept += len(text) + keptPerEntry; f.kept > maxKept && f.err == nil {
		f.err = markup.ErrTooComplex
	}
	return text
}

// stoppable stops unpacking once the file has stopped.
type stoppable struct {
	from io.Reader
	file *file
}

func (w stoppable) Read(p []byte) (int, error) {
	if err := w.file.stopped(); err != nil {
		return 0, err
	}
	return w.from.Read(p)
}

// links are the parts and the addresses that a part refers to.
type links struct {
	byID      map[string]string
	addresses map[string]string // by id
	byKind    map[string][]string
}

func (l links) first(kind string) string {
	if len(l.byKind[kind]) == 0 {
		return ""
	}
	return l.byKind[kind][0]
}

func (f *file) links(from string) links {
	l := links{map[string]string{}, map[string]string{}, map[string][]string{}}
	folder, name := path.Split(from)
	list := folder + "_rels/" + name + ".rels"
	if f.parts[list] == nil {
		return l
	}
	f.each(list, func(n *markup.Node) {
		target, kind := strings.ToLower(n.Attr("Target")), path.Base(n.Attr("Type"))
		if n.Attr("TargetMode") == "External" {
			l.addresses[n.Attr("Id")] = f.keep(n.Attr("Target"))
			return
		}
		if !path.IsAbs(target) {
			target = folder + target
		}
		target = f.keep(strings.TrimPrefix(path.Clean(target), "/"))
		l.byID[n.Attr("Id")], l.byKind[kind] = target, append(l.byKind[kind], target)
	}, "Relationship")
	return l
}

// address gives where a link leads.
func (f *file) address(link *markup.Node, linked links) string {
	address := linked.addresses[link.Attr(markup.PrefixedID)]
	if anchor := cmp.Or(link.Attr("anchor"), link.Attr("location")); address != "" && anchor != "" {
		address += "#" + anchor
	}
	return f.keepAddress(address)
}

// keepAddress counts each use of an address, as many links may share a long one.
func (f *file) keepAddress(address string) string {
	if address == "" || f.err != nil {
		return ""
	}
	return f.keep(address)
}

// number gives an attribute that is a count or an index, or 0.
func number(n *markup.Node, attribute string) int {
	value, _ := strconv.ParseUint(n.Attr(attribute), 10, 24)
	return int(value)
}

func isTrue(value string) bool { return value == "1" || value == "true" || value == "on" }

// isOn reads a property that is on by being there, unless it says otherwise.
func isOn(n *markup.Node) bool { return n != nil && isTrue(cmp.Or(n.Attr("val"), "1")) }
