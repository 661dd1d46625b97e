package grant

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

const maxNameBytes = 64

var (
	// validName is what OpenAI, Anthropic and Gemini all take.
	validName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$`)
	notInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
)

// giveNames calls a foreign server's tool server__tool, and any other by its own name. Where that is
// too long, taken or would lose characters, the server's part gives way first.
func giveNames(tools []Tool) {
	taken := map[string]bool{}
	for i := range tools {
		server, own, _ := strings.Cut(tools[i].ID, "/")
		sum := sha256.Sum256([]byte(tools[i].ID))
		plain := notInName.ReplaceAllString(own, "_")
		hashed := fmt.Sprintf("t%x_%s", sum[:4], plain)
		choices := []string{plain, notInName.ReplaceAllString(server, "_") + "__" + plain, hashed, plain}
		if tools[i].Server.Foreign {
			choices = choices[1:]
		}
		name := hashed[:min(len(hashed), maxNameBytes)]
		for _, better := range choices {
			if validName.MatchString(better) && !taken[better] {
				name = better
				break
			}
		}
		tools[i].Name, taken[name] = name, true
	}
}
