package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Several of goldmark's parsers take quadratic time or memory on some input. Each is wrapped here in
// a guard that charges it for its work, and passes it over once its budget is spent.
// BenchmarkHostileText measures what the guards let through.
const (
	// MaxDepth is how many levels a tree may have below its root.
	MaxDepth = 48
	// maxNesting is the level at which no more list or block quote opens. A list takes two levels.
	maxNesting = 32
	// maxLines bounds the nodes that every line makes. A text with more lines is one paragraph.
	maxLines = 300_000
	// shortBlock, in bytes, is too short for quadratic time to matter.
	shortBlock = 500

	// Costs are counted in bytes scanned.
	baseBudget    = 80_000_000
	budgetPerByte = 100
	nodeCost      = 2000
	patternCost   = 20 // of a byte that a regular expression reads

	// LongestFormula is how many bytes an inline parser of formulas may read from where one opens.
	LongestFormula = 4000
)

// Each kind of markup has an account of its own, so that a flood of brackets does not turn the code
// after it into prose.
const (
	nestingAccount = iota
	blankLineAccount
	tableAccount
	firstInlineAccount
)

type budget struct {
	limit int64 // of each account
	spent map[int]int64
}

var budgetKey = parser.NewContextKey()

// spend charges an account, and reports whether it is still within its limit.
func spend(pc parser.Context, account int, cost int64) bool {
	b := pc.Get(budgetKey).(*budget)
	b.spent[account] += cost
	return b.spent[account] <= b.limit
}

// guardedContainer guards the parser of lists or of block quotes.
type guardedContainer struct{ parser.BlockParser }

func (g guardedContainer) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n.Parent() != nil; n = n.Parent() {
		depth++
	}
	// Under a list, the parser only clears the way for the next item.
	nested := depth > 0 && parent.Kind() != ast.KindList
	if nested && (depth >= maxNesting || !spend(pc, nestingAccount, 2*nodeCost)) {
		return nil, parser.NoChildren
	}
	return g.BlockParser.Open(parent, reader, pc)
}

// Continue ends lists at blank lines once there have been too many. Goldmark keeps a record for
// each open block at each line, and a blank line is the only one that stays in a list without indenting.
func (g guardedContainer) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if line, _ := reader.PeekLine(); util.IsBlank(line) && !spend(pc, blankLineAccount, nodeCost) {
		return parser.Close
	}
	return g.BlockParser.Continue(node, reader, pc)
}

// guardedTables charges for each cell, since every short row is filled out to the table's width.
type guardedTables struct{ parser.ParagraphTransformer }

func (g guardedTables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	var columns, bars, escapedBars int64
	rows := paragraph.Lines()
	for i := range rows.Len() {
		row := reader.Value(rows.At(i))
		n := int64(bytes.Count(row, []byte("|")))
		if len(bytes.Trim(row, "|-: \t\r\n\v\f")) == 0 {
			columns = max(columns, int64(bytes.Count(bytes.Trim(row, "| \t\r\n"), []byte("|")))+1)
		}
		bars, escapedBars = max(bars, n), escapedBars+int64(bytes.Count(row, []byte(`\|`)))
	}
	// Each escaped bar is compared with every span of code in the text's tables.
	cost := (int64(rows.Len())*columns+bars)*nodeCost + escapedBars*int64(len(reader.Source()))
	if columns > 0 && spend(pc, tableAccount, cost) {
		g.ParagraphTransformer.Transform(paragraph, reader, pc)
	}
}

// guardedInline charges an inline parser for how far it may look from the mark that it is at.
type guardedInline struct {
	parser.InlineParser
	account int
}

func (g guardedInline) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	lines := parent.Lines()
	wholeBlock := int64(lines.At(lines.Len()-1).Stop - lines.At(0).Start)
	// Code in a short paragraph is always read, since it decides who is mentioned and what is cited.
	if always := line[0] == '`' && wholeBlock < shortBlock; !always && !spend(pc, g.account, 0) {
		return nil
	}
	node := g.InlineParser.Parse(parent, block, pc)

	var cost int64
	switch delimiter, pairs := node.(*parser.Delimiter); {
	case pairs: // it is tried against the marks before it, and each pair of its characters may be a node
		cost = int64(parent.ChildCount())*4 + int64(delimiter.Length/2)*nodeCost
	case line[0] == '`' && node != nil && node.Kind() == ast.KindCodeSpan:
	case line[0] == '`': // it looked for the span's end, and made a node of each line on the way
		cost = wholeBlock + int64(lines.Len())*nodeCost/10
	case line[0] == ']':
		cost = wholeBlock + int64(parent.ChildCount())*4
	case line[0] == '$' || line[0] == '\\':
		cost = int64(min(len(line), LongestFormula))*patternCost + 4*nodeCost
	case line[0] != '[' && line[0] != '!': // an address, which ends at a space
		word, _, _ := bytes.Cut(line[1:], []byte(" "))
		cost = int64(len(word)) * patternCost
	}
	if node != nil {
		cost += nodeCost
	}
	spend(pc, g.account, cost)
	return node
}

func (g guardedInline) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := g.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}
