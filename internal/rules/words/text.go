package words

import (
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// Storable gives text that every store and every JSON reader takes as it is.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Blank reports whether a text shows nothing.
func Blank(text string) bool { return strings.TrimFunc(text, Invisible) == "" }

// Clip cuts text to at most n characters, and marks the cut.
func Clip(text string, n int) string {
	for i := range text {
		n--
		if n < 0 {
			return strings.TrimSpace(text[:i]) + "…"
		}
	}
	return text
}

// Paragraphs joins the texts that are not empty.
func Paragraphs(texts ...string) string {
	var joined strings.Builder
	for _, text := range texts {
		if text != "" && joined.Len() > 0 {
			joined.WriteString("\n\n")
		}
		joined.WriteString(text)
	}
	return joined.String()
}

// List gives "A", "A and B" or "A, B and C".
func List(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// Some gives "A, B, C" or, where there are more names than most, "A, B and 5 more".
func Some(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// AppendNew appends the items that a list does not have yet.
func AppendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Each gives one thing for each item, such as its name. The result is never nil.
func Each[T, U any](items []T, of func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = of(item)
	}
	return results
}

// JSONEncoder gives an encoder that leaves <, > and & as they are, since people and models read its output.
func JSONEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// JSON writes a value on one line, as JSONEncoder does. The value must be one that JSON can hold.
func JSON(value any) string {
	var text strings.Builder
	_ = JSONEncoder(&text).Encode(value)
	return strings.TrimSpace(text.String())
}

// Ending gives the ending of a file's name, in lower case and without its dot.
func Ending(name string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")) }

// Stem gives a file's name without its folders and its ending.
func Stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
