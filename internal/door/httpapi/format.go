package httpapi

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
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

// encoding is encoding/json's, but for the one thing that it cannot do: a nil list is [].
var encoding = jsonv2.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsonv2.FormatNilSliceAsNull(false),
	jsonv2.FormatNilMapAsNull(false),
	jsontext.EscapeForHTML(false),
)

var jsonFormat = huma.Format{
	Marshal: func(w io.Writer, v any) error {
		text, err := jsonv2.Marshal(v, encoding)
		if err == nil {
			// huma panics on an error here, and a client that has gone is no fault of ours.
			_, _ = w.Write(append(text, '\n'))
		}
		return err
	},
	Unmarshal: func(data []byte, v any) error {
		// encoding/json would silently replace what it cannot read.
		if !utf8.Valid(data) {
			return errors.New("it is not UTF-8")
		}
		return reword(json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), v))
	},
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
	switch status {
	case http.StatusRequestEntityTooLarge:
		return ctx.Operation().Metadata[limitKey].(*problem.Limit).Problem
	case http.StatusUnprocessableEntity:
		return problem.New(crows.CodeInvalid, "%s; send what %s takes, as %s/openapi.json describes it", faults(errs), ctx.Operation().OperationID, root)
	default:
		if len(errs) > 0 {
			message = detailOf(errs[len(errs)-1]).Message
		}
		return problem.New(problem.Unreadable, "the request's body cannot be read (%s); send one JSON object", message)
	}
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
