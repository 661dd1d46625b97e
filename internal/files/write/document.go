package write

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	_ "image/jpeg" // the kinds of picture that both Word and a browser show
	_ "image/png"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"

	"crows.example/crows/internal/files/chart"
	"crows.example/crows/internal/files/markdown"
	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/rules/cite"
	syntax "crows.example/crows/internal/rules/markdown"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// markdown gives the content as Markdown. Data has a section for each field.
func (c Content) markdown() string {
	if c.Data == nil {
		return c.Text
	}
	var out strings.Builder
	for name, value := range gjson.ParseBytes(c.Data).ForEach {
		fmt.Fprintf(&out, "## %s\n\n", literal(name.Str))
		switch {
		case isRecords(value):
			out.WriteString(syntax.Table(recordRows(value.Array()), inCell.Replace))
		case value.IsArray():
			for _, item := range value.Array() {
				out.WriteString("- " + strings.ReplaceAll(item.String(), "\n", "\n  ") + "\n")
			}
		default:
			out.WriteString(value.String() + "\n")
		}
		out.WriteString("\n")
	}
	return out.String()
}

var (
	inCell = strings.NewReplacer("|", `\|`, "\n", "<br>")
	// A closing bracket needs no escape, and with one a pair of them would be a formula.
	special = regexp.MustCompile("[\\[<*`$]|\\b_")
)

// literal gives one line of Markdown that shows a text as it is.
func literal(text string) string { return special.ReplaceAllString(words.OneLine(text), `\$0`) }

// faults gives the flaws for a file's reader, who knows a source by its place. Each lacks its last
// sentence, which tells its crow how to mend it.
func (c Content) faults() []string {
	var places []record.Citation
	for _, source := range c.Citations {
		places = append(places, record.Citation{N: source.N, Path: source.Path, At: source.At})
	}
	return words.Each(c.Flaws, func(flaw record.Flaw) string {
		if end := strings.LastIndex(flaw.Detail, ". "); end > 0 {
			flaw.Detail = flaw.Detail[:end+1]
		}
		return cite.Placed(flaw.Detail, places)
	})
}

// warning gives the flaws as Markdown, to stand where nobody can miss them.
func (c Content) warning() string {
	if c.Flaws == nil {
		return ""
	}
	text := "> **" + flawsHeading + ".**\n>\n"
	for _, fault := range c.faults() {
		text += "> - " + literal(fault) + "\n"
	}
	return text + "\n"
}

// listed gives a Markdown file with its sources.
func (c Content) listed(text string) string {
	text, used := cite.Numbered(cite.Unlisted(text, c.Citations), c.Citations, "[%d]")
	if used != nil {
		text = strings.TrimRight(text, "\n") + "\n\n## Sources\n\n"
	}
	for _, source := range used {
		text += fmt.Sprintf("- [%d] %s\n", source.N, literal(cite.Named(source)))
	}
	return c.warning() + text
}

// A mark passes through the parser in brackets that mean nothing to it.
const markFormat = "⁅%d⁆"

var (
	markPattern = regexp.MustCompile(` ?⁅(\d{1,3})⁆`)
	ownBrackets = strings.NewReplacer("⁅", "[", "⁆", "]")
)

// document is Markdown that has been read for a Word file or a page.
type document struct {
	markdown.Tree

	title    string
	sources  []record.Citation // in order of use
	pictures map[ast.Node]picture
}

type picture struct {
	data              []byte
	svg               []byte // of a chart, for which data is only a stand-in
	name, format, alt string
	width, height     int
}

