package tables

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for paths, want := range map[string]string{
		"books/Till Roll.csv|2026 (final).xlsx|Übersicht.tsv|.csv": "till_roll t_2026_final_ übersicht t_",
		"sales.csv|eu/sales.csv|a/us/sales.csv|b/us/sales.csv":     "sales eu_sales a_us_sales b_us_sales",
		"sales.csv|sales.xlsx|sales 2.csv":                         "sales sales_3 sales_2",
	} {
		var files []file
		for path := range strings.SplitSeq(paths, "|") {
			files = append(files, file{path: path})
		}
		name(files)
		var got []string
		for _, f := range files {
			got = append(got, f.name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s are named %v; want %s", paths, got, want)
		}
	}
}
