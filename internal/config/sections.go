package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/files/extract/pdftext"
	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/tools/web"
)

func (c *Config) readEmbedding(s setting) error {
	const example = "write it as {provider: openai, model: text-embedding-3-small}"
	c.embeddingFrom = s
	if s.kind != mapping {
		return s.errorf("embedding needs a provider and a model; %s", example)
	}
	if err := (keys{"provider": plainText(&c.Embedding.Provider), "model": plainText(&c.Embedding.Model)}).read(s); err != nil {
		return err
	}
	if c.Embedding.Model == "" {
		return s.errorf("embedding has no model; %s", example)
	}
	return nil
}

// checkEmbedding runs once the providers are known.
func (c *Config) checkEmbedding() error {
	name := c.Embedding.Provider
	i := slices.IndexFunc(c.Providers, func(p Provider) bool { return name == "" || words.Same(p.Name, name) })
	switch {
	case c.Embedding.Model == "":
	case i < 0:
		return c.embeddingFrom.errorf("embedding.provider is %q, which is not under providers; add it there, or name one that is", name)
	case c.Providers[i].preset().messagesAPI:
		return c.embeddingFrom.errorf("the provider %s makes no embeddings; set embedding.provider to one that does", c.Providers[i].Name)
	}
	return nil
}

// hiddenPart finds a name in a path that a sync passes over.
var hiddenPart = regexp.MustCompile(`(^|/)\.[^/]`)

func (c *Config) readFolders(s setting) error {
	const example = "- {path: /srv/wiki, nest: general}"
	if s.kind != list {
		return s.errorf("%s must be a list; write each folder below it as %s", s.name, example)
	}
	for i, entry := range s.members() {
		entry.name = fmt.Sprintf("%s[%d]", s.name, i+1)
		var f follow.Folder
		if entry.kind != scalar {
			if err := (keys{"path": c.expanded(plainText(&f.Path)), "nest": plainText(&f.Nest)}).read(entry); err != nil {
				return err
			}
		}
		if f.Path == "" || f.Nest == "" {
			return entry.errorf("%s needs a path and a nest; write it as %s", entry.name, example)
		}
		if user, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(f.Path)+"/", "~/") {
			f.Path = filepath.Join(user, f.Path[1:])
		} else if !filepath.IsAbs(f.Path) {
			f.Path = filepath.Join(c.Home, f.Path)
		}
		if home, err := filepath.Rel(f.Path, c.Home); err == nil && !hiddenPart.MatchString(filepath.ToSlash(home)) {
			return entry.errorf("%s holds the home of Crows, whose keys would become documents; name a folder beside or inside it", entry.name)
		}
		c.Folders = append(c.Folders, f)
	}
	return nil
}

// readWeb reads the section web, and makes the tools of that name.
func (c *Config) readWeb(s setting) error {
	var (
		settings    = web.Config{PDF: pdftext.Read}
		autoApprove []string
	)
	err := keys{
		"search_url":   plainText(&settings.SearchURL),
		"allow":        texts(&settings.Allow),
		"auto_approve": texts(&autoApprove),
	}.read(s)
	if err != nil {
		return err
	}
	for _, name := range autoApprove {
		if name != web.FetchPage && name != web.SearchWeb {
			return s.errorf("web.auto_approve lists %.60q, which is no web tool; list %s or %s", name, web.FetchPage, web.SearchWeb)
		}
	}
	client, err := web.New(settings)
	if err != nil {
		return s.errorf("%v", err)
	}
	c.Tools = map[string][]crows.RunnableTool{"web": client.Tools(autoApprove)}
	return nil
}
