package markdown

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/testkit/want"
)

func TestFences(t *testing.T) {
	for text, code := range map[string][]string{
		"a\n```go\nb\n```\nc\n  ~~~\n  d\n  ~~~~":      {"b\n", "  d\n"},
		"```a``` is a span\n``\nb\n``":                 nil,
		"````\n```\na\n```\n````":                      {"```\na\n```\n"},
		"```\r\na\r\n~~~\r\n```\r\n":                   {"a\r\n~~~\r\n"},
		"```md\n```sh\na\n```\n```go\nb\n```\n```\nc":  {"```sh\na\n```\n```go\nb\n```\n"},
		"```py\nnever closed\n```js\nb\n```\nthe rest": {"never closed\n```js\nb\n"},
		"```py\n    ```\n```":                          {"    ```\n"},
		"```\ncut off":                                 {"cut off"},
	} {
		var got []string
		for f := range Fences(text) {
			got = append(got, f.Code)
		}
		want.Equal(t, text, got, code)
	}
}

func TestAFenceAroundAllIsTakenOff(t *testing.T) {
	const readme, two = "# Use\n```sh\nmake\n```\nDone.\n", "```go\na\n```\nand\n```go\nb\n```"
	want.Equal(t, "with one inside", Unfenced("\n```markdown\n"+readme+"```\n"), readme)
	want.Equal(t, "two blocks", Unfenced(two), two)
}

func TestClosingAnOpenFenceEndsTheCode(t *testing.T) {
	lines := rapid.SampledFrom([]string{"a", "", "```", "```go", "````", "~~~", "  ```", "     ```", "``` `"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(lines).Draw(t, "lines"), "\n")
		if closed := text + "\n" + OpenFence(text); OpenFence(closed) != "" {
			t.Fatalf("%q is still open", closed)
		}
		end := 0
		for f := range Fences(text) {
			if f.Start < end || !strings.Contains(text[f.Start:f.End], f.Code) {
				t.Fatalf("%q has %+v after byte %d", text, f, end)
			}
			end = f.End
		}
	})
}
