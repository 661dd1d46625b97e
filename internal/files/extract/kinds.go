package extract

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract/textfile"
	"crows.example/crows/internal/rules/words"
)

// headBytes is how far into a file its kind is looked for, as PDF readers look for their header.
const headBytes = 1024

// lockFile matches the names of what Office and LibreOffice keep beside a file while it is open.
var lockFile = regexp.MustCompile(`(?i)^(~\$|\.~lock\.|~wr[a-z]\d+\.tmp$)`)

// IsLockFile reports whether a path names such a file.
func IsLockFile(name string) bool { return lockFile.MatchString(path.Base(name)) }

var htmlStart = regexp.MustCompile(`(?i)^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b`)

func endsIn(name string, endings ...string) bool { return slices.Contains(endings, words.Ending(name)) }

func isCSV(name string) bool      { return endsIn(name, "csv", "tsv") }
func isMarkdown(name string) bool { return endsIn(name, "md", "markdown", "mdx") }
func isMail(name string) bool     { return endsIn(name, "eml", "mbox", "mht", "mhtml") }
func isNotebook(name string) bool { return endsIn(name, "ipynb") }

func isHTML(name string, data []byte) bool {
	ending := words.Ending(name)
	return strings.HasPrefix(ending, "htm") || ending == "xhtml" || ending == "" && htmlStart.Match(data[:min(len(data), headBytes)])
}

// isPDF takes a late header only from a file that is named as a PDF, since a text may quote one.
func isPDF(name string, data []byte) bool {
	at := bytes.Index(data[:min(len(data), headBytes)], []byte("%PDF-"))
	return at == 0 || at > 0 && endsIn(name, "pdf")
}

// unsupported gives the error for a file that cannot be read, with a fix that suits its extension.
// reason is why it is not text, and kinds lists what would be taken.
func unsupported(name string, data []byte, reason error, kinds string) error {
	const compoundFile = "\xD0\xCF\x11\xE0" // what Office wraps an encrypted file in
	fix := "convert it to one of these"
	switch words.Ending(name) {
	case "docx", "xlsx", "pptx", "pdf":
		if bytes.HasPrefix(data, []byte(compoundFile)) {
			return errors.New("it is encrypted, or in an old Office format; save a copy in today's format, without a password")
		}
		return errors.New("it is damaged, or not the kind of file that its name says; open it, and save it again")
	case "doc", "odt", "pages", "rtf":
		fix = "save it as DOCX or PDF"
	case "ppt", "odp", "key":
		fix = "save it as PPTX or PDF"
	case "xls", "xlsb", "ods", "numbers":
		fix = "save it as XLSX or CSV"
	case "msg", "pst", "ost":
		fix = "save the message as EML or PDF"
	case "heic", "heif", "avif", "tif", "tiff", "bmp":
		fix = "export it as a JPEG or PNG"
	case "zip", "gz", "tgz", "tar", "7z", "rar":
		fix = "unpack it and use the files"
	default:
		if !errors.Is(reason, textfile.ErrBinary) {
			return reason
		}
	}
	return fmt.Errorf("it is not %s; %s", kinds, fix)
}
