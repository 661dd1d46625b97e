package table_test

import (
	"encoding/csv"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"crows.example/crows/internal/files/extract/table"
)

var columns = []table.Column{
	{Names: []string{"name", "act"}, Required: true},
	{Names: []string{"prompt", "system prompt"}, Required: true},
	{Names: []string{"lens"}},
}

func pairs(t table.Table) (got [][2]string) {
	for _, row := range t.Rows {
		got = append(got, [2]string{row.Cells["name"], row.Cells["prompt"]})
	}
	return got
}

func TestReadsFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name,prompt\nJay,\"Argue, then;\nstop.\"\nRook,A 5\" nail\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := [][2]string{{"Jay", "Argue, then;\nstop."}, {"Rook", `A 5" nail`}}
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old Mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":          utf16,
		"title":           "Our \"crows, all\n,,\n\n" + clean,
		"fenced":          "```csv\n" + clean + "# the end\n```\n",
		"header repeated": clean + "name,prompt\n",
		"Excel's hint":    "sep=;\nAct;System_Prompt;\nJay;\"Argue, then;\nstop.\";\n;;\nRook;A 5\" nail;\n",
		"tabs, reversed":  "PROMPT\tlens\tNAME\n\"Argue, then;\nstop.\"\t\tJay\nA 5\" nail\t\tRook",
		"spaces":          "name , prompt \nJay , \"Argue, then;\nstop.\" \n   \nRook, A 5\" nail \n",
		"the better name": "act|name|prompt\nx|Jay|\"Argue, then;\nstop.\"\ny|Rook|A 5\" nail\n",
	} {
		got, err := table.Read([]byte(text), columns...)
		if err != nil || !reflect.DeepEqual(pairs(got), want) {
			t.Errorf("%s: got %q, %v", name, pairs(got), err)
		}
	}
}

func TestGivesLinesAndIgnoredColumns(t *testing.T) {
	got, err := table.Read([]byte("Title\n\nname,Age,prompt\na,1,\"b\nc\"\n\nd\n"), columns...)
	if err != nil || len(got.Rows) != 2 || got.Rows[0].Line != 4 || got.Rows[1].Line != 7 || fmt.Sprint(got.Ignored) != "[Age]" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRefusesWhatItWouldMisread(t *testing.T) {
	for text, want := range map[string]string{
		"":                                `no line names the columns "name" and "prompt"`,
		"name,age\nJay,3":                 `no line names the columns`,
		"name,prompt\nJay,Argue, then":    "line 2 has 3 cells under 2 column names",
		"name,prompt\n\na,\"open\nb,next": "line 3 has a quoted cell",
		"name,prompt,Prompt\na,b,c":       `the column "Prompt" twice`,
		"name,prompt\nJos\xe9,b":          "not UTF-8",
	} {
		if _, err := table.Read([]byte(text), columns...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestReadsBackWhatCSVWrote(t *testing.T) {
	cell := rapid.StringMatching(`[a-c]([a-c,;|"\t\n#é]{0,8}[a-c"])?`)
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		out := csv.NewWriter(&text)
		out.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator")
		out.UseCRLF = rapid.Bool().Draw(t, "crlf")
		var want [][2]string
		records := [][]string{{"Name", "Prompt"}}
		for range rapid.IntRange(1, 5).Draw(t, "rows") {
			row := [2]string{cell.Draw(t, "name"), cell.Draw(t, "prompt")}
			want, records = append(want, row), append(records, row[:])
		}
		if err := out.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		got, err := table.Read([]byte(text.String()), columns...)
		if err != nil || !reflect.DeepEqual(pairs(got), want) {
			t.Fatalf("%q gave %q, %v", text.String(), pairs(got), err)
		}
	})
}
