package markdown

import (
	"crypto/sha256"
	"fmt"
	"html"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	chromahtml "github.com/alecthomas/chroma/v2/formatters/html"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/alecthomas/chroma/v2/styles"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// code renders blocks of code. Colours come from the page's style sheet, by chroma's class names.
type code struct{ highlight bool }

var formatter = chromahtml.New(chromahtml.WithClasses(true), chromahtml.WithAllClasses(true), chromahtml.PreventSurroundingPre(true))

// coloured spares each further reader the highlighting, which is most of what a page costs.
var coloured cache

// languages holds each lexer under its aliases and file extensions. lexers.Get would do, but it
// takes milliseconds to find that a word names no language.
var languages = sync.OnceValue(func() map[string]chroma.Lexer {
	byName := map[string]chroma.Lexer{}
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		for _, pattern := range lexer.Config().Filenames {
			if extension, ok := strings.CutPrefix(pattern, "*."); ok && byName[extension] == nil {
				byName[extension] = lexer
			}
		}
		for _, alias := range lexer.Config().Aliases {
			byName[alias] = lexer
		}
	}
	return byName
})

func (c code) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindCodeBlock, c.render)
	r.Register(ast.KindFencedCodeBlock, c.render)
}

func (c code) render(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var language string
	if fenced, ok := node.(*ast.FencedCodeBlock); ok {
		language = strings.ToLower(string(fenced.Language(source)))
	}
	fmt.Fprintf(w, `<div class="code" data-language="%s"><pre><code>%s</code></pre></div>`,
		html.EscapeString(language), c.colour(language, string(node.Lines().Value(source))))
	return ast.WalkSkipChildren, nil
}

func (c code) colour(language, text string) string {
	if !c.highlight || languages()[language] == nil {
		return html.EscapeString(text)
	}
	return coloured.get(language+"\n"+text, func() string {
		var out strings.Builder
		tokens, err := chroma.Coalesce(languages()[language]).Tokenise(nil, text)
		if err != nil || formatter.Format(&out, styles.Fallback, tokens) != nil {
			return html.EscapeString(text)
		}
		return out.String()
	})
}

const cacheBytes = 8 << 20

// cache keeps what is slow to make and often asked for again. When it is full it starts afresh.
type cache struct {
	mu    sync.Mutex
	made  map[[sha256.Size]byte]string
	bytes int
}

func (c *cache) get(input string, build func() string) string {
	key := sha256.Sum256([]byte(input))
	c.mu.Lock()
	value, ok := c.made[key]
	c.mu.Unlock()
	if ok {
		return value
	}
	value = build()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.made == nil || c.bytes > cacheBytes {
		c.made, c.bytes = map[[sha256.Size]byte]string{}, 0
	}
	c.made[key] = value
	c.bytes += len(key) + len(value)
	return value
}
