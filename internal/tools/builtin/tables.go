package builtin

import (
	"context"
	"fmt"
	"math"
	"path"
	"strings"

	"crows.example/crows/internal/files/chart"
	"crows.example/crows/internal/files/tabular"
	"crows.example/crows/internal/files/tabular/query"
	"crows.example/crows/internal/files/write"
	"crows.example/crows/internal/nest/tables"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/tools/grant"
)

func tableTools(open func(context.Context) (tables.Set, error)) []record.RunnableTool {
	tool := func(name, description string, run func(context.Context, tables.Set, []string) (record.ToolOutput, error), more ...grant.Argument) record.RunnableTool {
		return grant.Simple(name, description, func(ctx context.Context, arguments []string) (record.ToolOutput, error) {
			set, err := open(ctx)
			if err != nil {
				return record.ToolOutput{}, err
			}
			return run(ctx, set, arguments)
		}, append([]grant.Argument{{Name: "sql", Description: "One SQLite SELECT."}}, more...)...)
	}
	return []record.RunnableTool{
		tool("query_tables", "Work out any figure from the tables, as a result that you can cite. SQL has median, stddev and corr too. Divide as 1.0*a/b.",
			func(ctx context.Context, set tables.Set, arguments []string) (record.ToolOutput, error) {
				return set.Source(ctx, arguments[0])
			}),
		tool("save_query", "Attach a query's whole result to your answer.", saveQuery, grant.Argument{Name: "name", Description: "Such as sales.csv or sales.xlsx."}),
		tool("draw_chart", "Show a query's result as a chart in your answer: the first column across, then numbers.", drawChart,
			grant.Argument{Name: "kind", Description: "bar, line or scatter."}, grant.Argument{Name: "title", Description: "Its title."}),
	}
}

func saveQuery(ctx context.Context, set tables.Set, arguments []string) (record.ToolOutput, error) {
	const mostBytes = 16 << 20
	name := fileName(strings.TrimSuffix(arguments[1], path.Ext(arguments[1])), "result") + path.Ext(arguments[1])
	if path.Ext(name) == "" {
		name += ".csv"
	}
	if !record.IsTable(name) {
		return record.ToolOutput{}, fmt.Errorf("a result cannot be saved as %q; end its name in .csv or .xlsx", words.Brief(name))
	}
	a, err := set.RunForCrow(ctx, arguments[0], query.Keep{Rows: math.MaxInt, Bytes: mostBytes})
	if err == nil && len(a.Rows) < a.Total {
		err = fmt.Errorf("nothing was saved: the result's %d rows are too large for an attachment; select fewer", a.Total)
	}
	if err != nil {
		return record.ToolOutput{}, err
	}
	rows := [][]string{a.Columns}
	for _, row := range a.Rows {
		rows = append(rows, words.Each(row, tabular.Show))
	}
	file, err := write.File(name, write.Content{Rows: rows})
	return record.ToolOutput{Text: fmt.Sprintf("Saved %d rows as %s. It is attached to your answer, which need not repeat it.", a.Total, name), Made: []record.File{file}}, err
}

func drawChart(ctx context.Context, set tables.Set, arguments []string) (record.ToolOutput, error) {
	a, err := set.RunForCrow(ctx, arguments[0], query.Keep{Rows: chart.MaxRows, Bytes: 1 << 20})
	if err == nil && len(a.Rows) < a.Total {
		err = fmt.Errorf("the result's %d rows are too many to draw; group them, or keep at most %d", a.Total, chart.MaxRows)
	}
	if err != nil {
		return record.ToolOutput{}, err
	}
	c, err := chart.New(arguments[1], words.Storable(arguments[2]), a.Columns, a.Rows)
	if err != nil {
		return record.ToolOutput{}, err
	}
	svg := c.SVG()
	file := record.File{Attachment: record.Attachment{Name: fileName(arguments[2], "chart") + ".svg", Type: record.ChartType, Size: len(svg), Alt: c.Alt()}, Data: svg, Text: c.Alt()}
	out := set.Cite(a)
	out.Text = fmt.Sprintf("Drawn. It is shown with your answer, which need not link to it. A document has it at its end, or where you write ![](%s).", file.Name)
	out.Made = []record.File{file}
	return out, nil
}

// fileName gives a name that any folder takes.
func fileName(text, otherwise string) string {
	const longest = 48
	name := []rune(strings.Trim(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !words.InWord(r) && r != '_' && r != '.' }), "-"), ".-"))
	if len(name) == 0 {
		return otherwise
	}
	return string(name[:min(len(name), longest)])
}
