package config

import (
	"fmt"
	"path/filepath"
	"testing"

	"crows.example/crows/internal/nest/follow"
	"crows.example/crows/internal/testkit/want"
)

func TestFoldersAndSources(t *testing.T) {
	c := mustLoad(t, "folders: [{path: wiki, nest: ops}]\nnotify: [{url: 'http://a/', from: [Hooks, 'Schedule: Monday digest']}]", nil)
	want.Equal(t, "folders", c.Folders, []follow.Folder{{Path: filepath.Join(c.Home, "wiki"), Nest: "ops"}})
	want.Equal(t, "from", c.Notify[0].From, []string{"hooks", "schedule:Monday digest"})
	for file, words := range map[string]string{
		"folders: wiki":                                     "must be a list",
		"folders: [wiki]":                                   "needs a path and a nest",
		"folders: [{path: ., nest: ops}]":                   "holds the home",
		"folders: [{path: .., nest: ops}]":                  "holds the home",
		"notify: [{url: 'http://a/', from: schedule}]":      "did you mean schedules?",
		"notify: [{url: 'http://a/', from: [hook: issue]}]": "no space after a colon",
	} {
		_, err := load(t, file, nil, Flags{})
		want.Holds(t, fmt.Sprint(err), words)
	}
}
