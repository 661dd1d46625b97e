package folders

import (
	"os"
	"path/filepath"
	"testing"

	"crows.example/crows/internal/testkit/want"
)

func TestListHonoursEveryGitignoreAndFollowsNoLinkOut(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		".git/HEAD": "", ".gitignore": "\ufeff*.log\r\n/wiki/drafts/\r\nbuilt\r\n", "secret.txt": "", "built/a.log": "",
		"wiki/a.md": "", "wiki/a.log": "", "wiki/.env": "", "wiki/~$a.docx": "", "wiki/Thumbs.db": "", "wiki/.hidden/a.md": "", "wiki/drafts/a.md": "", "wiki/cafe\u0301.md": "",
		"wiki/sub/.gitignore": "\xff\xfe/\x00b\x00.\x00m\x00d\x00\n\x00!\x00a\x00.\x00l\x00o\x00g\x00", "wiki/sub/a.log": "", "wiki/sub/b.md": "", "wiki/sub/deep/b.md": "",
	} {
		if os.MkdirAll(filepath.Dir(name), 0o777) != nil || os.WriteFile(name, []byte(text), 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	for link, target := range map[string]string{"wiki/in.md": "a.md", "wiki/out.md": "../secret.txt", "wiki/loop": ".", "alias": "wiki"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip("links cannot be made here:", err)
		}
	}
	paths := func(l Listing) (all []string) {
		for _, file := range l.Files {
			all = append(all, file.Path)
		}
		return all
	}
	wiki := List("wiki")
	want.Equal(t, "files", paths(wiki), []string{"a.md", "caf\u00e9.md", "in.md", "sub/a.log", "sub/deep/b.md"})
	want.Equal(t, "a lock file that is named", len(List("wiki/~$a.docx").Files), 0)
	want.Equal(t, "links", len(wiki.Links), 2)
	want.Equal(t, "by another name", List("./alias/").Folder, wiki.Folder)
	want.Equal(t, "an ignored folder that is asked for", paths(List("built")), []string{"a.log"})

	wiki.unknown = []string{"sub"}
	want.Equal(t, "lacks", []bool{wiki.Lacks("a.md"), wiki.Lacks("gone.md"), wiki.Lacks("sub/gone.md"), wiki.Lacks("subway.md")}, []bool{false, true, false, true})
}
