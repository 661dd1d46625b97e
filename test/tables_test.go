package test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/files/write"
	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/testkit/want"
)

// sales has 3,000 rows, of which North's add up to 2250000.
func sales() string {
	var text strings.Builder
	text.WriteString("Region,Amount,Clerk\n")
	for i := 1; i <= 3000; i++ {
		fmt.Fprintf(&text, "%s,%d,zqclerkqz\n", []string{"South", "North"}[i%2], i)
	}
	return text.String()
}

const north = "SELECT sum(Amount), min(Clerk) FROM sales WHERE Region = 'North'"

func salesRig(t testing.TB) *rig {
	r := newRig(t, "Hugin", smallContext)
	must(r.addDocument("books/sales.csv", sales()))
	return r
}

func (r *rig) query(sql string) string {
	result, err := r.View().Tables.Query(r.ctx, "n", sql)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(result.Rows)
}

func TestAPersonQueriesTheDocumentsAsTheyAreNow(t *testing.T) {
	r := salesRig(t)
	equal(t, "sum", r.query(north), "[[2250000 zqclerkqz]]")
	want.Holds(t, r.query(`SELECT "Amuont" FROM Sales`), "no such column", "Region, Amount, Clerk")
	want.Holds(t, r.query("SELECT * FROM messages"), "no such table: messages. The tables are: sales")
	result := must(r.View().Tables.Query(r.ctx, "n", "SELECT * FROM sales"))
	equal(t, "rows", fmt.Sprint(len(result.Rows), result.Total), "200 3000")

	book := must(write.File("b.xlsx", write.Content{Text: "## Heads\n\n|Region|Head|\n|-|-|\n|North|Ada|\n\n## Old ones\n\n|a|b|\n|-|-|\n|x|1|\n"}))
	must(r.addDocument("2026 Staff.xlsx", string(book.Data)))
	equal(t, "join", r.query("SELECT Head, count(*) FROM sales JOIN t_2026_staff_heads USING (Region), t_2026_staff_old_ones"), "[[Ada 1500]]")

	must(r.addDocument("books/sales.csv", "Region,Amount,Clerk\nNorth,7,b\nSouth,8,c\n"))
	equal(t, "replaced", r.query(north), "[[7 b]]")
	r.nest("other", "Hugin")
	equal(t, "another nest's", codeOf(r.View().Tables.Query(r.ctx, "other", north)), crows.CodeInvalid)
	equal(t, "a stranger's", codeOf(r.person("Ada").View().Tables.Query(r.ctx, "other", north)), crows.CodeNotFound)
}

func TestAResultIsCitedAndGoesWithItsTable(t *testing.T) {
	attached := []crows.Upload{{Name: "sales.csv", Data: []byte(sales())}}
	for name, files := range map[string][]crows.Upload{"books/sales.csv": nil, "sales.csv": attached} {
		bubble(t, name, func(t *testing.T) {
			r := newRig(t, "Hugin", smallContext)
			first := r.send(crows.Post{Body: "Here.", Kind: crows.Say, Attachments: files})
			if files == nil {
				must(r.addDocument(name, sales()))
			}
			r.brain.script("Hugin", calling("query_tables", "sql", north), "It took 2,520,000 [1].", "It took 2.25 million [1].")
			answer := lastReply(r.ask("@Hugin how did it go?"))
			want.Holds(t, r.brain.heard()[0].prompt, "Table sales ("+name+") has 3000 rows.", "Region TEXT ('North', 'South'), Amount INTEGER", "North | 1 | zqclerkqz")
			want.Holds(t, r.brain.last().prompt, "2250000 | zqclerkqz", "The figure 2,520,000 is not in [1]")
			equal(t, "citations", fmt.Sprint(answer.Citations, answer.Flaws), fmt.Sprint([]record.Citation{{N: 1, Path: name, At: "query", Query: north}}, " []"))

			if files == nil {
				equal(t, "coverage", *answer.Coverage, record.Coverage{Documents: 1, Excerpted: 1})
			}

			r.restart()
			equal(t, "rows", fmt.Sprint(must(r.View().Reports.Cited(r.ctx, "n", answer.ID, 1)).Result.Rows), "[[2250000 zqclerkqz]]")
			want.Holds(t, r.traceOf(answer), "2250000 | zqclerkqz")
			if files == nil {
				check(r.View().Library.DeleteDocument(r.ctx, "n", name))
			} else {
				must(r.View().Threads.Erase(r.ctx, "n", first.ID))
			}
			lacks(t, r.traceOf(answer), "2250000", "zqclerkqz")
			equal(t, "the citation", codeOf(r.View().Reports.Cited(r.ctx, "n", answer.ID, 1)), crows.CodeNotFound)
			equal(t, "kept in the store's files", r.keeps("2250000 | "), false)
		})
	}
}

