package layers

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "crows.example/crows"

var pure = []string{"rules", "tools/grant", "store/search"}

// wrong says why one package may not import another, or gives "". Both are folders of the module,
// without "internal/", and the root is ".".
func wrong(from, to string) string {
	switch {
	case in(to, "testkit") && !in(from, "testkit"):
		return "only tests use the test kit"
	case in(from, pure...) && !in(to, pure...) && in(to, ".", "nest", "turn", "store", "sqlite", "postgres", "door", "server"):
		return "a pure package knows no flock, store or door"
	case in(from, "nest", "turn", "store") && !in(from, "store/storetest") && in(to, ".", "door", "server", "config", "sqlite", "postgres"):
		return "the rooms know no flock, door or database, and are handed what they need"
	case in(from, "store") && in(to, "nest"):
		return "a store decides nothing"
	case in(from, "tools") && in(to, "config"):
		return "tools are handed their settings"
	case door(from) == "cli" && door(to) == "client":
		return ""
	case door(from) != "" && door(to) != "" && door(to) != door(from) && door(to) != "frame":
		return "doors share only door/frame, and are put together in server"
	default:
		return ""
	}
}

func in(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
}

func door(pkg string) string {
	if parts := strings.Split(pkg, "/"); len(parts) > 1 && parts[0] == "door" {
		return parts[1]
	}
	return ""
}

func TestImportsRunOneWay(t *testing.T) {
	t.Chdir("../../..")
	short := func(folder string) string { return strings.TrimPrefix(path.Clean(folder), "internal/") }
	checked := 0
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || in(entry.Name(), "node_modules", "testdata")):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if folder, ours := strings.CutPrefix(imported, module); ours {
				checked++
				if why := wrong(short(path.Dir(filepath.ToSlash(name))), short("."+folder)); why != "" {
					t.Errorf("%s imports %s: %s", name, imported, why)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
