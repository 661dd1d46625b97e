package httpapi

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/rules/words"
)

// huma takes these settings only as variables of its own.
func init() {
	huma.DefaultArrayNullable = false
	huma.ValidateStrictCasing = true
	huma.NewError = func(int, string, ...error) huma.StatusError { return &problem.Problem{} } // for its schema
	huma.NewErrorWithContext = badRequest
	validation.MsgUnexpectedProperty = "there is no such field"
	validation.MsgExpectedRequiredProperty = "the field %s is missing"
}

var jsonFormat = huma.Format{
	Marshal:   marshal,
	Unmarshal: func(data []byte, v any) error { return reword(wire.Unmarshal(data, v)) },
}

// marshal writes a nil list or map as an empty one.
func marshal(w io.Writer, v any) error {
	fillLists(reflect.ValueOf(&v).Elem())
	var text bytes.Buffer
	err := words.JSONEncoder(&text).Encode(v)
	_, _ = text.WriteTo(w) // huma would panic, and a client that has gone is no fault of ours
	return err
}

// fillLists makes each nil list or map in v an empty one. It copies whatever v refers to, since others
// may be reading that.
func fillLists(v reflect.Value) {
	switch t := v.Type(); t.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			value := v.Field(i)
			if kind := value.Kind(); kind < reflect.Array || kind == reflect.String { // it holds no list
				continue
			}
			field := t.Field(i)
			omitted := strings.Contains(string(field.Tag), ",omitzero") || value.Kind() != reflect.Struct && value.IsZero() && strings.Contains(string(field.Tag), ",omitempty")
			if (field.IsExported() || field.Anonymous) && !omitted {
				fillLists(value)
			}
		}
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() && v.CanSet() {
			copied := reflect.New(v.Elem().Type())
			copied.Elem().Set(v.Elem())
			fillLists(copied.Elem())
			if t.Kind() == reflect.Interface {
				copied = copied.Elem()
			}
			v.Set(copied)
		}
	case reflect.Slice:
		if t.Elem().Kind() != reflect.Uint8 {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(t, 0, v.Len()), v))
			for i := range v.Len() {
				fillLists(v.Index(i))
			}
		}
	case reflect.Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(t))
		}
	}
}

// reword explains the two faults that pass a schema and show only in decoding.
func reword(err error) error {
	if _, ok := errors.AsType[base64.CorruptInputError](err); ok {
		return errors.New("a file's data is not standard base64")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("%s: expected a whole number of ordinary size, in plain digits", wrong.Field)
	}
	return err
}

// badRequest words huma's refusal of a request that never reached its handler.
func badRequest(ctx huma.Context, status int, message string, errs ...error) huma.StatusError {
	if status == http.StatusUnprocessableEntity {
		return problem.New(crows.CodeInvalid, "%s; send what %s takes, as %s/openapi.json describes it", faults(errs), ctx.Operation().OperationID, root)
	}
	if len(errs) > 0 {
		message = detailOf(errs[len(errs)-1]).Message
	}
	return problem.New(problem.Unreadable, "the request's body cannot be read (%s); send one JSON object", message)
}

// faults lists the first few, each with its place and never with the value, which may be a key.
func faults(errs []error) string {
	var lines []string
	for _, err := range errs {
		detail := detailOf(err)
		// huma calls the whole request body "body", which here is also the name of a post's text.
		line := detail.Message
		if detail.Location != "body" {
			line = strings.TrimPrefix(detail.Location, "body.") + ": " + line
		}
		lines = append(lines, strings.ToValidUTF8(line[:min(len(line), 200)], ""))
	}
	slices.Sort(lines)
	return strings.Join(lines[:min(len(lines), 3)], ", and ")
}

func detailOf(err error) *huma.ErrorDetail {
	if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
		return detail
	}
	return &huma.ErrorDetail{Location: "body", Message: err.Error()}
}
