package markdown

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"crows.example/crows/internal/testkit/hostile"
)

const opens = ` target="_blank" rel="noopener noreferrer">`

func TestHTML(t *testing.T) {
	for source, want := range map[string]string{
		"":                                   "",
		"**bold** ~~gone~~":                  "<p><strong>bold</strong> <del>gone</del></p>",
		"one\r\ntwo":                         "<p>one<br>\ntwo</p>",
		"<script>alert(1)</script>":          "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>",
		"a List<String> <!-- b -->":          "<p>a List&lt;String&gt; &lt;!-- b --&gt;</p>",
		"[a](https://example.com/?b&c)":      `<p><a href="https://example.com/?b&amp;c"` + opens + "a</a></p>",
		"[](https://example.com)":            `<p><a href="https://example.com"` + opens + "https://example.com</a></p>",
		"see www.example.com":                `<p>see <a href="http://www.example.com"` + opens + "www.example.com</a></p>",
		"<crow@example.com>":                 `<p><a href="mailto:crow@example.com"` + opens + "crow@example.com</a></p>",
		"[a](JaVa&#115;cript:alert(1))":      "<p>[a](JaVa&amp;#115;cript:alert(1))</p>",
		"<javascript:alert(1)>":              "<p>javascript:alert(1)</p>",
		"[a](data:text/html,b) [c](/?token)": "<p>[a](data:text/html,b) [c](/?token)</p>",
		"[a](//example.com)":                 "<p>[a](//example.com)</p>",
		"![cat](https://example.com/c.png)":  `<p><a href="https://example.com/c.png"` + opens + "Image: cat</a></p>",
		"![](data:image/png;base64,AAAA)":    "<p>Image</p>",
		"- [x] done":                         "<ul>\n<li><span class=\"task\">☑</span> done</li>\n</ul>",
		"```\"><b>\n<i>\n```":                `<div class="code" data-language="&#34;&gt;&lt;b&gt;"><pre><code>&lt;i&gt;` + "\n</code></pre></div>",
	} {
		if got := HTML(source); got != want {
			t.Errorf("%q gives\n%s, want\n%s", source, got, want)
		}
	}
}

func TestTablesAlignWithoutStyles(t *testing.T) {
	if got := HTML("| a |\n|--:|\n| 1 |"); !strings.Contains(got, `<td align="right">1</td>`) {
		t.Error(got)
	}
}

func TestCodeIsHighlightedOnceFinished(t *testing.T) {
	for _, language := range []string{"go", "Go", "golang", "py", "js", "rs", "sh", "sql", "c++", "ts"} {
		source := "```" + language + "\nif x\n```"
		if got := HTML(source); !strings.Contains(got, `<span class="k">if</span>`) {
			t.Errorf("%s: %s", language, got)
		}
		if got := Draft(source); strings.Contains(got[0], "<span") {
			t.Errorf("the draft of %s: %s", language, got)
		}
	}
}

func TestHostileTextIsShownToItsEnd(t *testing.T) {
	for name, source := range hostile.Markdown(16 << 10) {
		if got := HTML(source + "\n\nthe end"); !strings.Contains(got, "the end") || len(got) > 100*len(source) {
			t.Errorf("%q gives %d bytes: %.80q", name, len(got), got)
		}
	}
}

func TestLongOrdinaryTextIsParsed(t *testing.T) {
	for want, source := range map[string]string{
		"<strong>": strings.Repeat("Plain **words**, as a [crow](https://example.com) writes them.\r\n\r\n", 3500),
		"<mfrac>":  strings.Repeat(`Since $a^2 = b$ and \(c > 0\), it follows that $$\frac{a}{c} < 1$$ for $5.`+"\n\n", 500),
		"<li>":     strings.Repeat("- **A point**, with `code` and a few more words after it.\n", 300),
		"<td>":     "| a | b | c |\n|---|---|---|\n" + strings.Repeat("| one | two | three |\n", 2000),
		"<pre>":    "```diff\n" + strings.Repeat("+\tcents := lines[i].unit_price\n", 800),
	} {
		if got := HTML(source); !strings.Contains(got, want) {
			t.Errorf("no %s in %.80q", want, got)
		}
	}
}

var (
	allowedTags       = append(strings.Fields("p br hr h1 h2 h3 h4 h5 h6 ul ol li blockquote em strong del code pre div span a table thead tbody tr th td"), mathTags...)
	allowedAttributes = append(strings.Fields("class data-language start align href target rel"), mathAttributes...)
	webOrMail         = regexp.MustCompile(`(?i)^(https?://|mailto:)`)
)

func TestNothingRunsOrLoads(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"<script>", "</p>", "<img src=x onerror=y>", "<", ">", `"`, "'", "&#106;", "&lt;", "\\", "\x00", "\t", " ", "\n", "\n\n", "    ",
		"[a](", "![a](", ")", "[r]", "[r]: ", "javascript:x", "data:x", "https://example.com/", "a@example.com", ` "title"`,
		"```html\n", "```", "`", "*", "~~", "# ", "> ", "- ", "- [ ] ", "2. ", "|a|\n|:-|\n", "|", "---", "{onclick=x}",
		"$", "$$", `\(`, `\)`, `$\text{`, `}$`, `$\color{`, `\frac`, `\left(`, `\begin{matrix}`, `\end{matrix}`, `\class{`, "{", "}", "^", "_", "&",
	})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(pieces, 0, 40).Draw(t, "pieces"), "")
		for _, block := range slices.Concat(Draft(source), blocks(finished, source)) {
			if n := topElements(t, block); n != 1 {
				t.Fatalf("a block has %d elements at its top: %s", n, block)
			}
		}
	})
}

// topElements checks every tag, and counts those that are inside no other.
func topElements(t *rapid.T, block string) (n int) {
	depth := 0
	for tokens := html.NewTokenizer(strings.NewReader(block)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		switch token.Type {
		case html.TextToken:
			continue
		case html.EndTagToken:
			depth--
			continue
		}
		if !slices.Contains(allowedTags, token.Data) {
			t.Fatalf("%s in %s", token, block)
		}
		for _, a := range token.Attr {
			if !slices.Contains(allowedAttributes, a.Key) || a.Key == "href" && !webOrMail.MatchString(a.Val) {
				t.Fatalf("%s in %s", token, block)
			}
		}
		if depth == 0 {
			n++
		}
		if token.Data != "br" && token.Data != "hr" {
			depth++
		}
	}
	return n
}

func BenchmarkHostileText(b *testing.B) {
	for name, source := range hostile.Markdown(256 << 10) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				HTML(source)
			}
		})
	}
}
