package web

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	jsDoc    = regexp.MustCompile(`(?s)/\*\*.*?\*/`) // a type's import is never loaded
	imported = regexp.MustCompile(`(?:\bfrom |\bimport |\bimport\()"(\.[^"]+)"`)
)

func TestModulesImportInNoCircle(t *testing.T) {
	files := assets().files
	sound := map[string]bool{}
	var visit func(module string, trail []string)
	visit = func(module string, trail []string) {
		if i := slices.Index(trail, module); i >= 0 {
			t.Fatalf("a circle of imports: %s → %s", strings.Join(trail[i:], " → "), module)
		}
		if sound[module] {
			return
		}
		file, ok := files[module]
		if !ok {
			t.Fatalf("%s imports %s, which does not exist", trail[len(trail)-1], module)
		}
		for _, match := range imported.FindAllSubmatch(jsDoc.ReplaceAll(file.plain, nil), -1) {
			visit(path.Join(path.Dir(module), string(match[1])), append(trail, module))
		}
		sound[module] = true
	}
	visit("js/main.js", nil)
	for _, module := range assets().Modules {
		if !sound[module] {
			t.Errorf("nothing imports %s", module)
		}
	}
}
