// Command model is a Chat Completions server that answers at once, so that a benchmark times only
// what stands around a model. It listens on loopback and prints its port.
//
// The model "Quill" hands work to Hugin: by a tool call where it is offered one, and by a RELAY line
// otherwise. Any other model says "NAME has answered." GET /calls counts the calls so far.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
)

type object = map[string]any

type request struct {
	Model  string
	Stream bool
	Tools  []struct{ Function struct{ Name string } }
}

var calls atomic.Int64

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	http.HandleFunc("POST /v1/chat/completions", complete)
	http.HandleFunc("GET /calls", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, calls.Load()) })
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	log.Fatal(http.Serve(listener, nil))
}

func complete(w http.ResponseWriter, r *http.Request) {
	var req request
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &req) != nil {
		http.Error(w, "unreadable request", http.StatusBadRequest)
		return
	}
	n := calls.Add(1)
	message, finish := decide(req, body, n), "stop"
	if message["tool_calls"] != nil {
		finish = "tool_calls"
	}
	usage := object{"prompt_tokens": 100, "completion_tokens": 8, "total_tokens": 108}
	encode := func(kind string, usage object, choices ...object) []byte {
		data, _ := json.Marshal(object{
			"id": fmt.Sprint("reply-", n), "object": kind, "created": n, "model": req.Model, "choices": append([]object{}, choices...), "usage": usage,
		})
		return data
	}
	if !req.Stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, "%s", encode("chat.completion", usage, object{"index": 0, "message": message, "finish_reason": finish}))
		return
	}
	const chunk = "chat.completion.chunk"
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\ndata: %s\n\ndata: %s\n\ndata: [DONE]\n\n",
		encode(chunk, nil, object{"index": 0, "delta": message}),
		encode(chunk, nil, object{"index": 0, "delta": object{}, "finish_reason": finish}),
		encode(chunk, usage))
}

func decide(req request, body []byte, n int64) object {
	say := func(text string) object { return object{"role": "assistant", "content": text} }
	const answered = " has answered."
	if req.Model != "Quill" {
		return say(req.Model + answered)
	}
	if bytes.Contains(body, []byte("Hugin"+answered)) { // a supervisor, called again to pass the answer on
		return say("Hugin" + answered)
	}
	for _, tool := range req.Tools {
		arguments := "{}"
		if name := strings.ToLower(tool.Function.Name); strings.Contains(name, "delegate") {
			arguments = `{"coworker": "Hugin", "task": "name the bakery", "context": "none"}`
		} else if !strings.Contains(name, "hugin") {
			continue
		}
		call := object{"index": 0, "id": fmt.Sprint("call-", n), "type": "function", "function": object{"name": tool.Function.Name, "arguments": arguments}}
		return object{"role": "assistant", "content": nil, "tool_calls": []object{call}}
	}
	return say(`RELAY {"crow":"Hugin","task":"name the bakery"}`)
}
