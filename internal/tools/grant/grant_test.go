package grant

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

func TestNamesAreValidUniqueAndHoldTheToolsOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.StringMatching(`(a|a_|a__b|a\.|9|ü|s{70})/(b__c|c|_c|c\.d|c_d|鴉|w{55}|x{64}|y{70}[12])`)
		var tools []Tool
		for _, id := range rapid.SliceOfDistinct(id, rapid.ID).Draw(t, "ids") {
			tools = append(tools, Tool{ID: id, Server: Server{Foreign: rapid.Bool().Draw(t, "foreign")}})
		}
		giveNames(tools)
		taken := map[string]bool{}
		for _, tool := range tools {
			_, own, _ := strings.Cut(tool.ID, "/")
			if !validName.MatchString(tool.Name) || taken[tool.Name] || validName.MatchString(own) && !taken[own] && !strings.Contains(tool.Name, own) {
				t.Fatalf("%s is called %s", tool.ID, tool.Name)
			}
			taken[tool.Name] = true
		}
	})
}

func TestReadFindsAPlace(t *testing.T) {
	var all []record.Passage
	for i, at := range []string{"page 1", "page 1", "page 12", "lines 40-58", "Leave > Fathers, lines 60-62"} {
		all = append(all, record.Passage{At: at, N: i + 1})
	}
	for at, wanted := range map[string][]int{
		"": {1, 2, 3, 4, 5}, "Page 1": {1, 2}, "12": {3}, "pages 2-12": {3}, "line 45": {4}, "fathers": {5}, "lines 58-60": {4, 5}, "passage 4": {4, 5},
		"Leave > Fathers, line 61": {5}, "Fathers, lines 50-61": {5}, "page 2": nil, "passage 9": nil, "mothers": nil,
	} {
		out, err := TextOf(all).Read(at)
		var got []int
		for _, p := range out.Passages {
			got = append(got, p.N)
		}
		want.Equal(t, at, []any{got, err != nil}, []any{wanted, wanted == nil})
	}
}
