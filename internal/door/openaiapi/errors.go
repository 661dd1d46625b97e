package openaiapi

import (
	"cmp"
	"net/http"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
)

// failure is an error in OpenAI's shape.
type failure struct {
	Error struct {
		Message string     `json:"message"`
		Type    string     `json:"type"`
		Param   *string    `json:"param"`
		Code    crows.Code `json:"code"`
	} `json:"error"`
}

func failureOf(p *problem.Problem) (f failure) {
	f.Error.Message, f.Error.Code = p.Detail, p.Code
	switch {
	case p.Status == http.StatusUnauthorized:
		f.Error.Type = "authentication_error"
	case p.Status == http.StatusTooManyRequests:
		f.Error.Type = "rate_limit_error"
	case p.Status >= http.StatusInternalServerError:
		f.Error.Type = "server_error"
	default:
		f.Error.Type = "invalid_request_error"
	}
	return f
}

// WriteError answers with an error in OpenAI's shape.
func WriteError(w http.ResponseWriter, err error) {
	p := *problem.Of(err)
	if p.Status == http.StatusUnprocessableEntity {
		p.Status = http.StatusBadRequest // as OpenAI has it
	}
	// The flock has already tried again where that can help. OpenAI's clients would pay for the
	// whole thread twice more.
	if p.Code != crows.CodeBacklogFull && p.Code != crows.CodeUnavailable {
		w.Header().Set("X-Should-Retry", "false")
	}
	p.WriteAs(w, "application/json", failureOf(&p))
}

// refusal gives a problem with a code that only this door has.
func refusal(status int, code crows.Code, format string, args ...any) error {
	p := problem.New(code, format, args...)
	p.Status = status
	return p
}

var stallStatuses = map[crows.Stall]int{
	crows.StallTooLong: http.StatusBadRequest,
	crows.StallRefused: http.StatusBadRequest,
	crows.StallBudget:  http.StatusTooManyRequests,
	crows.StallNoModel: http.StatusServiceUnavailable,
	crows.StallTimeout: http.StatusGatewayTimeout,
}

func stalled(stall crows.Message) error {
	return refusal(cmp.Or(stallStatuses[stall.Stall], http.StatusBadGateway), crows.Code(stall.Stall), "%s: %s", stall.Author, stall.Body)
}

func unreadable(err error) error {
	return problem.New(problem.Unreadable, "the request's body cannot be read (%v); send a Chat Completions request as JSON", err)
}

func invalid(format string, args ...any) error {
	return problem.New(crows.CodeInvalid, format, args...)
}
