package tools

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crows.example/crows/internal/plug"
)

const (
	maxNameBytes        = 64
	maxDescriptionBytes = 4096
)

var (
	// validName is what OpenAI, Anthropic and Gemini all take.
	validName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$`)
	notInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
)

// describe leaves the Name to giveNames.
func (s *server) describe(tool *mcp.Tool) plug.Tool {
	return plug.Tool{
		ID:           s.name + "/" + tool.Name,
		Description:  cut(cmp.Or(tool.Description, tool.Title), maxDescriptionBytes),
		Schema:       schema(tool.InputSchema),
		AutoApproved: slices.Contains(s.AutoApprove, tool.Name),
	}
}

// giveNames calls a tool server__tool. Where that is too long, taken or would lose characters,
// the server's part gives way first.
func giveNames(tools []plug.Tool) {
	taken := map[string]bool{}
	for i := range tools {
		server, own, _ := strings.Cut(tools[i].ID, "/")
		sum := sha256.Sum256([]byte(tools[i].ID))
		plain := notInName.ReplaceAllString(own, "_")
		hashed := fmt.Sprintf("t%x_%s", sum[:4], plain)
		name := hashed[:min(len(hashed), maxNameBytes)]
		for _, better := range []string{notInName.ReplaceAllString(server, "_") + "__" + plain, hashed, plain} {
			if validName.MatchString(better) && !taken[better] {
				name = better
				break
			}
		}
		tools[i].Name, taken[name] = name, true
	}
}
