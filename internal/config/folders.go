package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"crows.example/crows/internal/nest/follow"
)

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