func TestAnAttachedTableThatDoesNotFitIsNoStall(t *testing.T) {
	r := newRig(t, "Hugin", smallContext)
	r.brain.script("Quill", relayToHugin)
	chart := calling("draw_chart", "sql", "SELECT Region, sum(Amount) AS Sum FROM sales GROUP BY 1", "kind", "bar", "title", "By region")
	r.brain.script("Hugin", chart, calling("save_query", "sql", "SELECT *, '=1+1' FROM sales", "name", "../all.csv"), "North took 2250000 [1].")
	answer := lastReply(r.run(crows.Post{Body: "Look at this.", Attachments: []crows.Upload{{Name: "sales.csv", Data: []byte(sales())}}}))
	want.Holds(t, r.brain.last().prompt, "It is among the tables", "has 3000 rows")
	equal(t, "flaws and citations", fmt.Sprint(answer.Flaws, len(answer.Citations)), "[] 1")
	equal(t, "the chart", answer.Attachments[0].Name+": "+answer.Attachments[0].Alt, "By-region.svg: By region: a bar chart, with Region across. Sum: 2250000 at North; 2251500 at South.")
	file, data, err := r.View().Log.OpenAttachment(r.ctx, "n", answer.ID, 1)
	check(err)
	saved := string(must(io.ReadAll(data)))
	equal(t, "saved", fmt.Sprint(file.Name, " ", strings.Count(saved, "\n")), "all.csv 3001")
	lacks(t, saved, ",=1+1")
}

func TestASmallModelIsAskedOnceForAQuery(t *testing.T) {
	query, noTools := `{"sql": "`+north+`"}`, &crows.Fault{Kind: brain.FaultNoTools, Message: "it takes no tools"}
	for name, c := range map[string]struct {
		post   crows.Post
		script []any
		want   string
	}{
		"an invented figure": {crows.Post{Body: "@Hugin how did North do?"}, []any{"It took 1,653.", query, "It took 2250000 [1]."}, "It took 2250000 [1]."},
		"a named column":     {crows.Post{Body: "@Hugin the amount for North?"}, []any{"I cannot say.", query, "It took 2250000 [1]."}, "It took 2250000 [1]."},
		"named by an input":  {crows.Post{Body: "Go.", Inputs: map[string]string{"of": "Amount"}, Steps: stepsOf(`[{"id":"a","crow":"Hugin","task":"Add up {of}."}]`)}, []any{"I cannot say.", `{"sql": ""}`}, "I cannot say."},
		"without tools":      {crows.Post{Body: "@Hugin the amounts for North?"}, []any{noTools, "I cannot say.", query, "It took 2250000 [1]."}, "It took 2250000 [1]."},
		"an empty query":     {crows.Post{Body: "@Hugin how hot is an oven?"}, []any{"About 220 degrees.", `{"sql": ""}`}, "About 220 degrees."},
		"a failed call":      {crows.Post{Body: "@Hugin how hot is an oven?"}, []any{"About 220 degrees.", &crows.Fault{Kind: brain.FaultFinal}}, "About 220 degrees."},
		"a failed query":     {crows.Post{Body: "@Hugin the amount?"}, []any{"55.", `{"sql": "SELECT x"}`, "I could not."}, "I could not."},
		"no new figure":      {crows.Post{Body: "@Hugin is 220 a lot?"}, []any{"220 is less than its 3,000 rows."}, "220 is less than its 3,000 rows."},
		"a small count":      {crows.Post{Body: "@Hugin how often did North sell?"}, []any{"It sold 7 times.", query, "It took 2250000 [1]."}, "It took 2250000 [1]."},
		"said of the file":   {crows.Post{Body: "@Hugin how often did we sell?"}, []any{"sales.csv shows 7 times.", query, "It took 2250000 [1]."}, "It took 2250000 [1]."},
		"a query in words":   {crows.Post{Body: "@Hugin how did we do?"}, []any{"Run `SELECT count(*)\nFROM sales` to see.", query, "It took 2250000 [1]."}, "It took 2250000 [1]."},
		"an uncited guess":   {crows.Post{Body: "@Hugin how did North do?"}, []any{"It took 1,653.", query, "It took 1,653.", "It took 2.25 million."}, "It took 2.25 million."},
		"the count of rows":  {crows.Post{Body: "@Hugin how long is it?"}, []any{"sales.csv has 3,000 rows."}, "sales.csv has 3,000 rows."},
		"another matter":     {crows.Post{Body: "@Hugin how many eggs?"}, []any{"Take 7 for the sales party."}, "Take 7 for the sales party."},
		"a lens":             {conspiracy("@Hugin @Munin the amount?"), []any{"It took 1,653."}, "It took 1,653."},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "Hugin", "Munin", smallContext)
			must(r.addDocument("sales.csv", sales()))
			r.brain.script("Hugin", c.script...)
			r.brain.script("Munin", c.want)
			answer, calls := r.run(c.post).Replies[0], r.brain.heard("Hugin")
			equal(t, "answer, flaws and calls", fmt.Sprint(answer.Body, answer.Flaws, len(calls)), fmt.Sprint(c.want, "[] ", len(c.script)))
			if !strings.Contains(c.want, "[1]") {
				return
			}
			asked, last := calls[len(calls)-2], calls[len(calls)-1]
			equal(t, "found rows", strings.Contains(calls[0].prompt, "a sample of rows"), strings.Contains(c.post.Body, "amount"))
			want.Holds(t, asked.prompt+string(asked.Schema), "Table sales", c.post.Body, `"required":["sql"]`)
			equal(t, "found rows, to spell values from", strings.Count(asked.prompt, "a sample of rows"), min(strings.Count(calls[0].prompt, "a sample of rows"), 1))
			lacks(t, asked.prompt, "First rows")
			lacks(t, last.prompt+offered(asked), "a sample of rows", "query_tables")
			equal(t, "the query", answer.Citations[0].Query, north)
			equal(t, "calls a tool", last.Chat[1].ToolCalls != nil, name != "without tools")
		})
	}
}

