// Package eval measures, on questions with known answers, whether several crows do better than
// one, and how often Quill hands work to the right crow. It reaches models through asides alone.
package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract/table"
	"crows.example/crows/internal/files/extract/textfile"
)

// The limits of a file.
const (
	maxFileBytes = 32 << 20
	maxRecords   = 50_000
)

var errTooMany = fmt.Errorf("it has more than %d rows; split it", maxRecords)

// record is a CSV row or a JSON object. A field has several values where JSON gave a list.
type record struct {
	line   int
	fields map[string][]string // by the first name of its column; a blank field has no values
	// semicolons is set for the CSV of places where a comma marks decimals.
	semicolons bool
}

func (r record) refuse(format string, args ...any) error {
	return fmt.Errorf("line %d %s", r.line, fmt.Sprintf(format, args...))
}

// one gives a field that must have exactly one value.
func (r record) one(name string) (string, error) {
	if len(r.fields[name]) != 1 {
		return "", r.refuse("needs one %q; fill it in, or remove the line", name)
	}
	return r.fields[name][0], nil
}

// filler is what may stand between JSON objects: space, commas, comments and code fences.
var filler = regexp.MustCompile("^(?:[\\s,\ufeff]+|(?:#|//|```).*)*")

// readRecords reads CSV, JSON Lines or a JSON array. The text says which, unless the name does.
func readRecords(name string, in io.Reader, columns []table.Column) ([]record, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("it is larger than %d MiB; split it", maxFileBytes>>20)
	}
	extension := strings.ToLower(filepath.Ext(name))
	if slices.Contains([]string{".xlsx", ".xls", ".ods", ".numbers", ".parquet"}, extension) {
		return nil, errors.New("only CSV, JSON Lines and JSON are read; export it as one of them")
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	start := text[len(filler.FindString(text)):]
	var records []record
	if strings.HasPrefix(extension, ".json") || extension != ".csv" && strings.IndexAny(start, "{[") == 0 {
		records, err = readJSON(text, 1, columns, true)
	} else {
		records, err = readCSV(data, columns)
	}
	if err == nil && len(records) == 0 {
		err = errors.New("it has no rows; add at least one")
	}
	return records, err
}

func readCSV(data []byte, columns []table.Column) ([]record, error) {
	sheet, err := table.Read(data, columns...)
	if len(sheet.Rows) > maxRecords {
		return nil, errTooMany
	}
	records := make([]record, len(sheet.Rows))
	for i, row := range sheet.Rows {
		records[i] = record{row.Line, map[string][]string{}, sheet.Separator == ';'}
		for name, cell := range row.Cells {
			if cell != "" {
				records[i].fields[name] = []string{cell}
			}
		}
	}
	return records, err
}

// readJSON takes one object at a time, so that JSON Lines and arrays read alike and each object
// has its line. With unwrap, an object such as {"questions": […]} stands for its list.
func readJSON(text string, line int, columns []table.Column, unwrap bool) (records []record, err error) {
	advance := func(bytes int) {
		line += strings.Count(text[:bytes], "\n")
		text = text[bytes:]
	}
	inList := false
	for advance(len(filler.FindString(text))); text != ""; advance(len(filler.FindString(text))) {
		if text[0] == '[' && !inList || text[0] == ']' && inList {
			inList = !inList
			advance(1)
			continue
		}
		var object map[string]json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(text))
		if err := decoder.Decode(&object); err != nil || object == nil {
			return nil, fmt.Errorf(`line %d does not start a sound JSON object; write one such as {%q: "…", %q: "…"}`, line, columns[0].Names[0], columns[1].Names[0])
		}
		found, err := fieldsOf(object, line, columns)
		if err != nil {
			return nil, err
		}
		more := []record{found}
		if list := onlyList(object); unwrap && list != "" && found.fields[columns[0].Names[0]] == nil {
			before, _, _ := strings.Cut(text, list)
			if more, err = readJSON(list, line+strings.Count(before, "\n"), columns, false); err != nil {
				return nil, err
			}
		}
		if records = append(records, more...); len(records) > maxRecords {
			return nil, errTooMany
		}
		advance(int(decoder.InputOffset()))
	}
	if inList {
		return nil, fmt.Errorf("it ends on line %d before its list does; add the missing rows and the ]", line)
	}
	return records, nil
}

var listOfObjects = regexp.MustCompile(`^\[\s*\{`)

// onlyList gives the object's list of objects, if it has exactly one.
func onlyList(object map[string]json.RawMessage) string {
	lists := slices.DeleteFunc(slices.Collect(maps.Values(object)), func(raw json.RawMessage) bool { return !listOfObjects.Match(raw) })
	if len(lists) != 1 {
		return ""
	}
	return string(lists[0])
}

func fieldsOf(object map[string]json.RawMessage, line int, columns []table.Column) (record, error) {
	byKey := map[string]json.RawMessage{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		byKey[table.Key(key)] = object[key]
	}
	found := record{line: line, fields: map[string][]string{}}
	for _, column := range columns {
		for _, name := range column.Names {
			raw, there := byKey[table.Key(name)]
			if !there {
				continue
			}
			delete(byKey, table.Key(name))
			values, ok := valuesOf(raw)
			if !ok {
				return record{}, found.refuse("has a nested %q; make it a text, a number or a list of them", name)
			}
			found.fields[column.Names[0]] = values
			break
		}
	}
	return found, nil
}

// valuesOf reads a scalar, a list of scalars, or an object of them such as {"A": …, "B": …}. Blanks
// are dropped only from the end, since a choice's place gives it its letter.
func valuesOf(raw json.RawMessage) (values []string, ok bool) {
	var list []json.RawMessage
	var object map[string]json.RawMessage
	if json.Unmarshal(raw, &object) == nil {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			list = append(list, object[key])
		}
	} else if json.Unmarshal(raw, &list) != nil {
		list = []json.RawMessage{raw}
	}
	filled := 0
	for _, item := range list {
		if item[0] == '{' || item[0] == '[' {
			return nil, false
		}
		var text string
		if json.Unmarshal(item, &text) != nil {
			text = string(item) // a number keeps its digits
		}
		if values = append(values, strings.TrimSpace(text)); values[len(values)-1] != "" {
			filled = len(values)
		}
	}
	if filled == 0 {
		return nil, true
	}
	return values[:filled], true
}
