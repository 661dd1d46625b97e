package api

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "record additions to the API")

const (
	module    = "crows.example/crows"
	committed = "../../../docs/go-api.txt"
)

var public = []string{module, module + "/anthropic", module + "/openai", module + "/postgres", module + "/sqlite"}

func TestTheAPIOnlyGrows(t *testing.T) {
	text, err := os.ReadFile(committed)
	if err != nil {
		t.Fatal(err)
	}
	was, is := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }), describe(t)
	for _, line := range was {
		if !slices.Contains(is, line) {
			t.Errorf("removed or changed, which breaks programs: %s", line)
		}
	}
	switch {
	case t.Failed() || slices.Equal(was, is):
	case *update:
		if err := os.WriteFile(committed, []byte(strings.Join(is, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	default:
		t.Error("the API has grown; if it is meant to stay for good, run: go test ./internal/testkit/api -update")
	}
}

// describe lists what the public packages export, from the compiler's own export data.
func describe(t *testing.T) (lines []string) {
	out, err := exec.Command("go", append([]string{"list", "-export", "-f", "{{.Export}}"}, public...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	files := strings.Split(strings.TrimSpace(string(out)), "\n")
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(files[slices.Index(public, path)])
	})
	for _, path := range public {
		pkg, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, promise := range promises(object) {
					lines = append(lines, pkg.Name()+"."+name+promise)
				}
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func promises(object types.Object) []string {
	typ := types.Unalias(object.Type())
	if constant, ok := object.(*types.Const); ok {
		return []string{fmt.Sprintf(" const %s = %s", spell(typ), constant.Val().ExactString())}
	}
	if _, ok := object.(*types.TypeName); !ok {
		return []string{" " + spell(typ)}
	}
	var lines []string
	if fields, ok := typ.Underlying().(*types.Struct); ok {
		lines = append(lines, " struct")
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, "."+field.Name()+" "+spell(field.Type()))
			}
		}
	} else { // an interface is one line, since a new method breaks those who implement it
		lines = append(lines, " type "+spell(typ.Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(typ)).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, "."+method.Obj().Name()+" "+spell(method.Type()))
		}
	}
	return lines
}

// spell writes a type without the names of a function's parameters, which are free to change.
func spell(typ types.Type) string {
	if f, ok := typ.(*types.Signature); ok {
		unnamed := func(list *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range list.Variables() {
				vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		typ = types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	}
	// The file spells the stored records by one name, wherever under internal/ they live.
	return strings.ReplaceAll(types.TypeString(typ, (*types.Package).Name), "record.", "store.")
}
