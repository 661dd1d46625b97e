// Package write makes the file that a name stands for: a Word file or a web page from Markdown, a
// workbook from tables. A model may have written what it is given, so text stays text in every kind,
// and the time and memory that a file takes are bounded.
package write

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/valid"
	"crows.example/crows/internal/rules/words"
)

// Content is what a file is made from.
type Content struct {
	Text string          // Markdown, CSV, or the text of any other kind
	Data json.RawMessage // an answer's fields, which a document or a table has in place of Text
	Rows [][]string      // a table under its header, which a CSV, TSV or XLSX file has in place of both

	Citations []record.Citation // what its marks stand for
	Pictures  []record.File     // a document shows each where Text names it, or else at its end
	Flaws     []record.Flaw     // a document or a workbook lists them
}

// The types of the files that are no text.
const (
	WordType     = officeTypes + "wordprocessingml.document"
	WorkbookType = officeTypes + "spreadsheetml.sheet"
)

const (
	textType = "text/plain" // of HTML too, so that no browser runs one as a page of this site
	maxText  = 16 << 20
	// Looking for marks is the slowest part of making a file, which may be done inside a commit.
	maxCitingText, maxBrackets = 2 << 20, 30_000
)

// File makes a file by the ending of its name. Its Text is its source: what a model reads of it, and
// what the next version is made from. An error names the cause and the fix.
func File(name string, c Content) (record.File, error) {
	file := record.File{Attachment: record.Attachment{Name: name, Type: textType}, Text: c.Text}
	err := valid.FileKind(name)
	switch kind := words.Ending(name); {
	case err != nil:
	case len(c.Text)+len(c.Data) > maxText:
		err = fmt.Errorf("its text is larger than %s; split it into several files", humanize.IBytes(maxText))
	case c.citesTooMuch():
		err = fmt.Errorf("with sources, its text may have %s and %d marks; split it into several files", humanize.IBytes(maxCitingText), maxBrackets)
	case kind == "xlsx":
		file.Type = WorkbookType
		file.Data, file.Text, err = c.workbook()
	case kind == "csv" || kind == "tsv":
		var text string
		text, err = c.separated(kind)
		if file.Data = []byte(text); c.Rows != nil || c.Data != nil {
			file.Text = text
		}
	case kind == "docx":
		file.Type, file.Text = WordType, c.markdown()
		file.Data, err = c.document(name, file.Text).word()
	case kind == "html" || kind == "htm":
		file.Text = c.markdown()
		file.Data, err = c.page(name, file.Text)
	case kind == "md" || kind == "markdown":
		file.Text = c.markdown()
		file.Data = []byte(c.listed(file.Text))
	case kind == "txt":
		file.Data = []byte(c.plain())
	default:
		file.Data = []byte(c.Text)
	}
	if err != nil {
		return record.File{}, fmt.Errorf("cannot make %s: %w", name, err)
	}
	if file.Size = len(file.Data); c.Rows == nil {
		file.Origin = record.Saved
	}
	return file, nil
}

func (c Content) citesTooMuch() bool {
	if len(c.Citations) == 0 {
		return false
	}
	text := c.Text + string(c.Data)
	return len(text) > maxCitingText || strings.Count(text, "[")+strings.Count(text, "［")+strings.Count(text, "【") > maxBrackets
}

// plain gives a plain text under its flaws and above its sources.
func (c Content) plain() string {
	text := cite.Listed(c.Text, c.Citations)
	if c.Flaws == nil {
		return text
	}
	return flawsHeading + ".\n- " + strings.Join(c.faults(), "\n- ") + "\n\n" + text
}

// ShowsPictures reports whether a file of this name is a document that has its pictures inside it.
func ShowsPictures(name string) bool {
	return words.Ending(name) == "docx" || strings.HasPrefix(words.Ending(name), "htm")
}

// plainLines gives a text as people save it without its byte-order mark and carriage returns.
func plainLines(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}