func TestOnlyAStepThatOwesFiguresIsAskedForAQuery(t *testing.T) {
	r := newRig(t, three)
	must(r.addDocument("sales.csv", sales()))
	r.brain.script("Hugin", "- North", "I cannot say.", `{"sql": "`+north+`"}`, "It took 2250000 [1].")
	r.brain.script("Munin", "North is a region.", "North took 2.25 million [1].")
	r.brain.script("Soot", "REVIEW: approve")
	r.run(crows.Post{Body: "Report on the amounts.", Steps: stepsOf(`[{"id":"list","crow":"Hugin","task":"List what to look at."},
		{"id":"look","crow":"Munin","task":"x","each":"list"},{"id":"sum","crow":"Hugin","task":"Add up North.","after":["look"]},
		{"id":"report","crow":"Munin","task":"x","after":["sum"],"reviewer":"Soot"}]`)})
	equal(t, "calls", []int{len(r.brain.heard("Hugin")), len(r.brain.heard("Munin"))}, []int{4, 2})
	holds(t, r.brain.heard("Hugin")[2].prompt, "Write the simplest SQLite SELECT", "Add up North.")
	holds(t, r.brain.heard("Soot")[0].prompt, `sql="SELECT sum(Amount)`)
}

func TestAStepsFiguresKeepTheirResultWhereItsCrowCitesNone(t *testing.T) {
	r := newRig(t, three)
	must(r.addDocument("sales.csv", sales()))
	r.brain.script("Hugin", calling("query_tables", "sql", north), "North took 2,350,000.", "North took 2,250,000.")
	r.brain.script("Munin", calling("query_tables", "sql", north), "North leads by 3,000.")
	r.brain.script("Soot", "It took 2,250,000 [1].")
	replies := r.run(crows.Post{Body: "Report on the amounts.", Steps: stepsOf(`[{"id":"sum","crow":"Hugin","task":"x"},
		{"id":"lead","crow":"Munin","task":"x","after":["sum"]},{"id":"report","crow":"Soot","task":"x","after":["sum"]}]`)}).Replies
	holds(t, r.brain.heard("Hugin")[2].prompt, "The figure 2,350,000 is not in [1]")
	drafts := map[string]crows.Message{}
	for _, m := range replies {
		drafts[m.Step] = m
	}
	equal(t, "the drafts", []string{drafts["sum"].Body, drafts["lead"].Body}, []string{"North took 2,250,000.\n\n[1]", "North leads by 3,000."})
	equal(t, "the report's flaws", drafts["report"].Flaws, nil)
	equal(t, "its source", drafts["report"].Citations[0].Query, north)

	const mixed = "North took 2,250,000 of the 3,000,000 planned."
	r.brain.script("Hugin", calling("query_tables", "sql", north), mixed)
	draft := r.run(crows.Post{Body: "Compare.", Attachments: notes("We planned 3,000,000."), Steps: stepsOf(`[{"id":"sum","crow":"Hugin","task":"x"}]`)}).Replies[0]
	equal(t, "with a figure of an attachment", []any{draft.Body, len(draft.Flaws)}, []any{mixed, 0})
}

func TestAFigureThatIsWrongInASavedFileIsSaidToBeThere(t *testing.T) {
	r := salesRig(t)
	r.brain.script("Hugin", calling("query_tables", "sql", north), calling("save_file", "name", "north.md", "content", "It took 77% [1]."), "It is attached.")
	r.ask("@Hugin how did it go?")
	holds(t, r.brain.last().prompt, "The figure 77% is not in [1]", "It stands in north.md")
}

