// Package problem turns errors into HTTP statuses and RFC 9457 problems.
package problem

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"crows.example/crows"
	"crows.example/crows/internal/rules/workflow"
)

// ContentType is the media type of a problem.
const ContentType = "application/problem+json"

// The codes that only HTTP has, beside the flock's. Like those, they never change.
const (
	Unreadable       crows.Code = "unreadable"
	CrossOrigin      crows.Code = "cross_origin"
	MethodNotAllowed crows.Code = "method_not_allowed"
	Internal         crows.Code = "internal"
)

var statuses = map[crows.Code]int{
	Unreadable:              http.StatusBadRequest,
	crows.CodeUnauthorized:  http.StatusUnauthorized,
	crows.CodeForbidden:     http.StatusForbidden,
	CrossOrigin:             http.StatusForbidden,
	crows.CodeNotFound:      http.StatusNotFound,
	MethodNotAllowed:        http.StatusMethodNotAllowed,
	crows.CodeExists:        http.StatusConflict,
	crows.CodeConflict:      http.StatusConflict,
	crows.CodeTooLarge:      http.StatusRequestEntityTooLarge,
	crows.CodeInvalid:       http.StatusUnprocessableEntity,
	crows.CodeUnknownCrow:   http.StatusUnprocessableEntity,
	crows.CodeTooManyCrows:  http.StatusUnprocessableEntity,
	crows.CodeBadAttachment: http.StatusUnprocessableEntity,
	crows.CodeBacklogFull:   http.StatusTooManyRequests,
	crows.CodeTooFast:       http.StatusTooManyRequests,
	Internal:                http.StatusInternalServerError,
	crows.CodeBusy:          http.StatusServiceUnavailable,
	crows.CodeFellBehind:    http.StatusServiceUnavailable,
	crows.CodeUnavailable:   http.StatusServiceUnavailable,
	crows.CodeDiskFull:      http.StatusInsufficientStorage,
}

// OwnerOnly is the answer to anyone else.
var OwnerOnly = New(crows.CodeForbidden, "only the owner may do this; ask them, or use the owner's token")

// Problem is why a request was turned down.
type Problem struct {
	Type   string     `json:"type"`
	Title  string     `json:"title"`
	Status int        `json:"status"`
	Code   crows.Code `json:"code" doc:"For programs: a code never changes its meaning."`
	Detail string     `json:"detail" doc:"For people: the cause and the fix."`
	Step   int        `json:"step,omitempty" doc:"The place of the workflow's step that is at fault, from 1."`
	Field  string     `json:"field,omitempty" doc:"That step's field."`
}

// New gives a problem with its code's status.
func New(code crows.Code, format string, args ...any) *Problem {
	status, known := statuses[code]
	if !known {
		status = http.StatusInternalServerError
	}
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Of gives the problem that an error stands for.
func Of(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	switch code := crows.CodeOf(err); {
	case code != "":
		p := New(code, "%v", err)
		if fault, ok := errors.AsType[*workflow.Fault](err); ok {
			p.Step, p.Field = fault.Step, fault.Field
		}
		return p
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return New(crows.CodeUnavailable, "the request was cut short before it was done; try again")
	default:
		return New(Internal, "the server failed (%v); try again, and report it as a bug if it goes on", err)
	}
}

// Write answers a request with the problem that err stands for.
func Write(w http.ResponseWriter, err error) {
	p := Of(err)
	p.WriteAs(w, ContentType, p)
}

// WriteAs answers with the problem's status and headers, and a JSON body of the caller's choosing.
func (p *Problem) WriteAs(w http.ResponseWriter, contentType string, body any) {
	text, _ := json.Marshal(body) // strings and numbers cannot fail
	maps.Copy(w.Header(), p.GetHeaders())
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", fmt.Sprint(len(text)+1))
	w.WriteHeader(p.Status)
	_, _ = w.Write(append(text, '\n')) // the client may be gone
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus is for huma.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType is for huma.
func (p *Problem) ContentType(string) string { return ContentType }

// GetHeaders gives the headers that the status calls for.
func (p *Problem) GetHeaders() http.Header {
	switch p.Status {
	case http.StatusUnauthorized:
		return http.Header{"Www-Authenticate": {`Bearer realm="crows"`}}
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return http.Header{"Retry-After": {"5"}}
	default:
		return nil
	}
}
