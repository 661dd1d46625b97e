package tools

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"crows.example/crows/internal/plug"
)

func TestNamesAreValidUniqueAndHoldTheToolsOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.StringMatching(`(a|a_|a__b|a\.|9|ü|s{70})/(b__c|c|_c|c\.d|c_d|鴉|w{55}|x{64}|y{70}[12])`)
		var tools []plug.Tool
		for _, id := range rapid.SliceOfDistinct(id, rapid.ID).Draw(t, "ids") {
			tools = append(tools, plug.Tool{ID: id})
		}
		giveNames(tools)
		taken := map[string]bool{}
		for _, tool := range tools {
			_, own, _ := strings.Cut(tool.ID, "/")
			if !validName.MatchString(tool.Name) || taken[tool.Name] || validName.MatchString(own) && !taken[own] && !strings.Contains(tool.Name, own) {
				t.Fatalf("%s is called %s", tool.ID, tool.Name)
			}
			taken[tool.Name] = true
		}
	})
}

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
