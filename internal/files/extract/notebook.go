package extract

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"crows.example/crows/internal/files/extract/htmltext"
	"crows.example/crows/internal/files/extract/outline"
	"crows.example/crows/internal/rules/words"
)

// readNotebook reads a Jupyter notebook's cells, and the text of what they put out. It walks the
// JSON in place, since decoding a great many small values would take many times the file's size.
func readNotebook(text string, doc *outline.Outline) error {
	var cells gjson.Result
	if json.Valid([]byte(text)) { // which also bounds its depth
		cells = gjson.Get(text, "cells")
	}
	if !cells.IsArray() {
		return errors.New("it is damaged, or a notebook in an old format; open it in Jupyter, and save it again")
	}
	n := 0
	cells.ForEach(func(_, cell gjson.Result) bool {
		n++
		at, source := fmt.Sprintf("cell %d", n), notebookText(cell.Get("source"))
		if isBlank(source) && !cell.Get("outputs.0").Exists() {
			return doc.Err() == nil
		}
		if doc.Part(at, at); cell.Get("cell_type").Str == "markdown" {
			readMarkdown(source, doc)
		} else {
			doc.Paragraph(source)
		}
		cell.Get("outputs").ForEach(func(_, output gjson.Result) bool {
			readOutput(output, doc)
			return doc.Err() == nil
		})
		return doc.Err() == nil
	})
	return nil
}

func readOutput(output gjson.Result, doc *outline.Outline) {
	data := output.Get("data")
	text := notebookText(output.Get("text"))
	switch page := notebookText(data.Get("text/html")); {
	case output.Get("ename").Exists():
		text = words.Storable(output.Get("ename").Str + ": " + output.Get("evalue").Str)
	case data.Get("image/*").Exists():
		text = "[picture] " + notebookText(data.Get("text/plain"))
	case strings.Contains(page, "<table") && htmltext.Read(page, doc) == nil: // so that its rows keep their names
		return
	case data.Exists():
		for _, kind := range []string{"text/markdown", "text/latex", "text/plain"} {
			if text = notebookText(data.Get(kind)); text != "" {
				break
			}
		}
	}
	var shown strings.Builder
	for line := range strings.Lines(ansi.Strip(text)) { // a progress bar draws its line again and again
		line = strings.TrimRight(line, "\r\n")
		shown.WriteString(line[strings.LastIndexByte(line, '\r')+1:] + "\n")
	}
	if !isBlank(shown.String()) {
		doc.Paragraph("Output:\n" + shown.String())
	}
}

// notebookText gives a text, which a notebook keeps whole or as a list of lines.
func notebookText(value gjson.Result) string {
	var text strings.Builder
	value.ForEach(func(_, line gjson.Result) bool {
		text.WriteString(line.Str)
		return true
	})
	return withoutPictures(words.Storable(strings.ReplaceAll(text.String(), "\r\n", "\n")))
}
