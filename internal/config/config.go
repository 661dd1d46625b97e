// Package config reads the settings. Flags beat variables, which beat crows.yaml.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/nest/notice"
)

// DefaultAddr is where a server listens unless it is told otherwise.
const DefaultAddr = "127.0.0.1:2769"

const maxFileBytes = 1 << 20

// Flags are the settings that a command line gave, each as its flag: Addr is --addr, BaseURL is
// --base-url. DatabaseURL is the argument of move. An empty one is not set.
type Flags struct {
	Home, Addr, URL, PublicURL, DatabaseURL string
	Provider, BaseURL, Model                string

	WithoutNotices bool // leaves notify unread, for a command that only talks to a server
}

// Config is the settings, merged and checked. It holds secrets: never log it.
type Config struct {
	Home        string // an absolute path
	Addr        string // host:port
	URL         string // the server that commands talk to, with no final slash; may be empty
	PublicURL   string // with no final slash; may be empty
	DatabaseURL string // empty: SQLite, at StorePath
	Token       string // CROWS_TOKEN; see OwnerToken

	Guardrails crows.Guardrails
	Prices     map[string]crows.Price
	Providers  []Provider // the default first; empty while no model is configured
	MCPServers map[string]MCPServer
	Embedding  crows.Embedding
	Folders    []follow.Folder
	Notify     []notice.Address
	Tools      map[string][]crows.RunnableTool // those that the section web makes

	flags  Flags
	getenv func(string) string

	// What was written, before presets and defaults filled it in.
	text          string     // of the file
	written       setting    // likewise, parsed
	saved, given  choice     // the default model, in the file and outside it
	entries       []Provider // under providers
	window        window     // under guardrails
	embeddingFrom setting
}

// Load reads the settings, and writes nothing. Its error is one sentence for the user.
func Load(flags Flags, getenv func(string) string) (*Config, error) {
	home, err := findHome(cmp.Or(flags.Home, getenv("CROWS_HOME")))
	if err != nil {
		return nil, err
	}
	start := &Config{Home: home, flags: flags, getenv: getenv}
	text, err := start.readFile()
	if err != nil {
		return nil, err
	}
	return start.withFile(text)
}

// withFile gives the settings that c's flags and variables make with this text as crows.yaml.
func (c *Config) withFile(text string) (*Config, error) {
	c = &Config{Home: c.Home, Addr: DefaultAddr, Guardrails: crows.DefaultGuardrails(), flags: c.flags, getenv: c.getenv}
	file, err := parse(c.File(), text)
	if err != nil {
		return nil, err
	}
	c.text, c.written = text, file
	if err := c.readWeb(given("web", "")); err != nil { // for a file without the section
		return nil, err
	}
	if err := c.fileKeys().read(file); err != nil {
		return nil, err
	}
	if err := c.readVariablesAndFlags(); err != nil {
		return nil, err
	}
	if c.Guardrails.ContextTokens, c.Guardrails.MaxReplyTokens, err = c.window.fit(window{}); err != nil {
		return nil, err
	}
	if err := c.resolveProviders(); err != nil {
		return nil, err
	}
	if err := c.checkEmbedding(); err != nil {
		return nil, err
	}
	return c, nil
}

// commonKeys are the settings that both the file and a variable can give.
func (c *Config) commonKeys(model *choice) keys {
	return keys{
		"addr":         listenAddress(&c.Addr),
		"public_url":   webAddress(&c.PublicURL, "https://crows.example.com"),
		"database_url": databaseAddress(&c.DatabaseURL),
		"provider":     model.readProvider,
		"base_url":     webAddress(&model.baseURL, exampleBaseURL),
		"api_key":      secret(&model.key),
		"model":        plainText(&model.model),
		"temperature":  temperature(&model.temperature),
	}
}

func (c *Config) fileKeys() keys {
	table := c.commonKeys(&c.saved)
	table["providers"] = c.readProviders
	table["guardrails"] = c.guardrailKeys().read
	table["prices"] = c.readPrices
	table["mcpServers"] = c.readMCPServers
	table["embedding"] = c.readEmbedding
	table["notify"] = c.readNotify
	table["folders"] = c.readFolders
	table["web"] = c.readWeb
	return table
}

func (c *Config) readVariablesAndFlags() error {
	outside := func(model *choice) keys {
		table := c.commonKeys(model)
		table["url"] = webAddress(&c.URL, "http://"+DefaultAddr)
		table["token"] = secret(&c.Token)
		return table
	}
	f := c.flags
	flags := map[string]setting{
		"addr": given("--addr", f.Addr), "url": given("--url", f.URL), "public_url": given("--public-url", f.PublicURL),
		"provider": given("--provider", f.Provider), "base_url": given("--base-url", f.BaseURL), "model": given("--model", f.Model),
		"database_url": given("DATABASE_URL", f.DatabaseURL),
	}
	flag := func(key string) setting { return flags[key] }

	var variables, flagged choice
	// Flags are read last, so that they win.
	err := cmp.Or(c.guardrailKeys().readFrom(c.variable), outside(&variables).readFrom(c.variable), outside(&flagged).readFrom(flag))
	c.given = flagged.over(variables)
	return err
}

// variable gives what the variable of a key holds.
func (c *Config) variable(key string) setting {
	name := "CROWS_" + strings.ToUpper(key)
	return given(name, c.getenv(name))
}

// File gives the path of crows.yaml, which need not exist.
func (c *Config) File() string { return filepath.Join(c.Home, "crows.yaml") }

// StorePath gives the path of the SQLite store.
func (c *Config) StorePath() string { return filepath.Join(c.Home, "crows.db") }

// readFile gives the text of crows.yaml, or "" where there is none.
func (c *Config) readFile() (string, error) {
	text, err := readText(c.File())
	if errors.Is(err, fs.ErrNotExist) {
		misnamed := filepath.Join(c.Home, "crows.yml")
		if _, err := os.Stat(misnamed); err == nil {
			return "", fmt.Errorf("%s would not be read; rename it to crows.yaml", misnamed)
		}
		return "", nil
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read %s (%w); mend that, or set CROWS_HOME to another folder", c.File(), cause(err))
	case len(text) > maxFileBytes:
		return "", fmt.Errorf("%s is larger than 1 MiB; keep only settings in it", c.File())
	}
	return text, nil
}
