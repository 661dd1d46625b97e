package write

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/rivo/uniseg"

	"crows.example/crows/internal/files/extract/grid"
	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/words"
)

const (
	sheetSpace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"

	// What Excel opens.
	maxRows, maxColumns, maxCell, maxSheetName, maxFormats = 1 << 20, 1 << 14, 1<<15 - 1, 31, 200

	maxSheets = 250

	narrowest, widestCol, widestUpright = 8, 60, 90 // in characters: of a column, and of a sheet that prints upright

	// The styles of cells, in their order. One for each format of numbers follows.
	plainCell, headerCell, wrappedCell, figuresHeader, firstFormat = 0, 1, 2, 3, 4
)

// book is a workbook that is being written.
type book struct {
	*archive

	formats []string
}

func (c Content) sheets() []sheet {
	sheets := c.tables()
	if sheets == nil {
		sheets = []sheet{{rows: looseRows(c.Text)}}
	}
	if c.Flaws != nil {
		flaws := sheet{"Flaws", [][]string{{flawsHeading}}}
		for _, fault := range c.faults() {
			flaws.rows = append(flaws.rows, []string{fault})
		}
		sheets = append(sheets, flaws)
	}
	return sheets
}

// workbook gives an XLSX file, and its source.
func (c Content) workbook() (data []byte, source string, err error) {
	sheets, source := c.sheets(), cmp.Or(string(c.Data), c.Text)
	if c.Rows != nil {
		if source, err = (Content{Rows: c.Rows}).separated("csv"); err != nil {
			return nil, "", err
		}
	}
	if len(sheets) > maxSheets {
		return nil, "", fmt.Errorf("it has more than %d tables; split it into several files", maxSheets)
	}

	b := book{archive: newArchive()}
	var links []link
	for i, s := range sheets {
		links = append(links, link{officeLinks + "/worksheet", fmt.Sprintf("worksheets/sheet%d.xml", i+1)})
		b.start("xl/"+links[i].target, officeTypes+"spreadsheetml.worksheet+xml")
		if err := b.sheet(s.rows, func(cell string) string { return cite.InCell(strings.TrimSpace(cell), c.Citations) }); err != nil {
			return nil, "", err
		}
	}
	b.start("xl/workbook.xml", WorkbookType+".main+xml")
	b.printf(`<workbook xmlns="%s" xmlns:r="%s"><bookViews><workbookView/></bookViews><sheets>`, sheetSpace, officeLinks)
	for i, name := range sheetNames(sheets) {
		b.printf(`<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, escaped(name), i+1)
	}
	b.printf(`</sheets></workbook>`)
	b.styles()
	b.links("xl/_rels/workbook.xml.rels", append(links, link{officeLinks + "/styles", "styles.xml"})...)
	data, err = b.finish("xl/workbook.xml", "")
	return data, source, err
}

// sheet writes rows under a frozen header. It reads each cell through shown.
func (b *book) sheet(rows [][]string, shown func(string) string) error {
	var columns []column
	var widths []int
	size := 0
	for n, row := range rows {
		for i, cell := range row {
			if i == len(columns) {
				columns, widths = append(columns, column{}), append(widths, narrowest)
			}
			cell = shown(cell)
			if size += len(cell); size > maxUnpacked {
				return errTooLarge
			}
			if len(cell) > maxCell && len(utf16.Encode([]rune(cell))) > maxCell || i == maxColumns || len(rows) > maxRows {
				return fmt.Errorf("a sheet holds at most %d rows of %d cells, each of %d characters; ask for a .csv file", maxRows, maxColumns, maxCell)
			}
			if n == 1 {
				columns[i].first = cell
			}
			if columns[i].see(cell); len(cell) > widths[i] {
				widths[i] = min(max(widths[i], width(cell)), widestCol)
			}
		}
	}
	direction := ""
	if len(rows) > 0 && isRightToLeft(strings.Join(rows[0], " ")) {
		direction = ` rightToLeft="1"`
	}
	b.printf(`<worksheet xmlns="%s"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><sheetViews><sheetView workbookViewId="0"%s>`+
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><sheetFormatPr defaultRowHeight="15"/><cols>`, sheetSpace, direction)
	paper, across := "portrait", 0
	for i, w := range append(widths, narrowest)[:max(len(widths), 1)] {
		if across += w + 3; across > widestUpright {
			paper = "landscape"
		}
		b.printf(`<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, w+3)
	}
	b.printf(`</cols><sheetData>`)
	for n, row := range rows {
		if b.full() {
			return errTooLarge
		}
		cells := words.Each(row, shown)
		b.printf(`<row r="%d"%s>`, n+1, height(cells))
		for i, cell := range cells {
			b.cell(grid.Letters(i), n+1, cell, columns[i])
		}
		b.printf(`</row>`)
	}
	b.printf(`</sheetData><printOptions gridLines="1"/><pageSetup fitToHeight="0" orientation="%s"/></worksheet>`, paper)
	return nil
}

// height gives the attribute that fits a row to its wrapped cells, which not every program does by itself.
func height(cells []string) string {
	const pointsPerLine, mostLines = 15, 27
	most := 1
	for _, cell := range cells {
		lines := 0
		for line := range strings.Lines(cell) {
			if lines++; len(line) > widestCol {
				lines += (width(line) - 1) / widestCol
			}
		}
		most = max(most, lines)
	}
	if most == 1 {
		return ""
	}
	return fmt.Sprintf(` ht="%d" customHeight="1"`, min(most, mostLines)*pointsPerLine)
}

// Excel reads _x000D_ as a character, unless its own first character is written that way.
var excelEscape = regexp.MustCompile(`_(x[0-9A-Fa-f]{4})`)

func (b *book) cell(letters string, row int, text string, in column) {
	style := plainCell
	number, format := in.value(text)
	switch {
	case row == 1:
		style = headerCell
		if below, _ := in.value(in.first); below != "" {
			style = figuresHeader
		}
	case text == "":
		return
	case number != "":
		b.printf(`<c r="%s%d" s="%d"><v>%s</v></c>`, letters, row, b.style(format), number)
		return
	case strings.Contains(text, "\n") || len(text) > widestCol:
		style = wrappedCell
	}
	if strings.Contains(text, "_x") {
		text = excelEscape.ReplaceAllString(text, "_x005F_$1")
	}
	b.printf(`<c r="%s%d" s="%d" t="inlineStr"><is><t xml:space="preserve">%s</t></is></c>`, letters, row, style, escaped(text))
}

// style gives the style that shows a number in a format.
func (b *book) style(format string) int {
	if i := slices.Index(b.formats, format); i >= 0 {
		return firstFormat + i
	}
	if format == "" || len(b.formats) == maxFormats {
		return plainCell
	}
	b.formats = append(b.formats, format)
	return firstFormat + len(b.formats) - 1
}

func (b *book) styles() {
	const firstOwnFormat = 164
	b.start("xl/styles.xml", officeTypes+"spreadsheetml.styles+xml")
	b.printf(`<styleSheet xmlns="%s">`, sheetSpace)
	var formats, styles string
	for i, format := range b.formats {
		formats += fmt.Sprintf(`<numFmt numFmtId="%d" formatCode="%s"/>`, firstOwnFormat+i, escaped(format))
		styles += fmt.Sprintf(`<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyAlignment="1"><alignment vertical="top"/></xf>`, firstOwnFormat+i)
	}
	if formats != "" {
		b.printf(`<numFmts count="%d">%s</numFmts>`, len(b.formats), formats)
	}
	b.printf(look("workbook.xml"), firstFormat+len(b.formats), styles)
}

// width gives how many characters wide the longest line of a text is.
func width(text string) (widest int) {
	for line := range strings.Lines(text[:min(len(text), 1000)]) {
		widest = max(widest, uniseg.StringWidth(line))
	}
	return widest
}

var notInSheetName = regexp.MustCompile(`[\[\]:*?/\\'\pC\x{10000}-\x{10FFFF}]`)

// sheetNames gives names that Excel takes: short, different in any case, and not its own "History".
func sheetNames(sheets []sheet) (names []string) {
	taken := map[string]bool{"history": true, "": true}
	for i, s := range sheets {
		letters := []rune(words.OneLine(notInSheetName.ReplaceAllString(s.name, " ")))
		name := strings.TrimSpace(string(letters[:min(len(letters), maxSheetName)]))
		for n := i + 1; taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s %d", cmp.Or(string(letters[:min(len(letters), maxSheetName-4)]), "Sheet"), n)
		}
		names, taken[strings.ToLower(name)] = append(names, name), true
	}
	return names
}
