package httpapi

import (
	"bytes"
	"context"
	"io"
	"mime"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/inflight"
	"crows.example/crows/internal/files/write"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/record"
)

func (a *api) messageRoutes() {
	serve(a, op{id: "listMessages", route: "GET /nests/{nest}/messages", summary: "Get a page of a nest's log, oldest first", room: inflight.PageBytes}, listMessages)
	serveList(a, op{id: "listPins", route: "GET /nests/{nest}/pins", summary: "List a nest's pinned messages", room: inflight.PageBytes}, "messages", listPins)
	serve(a, op{id: "pinMessage", route: "PUT /nests/{nest}/messages/{id}/pin", summary: "Keep a message in every prompt"}, setPin(true))
	serve(a, op{id: "unpinMessage", route: "DELETE /nests/{nest}/messages/{id}/pin", summary: "Unpin a message"}, setPin(false))
	serve(a, op{id: "eraseMessage", route: "DELETE /nests/{nest}/messages/{id}", summary: "Erase a message's text and files"}, eraseMessage)
	serveList(a, op{id: "search", route: "GET /search", summary: "Find the newest messages that hold every word", room: inflight.PageBytes}, "messages", search)
	serve(a, op{id: "getAttachment", route: "GET /nests/{nest}/messages/{id}/attachments/{n}", summary: "Get an attachment's bytes", response: anyBytes()}, getAttachment)
	serve(a, op{id: "getAsFile", route: "GET /nests/{nest}/messages/{id}/as/{kind}", summary: "Get an answer as a file, with its sources", room: inflight.PageBytes, response: anyBytes()}, getAsFile)
}

func anyBytes() *huma.Response { return &huma.Response{Content: map[string]*huma.MediaType{"*/*": {}}} }

type messagePage struct {
	Messages []crows.Message `json:"messages"`
	More     bool            `json:"more" doc:"There are newer messages beyond this page or, without after, older ones."`
}

func listMessages(ctx context.Context, view *house.View, in *struct {
	Nest   string `path:"nest"`
	After  cursor `query:"after" doc:"Only messages with a higher seq. With neither after nor before: the newest page."`
	Before cursor `query:"before" doc:"Only messages with a lower seq."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	Topic  string `query:"topic" doc:"Only this topic's messages, or with main only those in none."`
}) (messagePage, error) {
	messages, more, err := view.Log.Messages(ctx, in.Nest, crows.Page{After: in.After.pointer(), Before: in.Before.pointer(), Limit: in.Limit, Topic: in.Topic})
	return messagePage{messages, more}, err
}

func listPins(ctx context.Context, view *house.View, in *inNest) ([]crows.Message, error) {
	return view.Log.Pins(ctx, in.Nest)
}

func setPin(pinned bool) handler[atID, crows.Message] {
	return func(ctx context.Context, view *house.View, in *atID) (crows.Message, error) {
		return view.Log.Pin(ctx, in.Nest, in.ID, pinned)
	}
}

func eraseMessage(ctx context.Context, view *house.View, in *atID) (crows.Message, error) {
	return view.Threads.Erase(ctx, in.Nest, in.ID)
}

func search(ctx context.Context, view *house.View, in *struct {
	Query string `query:"q" required:"true" doc:"Case, accents and punctuation are ignored, and the last word may be unfinished."`
	Nest  string `query:"nest" doc:"Only this nest."`
	Limit int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}) ([]crows.Message, error) {
	return view.Log.Search(ctx, in.Query, in.Nest, in.Limit)
}

func getAttachment(ctx context.Context, view *house.View, in *struct {
	Nest string `path:"nest"`
	ID   string `path:"id"`
	N    int    `path:"n" doc:"Its place among the message's attachments, from 0."`
}) (writer, error) {
	file, data, err := view.Log.OpenAttachment(ctx, in.Nest, in.ID, in.N)
	return download(file.Name, file.Type, file.Size, data), err
}

func download(name, mediaType string, size int, data io.Reader) writer {
	return func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", harmlessType(mediaType))
		ctx.SetHeader("Content-Length", strconv.Itoa(size))
		ctx.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		ctx.SetHeader("Content-Security-Policy", "sandbox; default-src 'none'")
		ctx.SetHeader("Cross-Origin-Resource-Policy", "same-origin")
		inflight.Download(ctx.Context(), data)
	}
}

// harmlessType gives a type that no browser runs or loads as a script: HTML is text here, and so
// is any SVG but a chart that code has drawn.
func harmlessType(stored string) string {
	switch name, _, _ := strings.Cut(stored, ";"); name {
	case "image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf", record.ChartType, write.WordType, write.WorkbookType:
		return name
	default:
		return "text/plain; charset=utf-8"
	}
}

func getAsFile(ctx context.Context, view *house.View, in *struct {
	Nest string `path:"nest"`
	ID   string `path:"id"`
	Kind string `path:"kind" doc:"docx, html, xlsx or md."`
}) (writer, error) {
	file, err := view.Log.As(ctx, in.Nest, in.ID, in.Kind)
	return download(file.Name, file.Type, file.Size, bytes.NewReader(file.Data)), err
}