func (c Content) document(name, text string) document {
	d, own := document{pictures: map[ast.Node]picture{}}, c.ownHTML(name, text)
	text = cite.Unlisted(ownBrackets.Replace(plainLines(cmp.Or(own, text))), c.Citations)
	text, d.sources = cite.Numbered(text, c.Citations, markFormat)
	for i, source := range d.sources {
		d.sources[i].At = strings.ReplaceAll(source.At, "`", "") // a heading's markup is no part of its name
	}
	if own == "" {
		d.Tree = markdown.Parse(c.warning() + text)
	} else {
		d.Tree = markdown.Parse(c.warning())
		d.Root.AppendChild(d.Root, markdown.Markup(text, ""))
	}
	left := slices.Clone(c.Pictures) // each is shown once, which bounds the file's size
	_ = ast.Walk(d.Root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Heading:
			if d.title == "" {
				d.title = words.Brief(markPattern.ReplaceAllString(d.Text(node), ""))
			}
		case *extast.Table:
			if entering {
				d.alignFigures(node)
			}
		case *ast.Image:
			named, _ := url.PathUnescape(path.Base(string(node.Destination)))
			if i := slices.IndexFunc(left, func(f record.File) bool { return f.Name == named }); i >= 0 && entering && d.show(node, left[i]) {
				left = slices.Delete(left, i, i+1)
			}
		}
		return ast.WalkContinue, nil
	})
	for _, file := range left {
		if paragraph, node := ast.NewParagraph(), ast.NewImage(ast.NewLink()); d.show(node, file) {
			paragraph.AppendChild(paragraph, node)
			d.Root.AppendChild(d.Root, paragraph)
		}
	}
	d.title = cmp.Or(d.title, words.Stem(name))
	return d
}

// show has a node stand for a picture, if the file is one.
func (d document) show(node *ast.Image, file record.File) bool {
	var svg []byte
	if file.Type == record.ChartType {
		svg = chart.ForPaper(file.Data)
		file.Data, _ = chart.PNG(svg) // what is no picture is not shown
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(file.Data))
	if err != nil || format != "png" && format != "jpeg" || size.Width*size.Height == 0 {
		return false
	}
	if svg != nil {
		size.Width, size.Height = size.Width*2/5, size.Height*2/5 // so its labels are as large as the text
	}
	alt := cmp.Or(file.Alt, words.Stem(file.Name))
	if node.HasChildren() && file.Alt == "" {
		alt = strings.TrimPrefix(d.Text(node), "Image: ")
	}
	d.pictures[node] = picture{file.Data, svg, file.Name, format, markPattern.ReplaceAllString(alt, ""), size.Width, size.Height}
	return true
}

// alignFigures sets each column of numbers flush right, unless the text says otherwise, and keeps dates whole.
func (d document) alignFigures(table *extast.Table) {
	lean := make([]int, len(table.Alignments))
	eachCell := func(visit func(i int, cell *extast.TableCell)) {
		for row := table.FirstChild(); row != nil; row = row.NextSibling() {
			for i, cell := 0, row.FirstChild(); cell != nil && i < len(lean); i, cell = i+1, cell.NextSibling() {
				visit(i, cell.(*extast.TableCell))
			}
		}
	}
	eachCell(func(i int, cell *extast.TableCell) {
		text := markPattern.ReplaceAllString(d.Text(cell), "")
		if date, _ := tabular.ReadDate(text); date != "" {
			cell.SetAttributeString("class", []byte("whole")) // or a browser breaks it at a hyphen
		}
		switch _, _, isNumber := tabular.ReadNumber(text, '.'); {
		case text == "" || cell.Parent().Kind() == extast.KindTableHeader:
		case isNumber:
			lean[i]++
		default:
			lean[i]--
		}
	})
	eachCell(func(i int, cell *extast.TableCell) {
		if i > 0 && lean[i] > 0 && cell.Alignment == extast.AlignNone {
			cell.Alignment = extast.AlignRight
		}
	})
}

// cutAtMarks gives the pieces of a text between its marks to plain, and each mark's number to mark.
// A mark that follows another is told so.
func (d document) cutAtMarks(text string, plain func(string), mark func(n int, follows bool)) {
	end := 0
	for _, at := range markPattern.FindAllStringSubmatchIndex(text, -1) {
		if n, _ := strconv.Atoi(text[at[2]:at[3]]); n > 0 && n <= len(d.sources) {
			plain(text[end:at[0]])
			mark(n, end > 0 && end == at[0])
			end = at[1]
		}
	}
	plain(text[end:])
}
