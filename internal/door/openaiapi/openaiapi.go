// Package openaiapi serves crows, nests, conspiracies and workflows as models, to any OpenAI
// client. Each completion is one Flock.Aside.
package openaiapi

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"time"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/auth"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/stall"
)

type api struct {
	// owner only looks up whether a crow has tools. All else goes through the caller's view.
	owner *house.View
}

// New gives the routes under /v1, for requests from someone who is signed in.
func New(owner *house.View) http.Handler {
	a := &api{owner: owner}
	mux := http.NewServeMux()
	mux.Handle("/v1/models", only(http.MethodGet, listModels))
	mux.Handle("/v1/models/{id}", only(http.MethodGet, getModel))
	mux.Handle("/v1/chat/completions", only(http.MethodPost, a.complete))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		WriteError(w, problem.New(crows.CodeNotFound, "there is no route %q; Crows serves /v1/models and /v1/chat/completions, so set the client to use Chat Completions", r.URL.Path))
	})
	return mux
}

// only serves one method with a function that gives the body of its reply. One that streams gives none.
func only(method string, handle func(http.ResponseWriter, *http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != method {
			w.Header().Set("Allow", method)
			WriteError(w, problem.New(problem.MethodNotAllowed, "%q does not take %s; use %s", r.URL.Path, r.Method, method))
		} else if body, err := handle(w, r); err != nil {
			WriteError(w, err)
		} else if body != nil {
			wire.Write(w, http.StatusOK, body)
		}
	}
}

func (a *api) complete(w http.ResponseWriter, r *http.Request) (any, error) {
	body, err := inflight.PostLimit(a.owner.Limits()).Read(r)
	if err != nil {
		return nil, err
	}
	request, err := parse(body)
	if err != nil {
		return nil, err
	}
	view := auth.View(r.Context())
	model, err := findModel(r.Context(), view, request.Model)
	if err != nil {
		return nil, err
	}
	aside := model.aside
	if err := request.fill(&aside); err != nil {
		return nil, err
	}
	if aside.Crow == "" && isChore(aside) { // Quill alone does it in one call
		aside = asides.Aside{Crow: crows.Quill, Instructions: aside.Instructions, Post: crows.Post{Body: aside.Post.Body, Attachments: aside.Post.Attachments}}
	} else if model.workflow != nil {
		if err := equip(&aside.Post, *model.workflow, request.Metadata); err != nil {
			return nil, err
		}
	}
	if err := request.ResponseFormat.ask(&aside); err != nil {
		return nil, err
	}
	head := completion{ID: "chatcmpl-" + rand.Text(), Created: time.Now().Unix(), Model: model.ID}
	if request.Stream {
		out := &chunker{w: w, head: head, withUsage: request.StreamOptions.IncludeUsage}
		return nil, a.stream(r.Context(), out, model, aside)
	}
	answer, err := answerOf(view.Asides.Aside(r.Context(), aside))
	if err != nil {
		return nil, err
	}
	head.Object, head.Usage, head.Flaws = "chat.completion", &answer.usage, answer.flaws
	head.Choices = []choice{{Message: &speech{Role: crows.Assistant, Content: &answer.text}, FinishReason: &answer.finish}}
	return head, nil
}

// completion is a whole answer, or one chunk of a stream.
type completion struct {
	ID      string   `json:"id"`
	Object  string   `json:"object"`
	Created int64    `json:"created"`
	Model   string   `json:"model"`
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage,omitempty"`

	Flaws []crows.Flaw `json:"flaws,omitempty"` // an addition to the protocol, since nothing is appended to JSON
}

type choice struct {
	Index        int     `json:"index"`
	Message      *speech `json:"message,omitempty"`
	Delta        *speech `json:"delta,omitempty"`
	FinishReason *string `json:"finish_reason"`
}

type speech struct {
	Role    crows.Role `json:"role,omitempty"`
	Content *string    `json:"content,omitempty"`
}

type usage struct {
	PromptTokens     int64 `json:"prompt_tokens"`
	CompletionTokens int64 `json:"completion_tokens"`
	TotalTokens      int64 `json:"total_tokens"`
}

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

func stalled(m crows.Message) error {
	if stall.Offers(m) {
		m.Body += " To start one, send the same request to the model workflow:read or workflow:rewrite."
	}
	return refusal(cmp.Or(stallStatuses[m.Stall], http.StatusBadGateway), crows.Code(m.Stall), "%s: %s", m.Author, m.Body)
}

func unreadable(err error) error {
	return problem.New(problem.Unreadable, "the request's body cannot be read (%v); send a Chat Completions request as JSON", err)
}

func invalid(format string, args ...any) error {
	return problem.New(crows.CodeInvalid, format, args...)
}
