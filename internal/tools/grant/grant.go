// Package grant turns what a crow is granted into the tools that its model is offered, whether they
// are built in, a Go program's or an MCP server's.
package grant

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// MaxOffered is the most tools that OpenAI takes in one call.
const MaxOffered = 128

// Server is what a crow's tools can name.
type Server struct {
	// Tools may have to start it. It is called concurrently.
	Tools func(ctx context.Context) ([]record.RunnableTool, error)
	// Foreign says that others chose its tools' names, so that a model gets them as server__tool.
	Foreign bool
	// BuiltIn says that its passages are those of the nest's documents.
	BuiltIn bool
}

// Fixed makes a server of some tools.
func Fixed(tools ...record.RunnableTool) Server {
	return Server{Tools: func(context.Context) ([]record.RunnableTool, error) { return tools, nil }}
}

// Tool is a tool as it is offered. Its Name is unique, and valid for every provider.
type Tool struct {
	record.RunnableTool

	ID     string // server/tool
	Server Server
}

// Offer gives the tools that these grants ("server" or "server/tool") cover, by server and then by
// name. Where a server is unknown or down, it gives the others' tools and an error that says so.
func Offer(ctx context.Context, servers map[string]Server, grants []string) ([]Tool, error) {
	var names []string
	for _, grant := range grants {
		name, _, _ := strings.Cut(grant, "/")
		names = words.AppendNew(names, name)
	}
	slices.Sort(names)
	offers, errs := make([][]Tool, len(names)), make([]error, len(names))
	var starting sync.WaitGroup
	for i, name := range names {
		starting.Go(func() { offers[i], errs[i] = offer(ctx, servers, name, grants) })
	}
	starting.Wait()

	tools := slices.Concat(offers...)
	if len(tools) > MaxOffered {
		errs = append(errs, fmt.Errorf("%d tools are granted, and a model takes only %d, so some are left out; name those that the crow needs, each as server/tool", len(tools), MaxOffered))
		tools = fewer(offers, grants)
	}
	giveNames(tools)
	return tools, errors.Join(errs...)
}

// offer gives the tools of one server that the grants cover.
func offer(ctx context.Context, servers map[string]Server, name string, grants []string) (tools []Tool, err error) {
	server, known := servers[name]
	if !known {
		return nil, fmt.Errorf("there is no tool server %q; add it under mcpServers in crows.yaml, or use one of %s", name, keys(servers))
	}
	all, err := server.Tools(ctx)
	if err != nil {
		return nil, err
	}
	listed := map[string]record.RunnableTool{}
	for _, tool := range all {
		if tool.Schema == nil {
			tool.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		listed[tool.Name] = tool
	}
	for _, tool := range slices.Sorted(maps.Keys(listed)) {
		if id := name + "/" + tool; slices.Contains(grants, name) || slices.Contains(grants, id) {
			tools = append(tools, Tool{listed[tool], id, server})
		}
	}
	for _, grant := range grants {
		tool, ofServer := strings.CutPrefix(grant, name+"/")
		if _, has := listed[tool]; ofServer && !has {
			err = errors.Join(err, fmt.Errorf("the tool server %s has no tool %q; it has %s", name, tool, keys(listed)))
		}
	}
	return tools, err
}

// fewer keeps MaxOffered tools: first those that are granted by name, then each server's in turn.
func fewer(offers [][]Tool, grants []string) []Tool {
	rank := map[string]int{}
	for _, offer := range offers {
		for i, tool := range offer {
			if !slices.Contains(grants, tool.ID) {
				rank[tool.ID] = i + 1
			}
		}
	}
	tools := slices.Concat(offers...)
	slices.SortStableFunc(tools, func(a, b Tool) int { return rank[a.ID] - rank[b.ID] })
	return slices.SortedFunc(slices.Values(tools[:MaxOffered]), func(a, b Tool) int { return strings.Compare(a.ID, b.ID) })
}

// keys lists a map's first keys for a message.
func keys[V any](m map[string]V) string {
	const most = 20
	return cmp.Or(words.Some(slices.Sorted(maps.Keys(m)), most), "none")
}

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

// Argument is a text that a built-in tool takes.
type Argument struct {
	Name, Description string
	Optional          bool
}

// Simple makes a tool whose arguments are all texts. run gets them in order, and "" for one left out.
func Simple(name, description string, run func(ctx context.Context, values []string) (record.ToolOutput, error), arguments ...Argument) record.RunnableTool {
	properties, required := map[string]any{}, []string{}
	for _, a := range arguments {
		properties[a.Name] = map[string]string{"type": "string", "description": a.Description}
		if !a.Optional {
			required = append(required, a.Name)
		}
	}
	schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required}) // text always encodes
	return record.RunnableTool{Name: name, Description: description, Schema: schema, Run: func(ctx context.Context, in record.ToolInput) (record.ToolOutput, error) {
		var given map[string]json.RawMessage
		if err := json.Unmarshal(in.Arguments, &given); err != nil {
			return record.ToolOutput{}, err
		}
		values := make([]string, len(arguments))
		for i, a := range arguments {
			raw, ok := given[a.Name]
			if !ok && !a.Optional {
				return record.ToolOutput{}, fmt.Errorf("the argument %q is missing; give %s", a.Name, strings.ToLower(a.Description[:1])+a.Description[1:])
			}
			if json.Unmarshal(raw, &values[i]) != nil { // models pass a page's number, or a JSON file's content, as it is
				values[i] = string(raw)
			}
		}
		return run(ctx, values)
	}}
}
