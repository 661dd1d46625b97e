package config

import (
	"crows.example/crows"
	"crows.example/crows/internal/files/extract/pdftext"
	"crows.example/crows/internal/tools/web"
)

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
