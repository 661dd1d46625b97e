package markdown

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"pgregory.net/rapid"

	"crows.example/crows/internal/testkit/hostile"
	"crows.example/crows/internal/testkit/want"
)

func TestMain(m *testing.M) { want.Seeded(m) }

const longestMessage = 256 << 10

func depthOf(node ast.Node) (depth int) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		depth = max(depth, 1+depthOf(child))
	}
	return depth
}

func TestHostileTextTakesLittleMemory(t *testing.T) {
	for name, source := range hostile.Markdown(longestMessage) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		document := Parse([]byte(source))
		runtime.ReadMemStats(&after)
		if mib := (after.TotalAlloc - before.TotalAlloc) >> 20; mib > 200 {
			t.Errorf("%q allocates %d MiB in all", name, mib)
		}
		if depth := depthOf(document); depth > MaxDepth {
			t.Errorf("%q gives a tree of %d levels", name, depth)
		}
	}
}

func BenchmarkHostileText(b *testing.B) {
	for name, source := range hostile.Markdown(longestMessage) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Parse([]byte(source))
			}
		})
	}
}

func rendered(source string, document ast.Node) string {
	var out bytes.Buffer
	_ = renderer.NewRenderer(renderer.WithNodeRenderers(util.Prioritized(html.NewRenderer(), 1), util.Prioritized(extension.NewTableHTMLRenderer(), 1),
		util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 1), util.Prioritized(extension.NewTaskCheckBoxHTMLRenderer(), 1))).Render(&out, []byte(source), document)
	return out.String()
}

func TestWhatIsPastABoundStaysText(t *testing.T) {
	for source, wanted := range map[string]string{
		strings.Repeat("- ", 18) + "deep":                            "<li>- - deep</li>",
		strings.Repeat(">", 34) + "deep":                             "<p>&gt;&gt;deep</p>",
		strings.Repeat("*", 200) + "deep" + strings.Repeat("*", 200): "<strong>deep</strong>",
		strings.Repeat("[a](", 20_000) + "\n\n`code` **bold**":       "<p><code>code</code> <strong>bold</strong></p>",
		"- a" + strings.Repeat("\n", 100_000) + "> quoted":           "<blockquote>\n<p>quoted</p>",
		strings.Repeat("\n", maxLines+1) + "# <last>":                "\n# &lt;last&gt;</p>",
	} {
		if got := rendered(source, Parse([]byte(source))); !strings.Contains(got, wanted) {
			t.Errorf("%.40q gives no %q", source, wanted)
		}
	}
}

func TestTheGuardsLeaveOrdinaryTextAlone(t *testing.T) {
	unguarded := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 0)))
	pieces := rapid.SampledFrom([]string{"a", " ", "\t", "\n", "\n\n", "- ", "1. ", "> ", "# ", "*", "**", "_", "`", "```", "[", "](b)", "![", "a|b\n-|-\n", "|", "---"})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(pieces, 0, 15).Draw(t, "pieces"), "")
		if got, wanted := rendered(source, Parse([]byte(source))), rendered(source, unguarded.Parse(text.NewReader([]byte(source)))); got != wanted {
			t.Fatalf("%q gives %q, want %q", source, got, wanted)
		}
	})
}

func TestHiding(t *testing.T) {
	const source = "a `b`\n> c `d`\n\n```e\nf\n```\n\n    g"
	shown := strings.NewReplacer(string(Hidden), "·").Replace
	want.Equal(t, "code", shown(HideCode(source)), "a `·`\n> c `·`\n\n```·\n·\n```\n\n    ·")
	want.Equal(t, "and quotes", shown(HideCodeAndQuotes(source)), "a `·`\n> ·····\n\n```·\n·\n```\n\n    ·")
}

func TestNothingElseParsesMarkdown(t *testing.T) {
	// These are the ways to come by a parser: goldmark's and glamour's front doors, and the constructor.
	unguarded := regexp.MustCompile(`"github.com/yuin/goldmark"|"charm.land/glamour/v2"|parser\.NewParser\(`)
	t.Chdir("../../..")
	var parsers []string
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (name == "node_modules" || name == ".git") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := os.ReadFile(name)
		if unguarded.Match(source) {
			parsers = append(parsers, filepath.ToSlash(name))
		}
		return err
	})
	want.Equal(t, "the error", err, nil)
	want.Equal(t, "files that make a parser", parsers, []string{"internal/rules/markdown/parse.go"})
}
