package markdown

import (
	"html"
	"regexp"
	"strings"
	"testing"
)

var anyTag = regexp.MustCompile(`<[^>]*>`)

func TestWhatOnlyLooksLikeMarkupReadsAsWritten(t *testing.T) {
	for _, source := range []string{
		"2*3*4 = 24", "a*b + c*d", "(a+b)*(c+d)*2", "x**2 + y**2", "2 * 3 * 4", "count(*) and sum(*)", "f(*args, **kwargs)",
		"__init__.py", "call __str__ or __repr__", "snake_case_name", "obj._a and b_", "src/*/test/*.go", "*.csv, *.txt", "**/*.go and **/*.js", ".*foo.*",
		`C:\Users\me\_data\*.csv`, `\\server\share\.git`, `\d+\.\d+`, `say \"hi\"`, `¯\_(ツ)_/¯`, `..\_build`, "make \\\nall", `D:\[old]\[new]`,
		"5~6 or 7~8", "~/a and ~/b", "about ~5, or ~6",
		"$5 and $10", "$5-$10", "from $1,000 to $2,000.", "$5, or 6$ there", "US$5 or CA$7", "$HOME/$USER", "${A}${B}", "$$ to $$$", "$5/月，$50/年",
		"[1]: the first source", "[TODO]: fix", "handlers[i](event)", "see [the plan](docs/plan.md)", "a <br> tag",
	} {
		rendered := HTML(source)
		if got := html.UnescapeString(anyTag.ReplaceAllString(rendered, "")); got != source {
			t.Errorf("%q gives %s", source, rendered)
		}
	}
}

func TestMarkupAsItIsReallyWritten(t *testing.T) {
	for source, want := range map[string]string{
		"*a* _b_ __c d__ ***e***":                            "<em>a</em> <em>b</em> <strong>c d</strong> <em><strong>e</strong></em>",
		"**B**old, **a**/**b**, **.env**":                    "<strong>B</strong>old, <strong>a</strong>/<strong>b</strong>, <strong>.env</strong>",
		"**a *b* c** (**d**) \"**e**\"":                      "<strong>a <em>b</em> c</strong> (<strong>d</strong>) &quot;<strong>e</strong>&quot;",
		"**注意：**请看，这是**“重点”**啊":                              "<strong>注意：</strong>请看，这是<strong>“重点”</strong>啊",
		"**굵게(x)**는":                                         "<strong>굵게(x)</strong>는",
		"**$5** or **$10**":                                  "<strong>$5</strong> or <strong>$10</strong>",
		`\*not\* a\_b \$5 \[1\]`:                             "*not* a_b $5 [1]",
		"|a|b|\n|-|-|\n|`x|y`|1<br>2|":                       "<td><code>x|y</code></td>\n<td>1<br>2</td>",
		"|a|\n|-|\n|1|extra|":                                "<td>extra</td>",
		"|a|b|\n|-|-|\n|$|x|$|2|":                            "</math></td>\n<td>2</td>",
		"```md\n```sh\nls\n```\nend\n```\nb":                 "end\n</code></pre></div>\n<p>b</p>",
		"$x_1 * y_2$":                                        "<msub><mi>x</mi><mn>1</mn></msub>",
		"$2^n$.":                                             "</math>.",
		`\(a < b\)`:                                          "&lt;</mo>",
		`\[\frac{1}{2}\]`:                                    `<math display="block"><semantics><mrow><mfrac>`,
		"$$\na\n=\nb\n- c\n$$":                               "<mi>c</mi>",
		"- item\n  \\[\n  x^2\n  \\]":                        "<msup>",
		`$\boxed{\dfrac{1}{2}} \operatorname{rank} \tag{7}$`: "(7)</mtext>",
		`$50% + x$`:                                          "<mi>x</mi>",
		`$$\begin{aligned}a&=1\\b&=2\end{aligned}$$`:         "<mtable",
		`$\nosuch{x}$`:                                       `<code>$\nosuch{x}$</code>`,
		`$\def\a{\a\a}\a$`:                                   `<code>$\def`,
		"`$x$` and\n```\n$$\na\n$$\n```":                     "<code>$$\na\n$$\n</code>",
	} {
		if got := strings.Join(Draft(source), "\n"); !strings.Contains(got, want) {
			t.Errorf("%q gives\n%s, want in it\n%s", source, got, want)
		}
	}
}
