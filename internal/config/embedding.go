package config

import (
	"slices"

	"crows.example/crows/internal/rules/words"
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