func TestAJoinedDocumentHasEachItemsChartInItsPlace(t *testing.T) {
	r := newRig(t, "Hugin", "Munin", oneSlot)
	must(r.addDocument("sales.csv", sales()))
	r.brain.script("Munin", "- North\n- South")
	r.brain.script("Hugin", crows.BrainFunc(func(_ context.Context, call crows.Call) (crows.Reply, error) {
		switch {
		case len(call.Chat) == 1:
			return calling("draw_chart", "sql", "SELECT Region, count(*) FROM sales GROUP BY 1", "kind", "bar", "title", "Rows"), nil
		case strings.Contains(call.Chat[0].Text(), "\nNorth\n"):
			return crows.Reply{Text: "![](Rows.svg)\n\nOf the north."}, nil
		default:
			return crows.Reply{Text: "Of the south."}, nil
		}
	}))
	closing := lastReply(r.run(job(stepsOf(`[{"id":"list","crow":"Munin","task":"x"},{"id":"a","crow":"Hugin","task":"x","each":"list","join":true,"file":"all.html"}]`)...)))
	holds(t, r.brain.last().prompt, "write ![](Rows.svg)", "Write Markdown")
	equal(t, "files", words.Each(closing.Attachments, func(a crows.Attachment) string { return a.Name }), []string{"all.html", "1-Rows.svg", "2-Rows.svg"})
	_, page, err := r.View().Log.OpenAttachment(r.ctx, "n", closing.ID, 0)
	check(err)
	equal(t, "the page", regexp.MustCompile(`<img|north\.|south\.`).FindAllString(string(must(io.ReadAll(page))), -1), []string{"<img", "north.", "south.", "<img"})
}

func TestTheTablesThatBearOnARequestAreToldOfFirst(t *testing.T) {
	r := salesRig(t)
	for i := range 40 {
		must(r.addDocument(fmt.Sprintf("a/stock-%d.csv", i), "Item,Count\nflour,3\nsalt,4\n"))
	}
	r.brain.script("Hugin", "Well.")
	for _, request := range []string{"@Hugin look at sales.csv", "@Hugin who is zqclerkqz?"} {
		answer := r.askFresh(request)
		want.Holds(t, r.brain.last().prompt, "name=\"tables\">\nTable sales ", "More tables")
		equal(t, "notes", len(answer.Notes), 0)
	}
}

func TestACrowsComparisonThatNoRowCouldMeetIsMended(t *testing.T) {
	const count = "SELECT count(*) FROM shops WHERE "
	r := newRig(t, "Hugin")
	must(r.addDocument("shops.csv", "Town,Code,Opened\nGhent,ab,2019-03-25\nL'Île,Ab,2020-01-13\n"))
	for written, run := range map[string]string{
		`town = 'GHENT'`: `town = 'Ghent'`,
		`shops."Town" NOT IN ('ghent','l''île')`: `shops."Town" NOT IN ('Ghent','L''Île')`,
		`Town = 'Ghent' OR Code = 'AB'`:          "", // it has both ab and Ab
		`Town = 'Paris' OR Code = 'ghent'`:       "",
		"`Town`='ghent' OR [Town] = 'ghent'":     "`Town`='Ghent' OR [Town] = 'Ghent'",
		`Opened = 2019 OR opened='2020-01'`:      `Opened LIKE '2019%' OR opened LIKE '2020-01%'`,
		`Opened = '2019-03-25' OR Code = 2019`:   "",
		`lower(Town) = 'ghent'`:                  "",
		`Code || 'Town = ''ghent'' ' = ''`:       "",
	} {
		r.brain.script("Hugin", calling("query_tables", "sql", count+written), "A few [1].")
		equal(t, written, lastReply(r.ask("@Hugin how many?")).Citations[0].Query, count+cmp.Or(run, written))
	}
	equal(t, "a person's query", r.query(count+"Town = 'ghent'"), "[[0]]")
}

func TestACrowIsToldWhatATablesValuesMean(t *testing.T) {
	r := newRig(t, "Hugin")
	must(r.addDocument("sales.csv", "Day,Net amount,Margin\n25.03.2026,\"$1,217.86\",12%\n26.03.2026,$5.50,7%\n"))
	r.brain.script("Hugin", calling("query_tables", "sql", "SELECT sum(Margin) FROM sales WHERE Day = 2019"), "Nothing [1].")
	r.ask("@Hugin how did it go?")
	holds(t, r.brain.last().prompt, "`Net amount` REAL (in $), Margin REAL (0.12 is 12%)", "No row matched")

	must(r.addDocument("towns.csv", "State,People\n"+strings.Join(strings.Fields("TX WI OH IL IN MI AK NY CA"), ",1\n")+",1\n"))
	r.ask("@Hugin and now?")
	holds(t, r.brain.last().prompt, "State TEXT (codes such as 'TX')")
}
