// Package mailfile reads saved mail: one message, a mailbox of them, or a web page saved in the same form.
package mailfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"crows.example/crows/internal/files/extract/htmltext"
	"crows.example/crows/internal/files/extract/markup"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/files/extract/textfile"
	"crows.example/crows/internal/rules/words"
)

const maxHeaderBytes, maxDepth, maxParts = 1 << 20, 20, 100_000

var (
	errNoMail = errors.New("it is damaged, or not a mail; save the message again as an .eml file")

	headerEnd   = regexp.MustCompile(`\n\r?\n`)
	envelope    = regexp.MustCompile(`^From \S+ .*\d.*\n[\w-]+:`) // starts each message of a mailbox
	headerWords = mime.WordDecoder{CharsetReader: charset.NewReaderLabel}
)

// Attachment is a file that came with a message.
type Attachment struct {
	Name string
	Data []byte
}

// part is a part of a message: its bytes, or else the parts inside it.
type part struct {
	mediaType, charset string
	name               string // if it is an attachment
	data               []byte
	inner              []part
	damaged            bool
}

type reader struct {
	doc         *outline.Outline
	parts       int
	attachments []Attachment
}

// Read adds the messages of a file to an outline, and gives their attachments.
func Read(data []byte, doc *outline.Outline) ([]Attachment, error) {
	r := reader{doc: doc}
	messages := split(bytes.TrimLeft(data, "\ufeff\r\n"))
	for i, message := range messages {
		if len(messages) > 1 {
			at := fmt.Sprintf("message %d", i+1)
			doc.Part(at, at)
		}
		err := cmp.Or(r.message(message), doc.Err())
		if errors.Is(err, errNoMail) && len(messages) > 1 {
			doc.Paragraph("[this message is damaged, and is not read]")
		} else if err != nil {
			return nil, err
		}
	}
	return r.attachments, nil
}

// split cuts a mailbox into its messages, and gives any other file whole.
func split(data []byte) (messages [][]byte) {
	starts := func(at int) bool { return envelope.Match(data[at:min(at+1024, len(data))]) }
	if !starts(0) {
		return [][]byte{data}
	}
	from, at := 0, 0
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(line, []byte("From ")) && starts(at) {
			if at > 0 {
				messages = append(messages, data[from:at])
			}
			from = at + len(line)
		}
		at += len(line)
	}
	return append(messages, data[from:])
}

func (r *reader) message(data []byte) error {
	if len(data) > maxHeaderBytes && !headerEnd.Match(data[:maxHeaderBytes]) {
		return errNoMail
	}
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil {
		return errNoMail
	}
	body := r.parse(textproto.MIMEHeader(message.Header), message.Body, 0)
	if r.parts > maxParts {
		return markup.ErrTooComplex
	}
	r.doc.Heading(1, decoded(message.Header.Get("Subject")))
	for _, name := range []string{"From", "To", "Cc", "Date"} {
		if value := decoded(message.Header.Get(name)); value != "" {
			r.doc.Item(name + ": " + value)
		}
	}
	r.write(body)
	return nil
}

func decoded(header string) string {
	if text, err := headerWords.DecodeHeader(header); err == nil {
		header = text
	}
	return words.OneLine(words.Storable(header))
}

func (r *reader) parse(header textproto.MIMEHeader, body io.Reader, depth int) part {
	mediaType, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	disposition, file, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	p := part{mediaType: cmp.Or(mediaType, "text/plain"), charset: parameters["charset"]}
	if r.parts++; strings.HasPrefix(mediaType, "multipart/") {
		for in := multipart.NewReader(body, parameters["boundary"]); r.parts <= maxParts; {
			next, err := in.NextRawPart()
			if err != nil || depth == maxDepth {
				p.damaged = err != io.EOF //nolint:errorlint // a part that is cut short gives a wrapped EOF
				break
			}
			p.inner = append(p.inner, r.parse(next.Header, next, depth+1))
		}
		return p
	}
	data, err := transferred(header.Get("Content-Transfer-Encoding"), body)
	p.data, p.damaged, p.name = data, err != nil, decoded(cmp.Or(file["filename"], parameters["name"]))
	if p.name != "" && p.charset != "" && strings.HasPrefix(mediaType, "text/") {
		p.data = textfile.ToUTF8(data, p.charset)
	}
	if mediaType == "message/rfc822" {
		p.name = strings.TrimSuffix(cmp.Or(p.name, "message"), ".eml") + ".eml"
	} else if disposition == "attachment" {
		p.name = cmp.Or(p.name, "attachment")
	}
	return p
}

// transferred undoes the encoding that a part was sent in. With an error, it gives what came before that.
func transferred(encoding string, body io.Reader) ([]byte, error) {
	sent, err := io.ReadAll(body)
	switch strings.ToLower(strings.TrimSpace(encoding)) {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, bytes.NewReader(sent))
	case "quoted-printable": // whose reader takes no line longer than its buffer
		body = quotedprintable.NewReader(bufio.NewReaderSize(bytes.NewReader(sent), len(sent)+1))
	default:
		return sent, err
	}
	data, decodeErr := io.ReadAll(body)
	return data, cmp.Or(err, decodeErr)
}

func (r *reader) write(p part) {
	switch {
	case r.doc.Err() != nil:
	case p.mediaType == "multipart/alternative": // they say the same, and the last keeps the most, such as tables
		for _, inner := range slices.Backward(p.inner) {
			if before := r.doc.Room(); inner.inner != nil || inner.mediaType == "text/html" || inner.mediaType == "text/plain" {
				if r.write(inner); r.doc.Room() < before {
					break
				}
			}
		}
	case p.inner != nil:
		for i, inner := range p.inner {
			if i == 0 || p.mediaType != "multipart/related" || inner.name != "" && !isPicture(inner) { // the rest only adorn the first
				r.write(inner)
			}
		}
	case p.name != "":
		r.doc.Item("[attachment: " + p.name + "]")
		if !isPicture(p) && !p.damaged && !strings.HasSuffix(p.mediaType, "-signature") {
			r.attachments = append(r.attachments, Attachment{p.name, p.data})
		}
	case strings.HasPrefix(p.mediaType, "text/"):
		p.damaged = r.writeText(p) != nil || p.damaged
	case !p.damaged:
		r.doc.Item("[a part of the kind " + p.mediaType + " is not read]")
	}
	if p.damaged {
		r.doc.Paragraph("[a part of this mail is damaged or cut short, and is not read whole]")
	}
}

func isPicture(p part) bool { return strings.HasPrefix(p.mediaType, "image/") }

func (r *reader) writeText(p part) error {
	text, err := textfile.Decode(textfile.ToUTF8(p.data, p.charset))
	if err != nil {
		return err
	}
	if p.mediaType != "text/html" {
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			r.doc.Paragraph(paragraph)
		}
	} else if err := htmltext.Read(text, r.doc); !errors.Is(err, htmltext.ErrNoText) {
		return err
	}
	return nil
}
