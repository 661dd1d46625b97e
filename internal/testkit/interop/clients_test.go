package interop

import (
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/crowsbin"
	"crows.example/crows/internal/testkit/modeltest"
)

func TestInteropOpenAIClients(t *testing.T) {
	const want = `models: conspiracy:general crow:Hugin nest:general
plain: Black wings, bright ideas. (stop)
streamed: Black wings, bright ideas.
counted: yes
assembled: Black wings, bright ideas.
conspiracy: They agree.
unknown model: 404
wrong key: 401
stall: no credit
stall in a stream: no credit
`
	for _, script := range []string{"openai_client.py", "openai-client.js"} {
		t.Run(script, func(t *testing.T) {
			h := newHome(t, object{})
			address, c := h.serve()
			err := c.Do(t.Context(), http.MethodPut, "/crows/Broke", crows.Crow{Name: "Broke", Prompt: "You fail.", Strengths: []string{}, Model: modeltest.Model("Broke")}, nil)
			check(t, err)
			h.model.Script(modeltest.Anyone, modeltest.Reply{Text: "They agree."})
			h.model.Script("Hugin", modeltest.Reply{Text: "KIND: deliver\nBlack wings, bright ideas."})
			h.model.Script("Broke", modeltest.Reply{Status: 402, Text: "no credit"})

			// A verdict goes on with the answers that it did not cite, so the clients print its first line.
			if got := h.script(script, address+"/v1", token); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestInteropMCPClients(t *testing.T) {
	const want = `tools: ask conspire get_result list_crows run_workflow search search_documents
listed: yes
ask: Walnuts.
conspire: 2 answers
search: yes
unknown nest: error
progress: yes
cancelled: yes
`
	for _, script := range []string{"mcp_client.py", "mcp-client.js"} {
		for _, way := range []string{"http", "stdio with a server", "stdio alone"} {
			t.Run(script+" on "+way, func(t *testing.T) {
				h, target := newHome(t, object{}), crowsbin.Path(t)
				if way != "stdio alone" {
					if address, _ := h.serve(); way == "http" {
						target = address + "/mcp"
					}
				}
				h.model.Answer(modeltest.Anyone, func(call modeltest.Call) modeltest.Reply {
					if strings.Contains(call.Text, "linger") {
						return modeltest.Reply{Gate: make(chan struct{})}
					}
					return modeltest.Reply{Text: "Walnuts."}
				})
				if got := h.script(script, target, token); got != want {
					t.Errorf("got:\n%s\nwant:\n%s", got, want)
				}
			})
		}
	}
}

// This compiles PDFium, which the package's own tests only interpret.
func TestInteropPDFFromChromium(t *testing.T) {
	h := newHome(t, object{})
	for range 2 { // the second run reads it from the cache
		h.run(crowsbin.Path(t), "ask", "--fresh", "--file", "../../files/extract/pdftext/testdata/chromium.pdf", "@Hugin read this")
	}
	for _, call := range h.model.Calls() {
		if !strings.Contains(call.Text, "[page 2]\nВороны помнят лица.") {
			t.Errorf("the model was told: %s", call.Text)
		}
	}
	if _, err := os.Stat(h.cache + "/.cache/crows/pdfium"); err != nil && runtime.GOOS == "linux" || len(h.model.Calls()) != 2 {
		t.Errorf("got %d calls, and %v", len(h.model.Calls()), err)
	}
}
