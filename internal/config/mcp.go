package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/tools"
)

// MCPServer is an entry of mcpServers.
type MCPServer = tools.Settings

func (c *Config) readMCPServers(s setting) error {
	c.MCPServers = map[string]MCPServer{}
	return s.each(words.Key, c.readMCPServer)
}

// readMCPServer also takes the keys that settings pasted from other MCP clients carry.
func (c *Config) readMCPServer(name string, s setting) error {
	var (
		server                 MCPServer
		transport, description string
		disabled               bool
	)
	err := keys{
		"command":      plainText(&server.Command),
		"args":         texts(&server.Args),
		"env":          textsByName(&server.Env),
		"cwd":          plainText(&server.Dir),
		"url":          plainText(&server.URL),
		"headers":      textsByName(&server.Headers),
		"auto_approve": texts(&server.AutoApprove),
		"alwaysAllow":  texts(&server.AutoApprove),
		"timeout":      duration(&server.Timeout),
		"type":         plainText(&transport),
		"description":  plainText(&description),
		"disabled":     yesOrNo(&disabled),
	}.read(s)
	if err != nil || disabled {
		return err
	}
	hasCommand, hasURL := server.Command != "", server.URL != ""
	c.expandServer(&server)
	_, isWeb := parseWebAddress(server.URL)
	needs, known := map[string]string{"": "", "stdio": "command", "http": "url", "streamablehttp": "url"}[looseKey(transport)]
	switch {
	case strings.TrimSpace(name) == "" || strings.Contains(name, "/"):
		return s.errorf("%q cannot name a tool server, since crows list tools as server/tool; give it a name without a /", name)
	case hasCommand == hasURL:
		return s.errorf("%s needs either a command or a url; give it one of the two", s.name)
	case hasURL && !isWeb && server.Unusable == nil:
		return s.errorf("%s.url is not a web address; set it to one such as http://127.0.0.1:8000/mcp", s.name)
	case !known:
		return s.errorf("%s.type is %.60q, which Crows does not speak; use stdio, or http with the server's streamable HTTP address", s.name, transport)
	case needs != "" && (needs == "url") != hasURL:
		return s.errorf("%s has the type %s but no %s; give it one, or remove the type", s.name, transport, needs)
	}
	c.MCPServers[name] = server
	return nil
}

// expandServer fills in the variables that a server's settings refer to. One that is not set makes
// only this server unusable, since commands that need no tools read the same file.
func (c *Config) expandServer(server *MCPServer) {
	e := expander{getenv: c.getenv}
	for _, text := range []*string{&server.Command, &server.Dir, &server.URL} {
		*text = e.expand(*text)
	}
	for i, argument := range server.Args {
		server.Args[i] = variableReference.ReplaceAllStringFunc(argument, func(reference string) string {
			if _, own := server.Env[strings.Trim(reference, "${}")]; own {
				return reference // the server fills it in, which keeps a key out of the list of processes
			}
			return e.valueOf(reference)
		})
	}
	for _, values := range []map[string]string{server.Env, server.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] = e.expand(values[name])
		}
	}
	server.Secrets = e.values
	if len(e.unset) > 0 {
		server.Unusable = fmt.Errorf("the variable %s is not set; set it and start Crows again", e.unset[0])
	}
}
