package numfmt

import "testing"

var cases = []struct {
	code string
	n    float64
	want string
}{
	{"General", 0.30000000000000004, "0.3"},
	{"General", -12345678901, "-12345678901"},
	{`General" kg"`, 2.5, "2.5 kg"},
	{"@", 7, "7"},
	{"0%", 0.25, "25%"},
	{"0.0%", -0.1234, "-12.3%"},
	{"0.00", 1.005, "1.01"},
	{"0.00", -0.001, "0.00"},
	{".00", 12.5, "12.50"},
	{"0.0#", 2, "2.0"},
	{"00000", 501, "00501"},
	{"(000) 000-0000", 5550100123, "(555) 010-0123"},
	{"#,##0.00", 1234567.891, "1,234,567.89"},
	{`#,##0.0,,"M"`, 12345678, "12.3M"},
	{`#,##0.00\ [$€-407]`, 1200, "1,200.00 €"},
	{`#,##0.00 €`, 1200, "1,200.00 €"},
	{`"$"#,##0;[Red]\("$"#,##0\)`, -1200, "($1,200)"},
	{`0.00;[Red]0.00`, -3, "-3.00"},
	{`_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`, 0, "$ -"},
	{`[>=1000]0,"k";0`, 12000, "12k"},
	{`[>=1000]0,"k";0`, 12, "12"},
	{"0.00E+00", 12345, "1.23E+04"},
	{"# ?/?", 2.75, "2 3/4"},
	{"?/8", 1.5, "12/8"},
	{BuiltIn(14), 46095, "2026-03-14"},
	{"yyyy-mm-dd", 1, "1900-01-01"},
	{"yyyy-mm-dd", -1, "-1"},
	{`[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, 46095, "Saturday, March 14, 2026"},
	{"DD.MM.YY;@", 46095, "14.03.26"},
	{`yyyy"年"m"月"d"日"`, 46095, "2026年3月14日"},
	{"m/d/yy h:mm AM/PM", 46095.5625, "3/14/26 1:30 PM"},
	{"[h]:mm:ss", 1.5, "36:00:00"},
	{"mm:ss.0", 61.26 / secondsPerDay, "01:01.3"},
}

func TestShow(t *testing.T) {
	for _, c := range cases {
		if got := Parse(c.code).Show(c.n, false); got != c.want {
			t.Errorf("%v as %s: got %q, want %q", c.n, c.code, got, c.want)
		}
	}
	if got := Parse("yyyy-mm-dd").Show(44633, true); got != "2026-03-14" {
		t.Errorf("from 1904: got %s", got)
	}
}

func FuzzShow(f *testing.F) {
	for _, c := range cases {
		f.Add(c.code, c.n)
	}
	f.Fuzz(func(t *testing.T, code string, n float64) {
		if got := Parse(code).Show(n, false); len(got) > 8<<10 {
			t.Errorf("got %d bytes", len(got))
		}
	})
}
