package fit

import (
	"testing"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

var crows = []record.Crow{
	{Name: "Hugin", Strengths: []string{"planning", "what is good for you"}},
	{Name: "Munin", Strengths: []string{"testing", "database queries"}},
	{Name: "Soot", Strengths: []string{"翻訳", "databases"}},
}

func TestOrder(t *testing.T) {
	for _, c := range []struct {
		question  string
		mentioned []string
		order     string
	}{
		{"hello", nil, "Hugin Munin Soot"},
		{"Write TESTS", nil, "Munin Hugin Soot"},
		{"a slow query in the database", nil, "Munin Soot Hugin"},
		{"what is good for you to test?", nil, "Munin Hugin Soot"},
		{"これを翻訳して", nil, "Soot Hugin Munin"},
		{"plan the database", nil, "Hugin Munin Soot"},
		{"tests", []string{"Soot", "Hugin"}, "Soot Hugin Munin"},
	} {
		got := Order(crows, c.question, c.mentioned)
		want.Equal(t, c.question, got[0].Name+" "+got[1].Name+" "+got[2].Name, c.order)
	}
	want.Equal(t, "the first of the list that was given", crows[0].Name, "Hugin")
}

func TestNamed(t *testing.T) {
	want.Equal(t, "names", Named("ask SOOT, or @hugin", crows), []string{"Hugin", "Soot"})
}
