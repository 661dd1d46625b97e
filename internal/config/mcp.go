package config

import (
	"cmp"
	"regexp"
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
		"env":          c.expandedTexts(&server.Env),
		"cwd":          plainText(&server.Dir),
		"url":          plainText(&server.URL),
		"headers":      c.expandedTexts(&server.Headers),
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
	_, isWeb := parseWebAddress(server.URL)
	needs, known := map[string]string{"": "", "stdio": "command", "http": "url", "streamablehttp": "url"}[looseKey(transport)]
	switch {
	case strings.TrimSpace(name) == "" || strings.Contains(name, "/"):
		return s.errorf("%q cannot name a tool server, since crows list tools as server/tool; give it a name without a /", name)
	case (server.Command == "") == (server.URL == ""):
		return s.errorf("%s needs either a command or a url; give it one of the two", s.name)
	case server.URL != "" && !isWeb:
		return s.errorf("%s.url is not a web address; set it to one such as http://127.0.0.1:8000/mcp", s.name)
	case !known:
		return s.errorf("%s.type is %.60q, which Crows does not speak; use stdio, or http with the server's streamable HTTP address", s.name, transport)
	case needs != "" && (needs == "url") != isWeb:
		return s.errorf("%s has the type %s but no %s; give it one, or remove the type", s.name, transport, needs)
	}
	c.MCPServers[name] = server
	return nil
}

var variableReference = regexp.MustCompile(`\$\{\w+\}`)

// expandedTexts reads a mapping of texts, in which ${NAME} stands for that variable where it is set.
func (c *Config) expandedTexts(into *map[string]string) reader {
	expand := func(reference string) string { return cmp.Or(c.getenv(reference[2:len(reference)-1]), reference) }
	return func(s setting) error {
		*into = map[string]string{}
		return s.each(exactKey, func(key string, value setting) error {
			if value.kind != scalar && value.kind != empty {
				return value.errorf("%s must be one value; put quotes around it", value.name)
			}
			(*into)[key] = variableReference.ReplaceAllStringFunc(value.text, expand)
			return nil
		})
	}
}
