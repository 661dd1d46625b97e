package tools

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestResultsBecomeText(t *testing.T) {
	for wire, want := range map[string]string{
		`{"content": []}`: "The tool ran and returned nothing.",
		`{"content": [], "structuredContent": {"n": 1}}`:                                                                         `{"n":1}`,
		`{"content": [{"type": "text", "text": "a\u0000"}], "structuredContent": {}}`:                                            "a\uFFFD",
		`{"content": [{"type": "text", "text": "Done."}], "structuredContent": {"a": "<b>"}}`:                                    "Done.\n\n" + `{"a":"<b>"}`,
		`{"content": [{"type": "text", "text": "{ \"n\": 1 }"}], "structuredContent": {"n": 1}}`:                                 `{ "n": 1 }`,
		`{"content": [{"type": "text", "text": "nuts"}], "structuredContent": {"result": "nuts"}}`:                               "nuts",
		`{"content": [{"type": "text", "text": "a"}, {"type": "text", "text": "2"}], "structuredContent": {"result": ["a", 2]}}`: "a\n\n2",
		`{"content": [{"type": "image", "mimeType": "image/png", "data": "AAAA"}]}`:                                              "[left out, since only a result's text is passed on: image/png, 3 bytes]",
		`{"content": [{"type": "resource", "resource": {"uri": "n:1", "text": "nuts"}}]}`:                                        "nuts",
		`{"content": [{"type": "resource_link", "uri": "n:1", "name": "Nuts"}]}`:                                                 "[link: Nuts, at n:1]",
	} {
		var result mcp.CallToolResult
		if err := json.Unmarshal([]byte(wire), &result); err != nil {
			t.Fatal(err)
		}
		if got, err := readResult(&result); got != want || err != nil {
			t.Errorf("%s: got %q, %v", wire, got, err)
		}
	}
}
