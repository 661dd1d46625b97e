package crows_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestOnlyAskCallsABrain reads the whole module: a second caller would be a way around the guardrails.
func TestOnlyAskCallsABrain(t *testing.T) {
	var callers []string
	check(filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if entry.IsDir() && slices.Contains([]string{".git", "node_modules", "braintest"}, entry.Name()) {
			return fs.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		for _, decl := range must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)).Decls {
			name := ""
			if fn, ok := decl.(*ast.FuncDecl); ok {
				name = fn.Name.Name
			}
			if name == "Think" || name == "Embed" { // a brain's own work, which only a caller of these can set going
				continue
			}
			ast.Inspect(decl, func(node ast.Node) bool {
				if selector, ok := node.(*ast.SelectorExpr); ok && (selector.Sel.Name == "Think" || selector.Sel.Name == "Embed") {
					callers = append(callers, path+" "+name)
				}
				return true
			})
		}
		return err
	}))
	equal(t, "callers of Embed and Think", callers, []string{"ask.go ask", "ask.go ask"})
}
