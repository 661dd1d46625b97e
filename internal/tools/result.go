package tools

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/rules/words"
)

// maxResultBytes bounds what is stored with a turn and sent with each of its later steps.
const maxResultBytes = 256 << 10

// readResult gives a result as the text that a model reads.
func readResult(result *mcp.CallToolResult) (string, error) {
	parts := words.Each(result.Content, readContent)
	if data := result.StructuredContent; data != nil && !repeats(parts, data) {
		parts = append(parts, words.JSON(data))
	}
	text := words.Storable(strings.Join(parts, "\n\n"))
	if strings.TrimSpace(text) == "" {
		text = ""
	}
	switch {
	case result.NeedsInput():
		return "", errors.New("the tool asks a person for more input, which Crows cannot pass on")
	case result.IsError:
		return "", errors.New(cut(cmp.Or(text, "the tool failed and gave no reason"), maxCauseBytes))
	case len(text) > maxResultBytes:
		return "", fmt.Errorf("the tool ran, but its result is too large: %d KiB, and the limit is %d KiB; ask it for less", len(text)>>10, maxResultBytes>>10)
	}
	return cmp.Or(text, "The tool ran and returned nothing."), nil
}

// repeats reports whether a result's parts already say what its structured content does. Servers
// commonly send both: the same JSON, or the same value or items under one key.
func repeats(parts []string, data any) bool {
	says := func(part string, value any) bool {
		var read any
		return value == part || len(part) <= maxResultBytes && json.Unmarshal([]byte(part), &read) == nil && reflect.DeepEqual(read, value)
	}
	said := func(value any) bool {
		items, isList := value.([]any)
		return slices.ContainsFunc(parts, func(part string) bool { return says(part, value) }) ||
			isList && len(parts) > 0 && slices.EqualFunc(parts, items, says)
	}
	fields, isObject := data.(object)
	for _, value := range fields {
		if len(fields) == 1 && said(value) {
			return true
		}
	}
	return said(data) || isObject && len(fields) == 0 && len(parts) > 0
}

func readContent(content mcp.Content) string {
	switch c := content.(type) {
	case *mcp.TextContent:
		return c.Text
	case *mcp.ImageContent:
		return leftOut(c.MIMEType, c.Data)
	case *mcp.AudioContent:
		return leftOut(c.MIMEType, c.Data)
	case *mcp.ResourceLink:
		return fmt.Sprintf("[link: %s, at %s]", c.Name, c.URI)
	case *mcp.EmbeddedResource:
		if c.Resource == nil {
			break
		}
		if c.Resource.Text == "" {
			return leftOut(c.Resource.MIMEType, c.Resource.Blob)
		}
		return c.Resource.Text
	}
	return leftOut("", nil)
}

func leftOut(mediaType string, data []byte) string {
	return fmt.Sprintf("[left out, since only a result's text is passed on: %s, %d bytes]", cmp.Or(mediaType, "a file"), len(data))
}
