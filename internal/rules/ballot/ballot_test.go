package ballot

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/rules/record"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestCast(t *testing.T) {
	for text, want := range map[string]string{
		"So.\nANSWER: 42":                        "42",
		"**Answer:** *yes*.\r\n":                 "yes",
		"ANSWER: no\nOn reflection, ANSWER: yes": "yes",
		"Final answer: $\\boxed{7}$":             "7",
		"ANSWER:\n  -3":                          "-3",
		"The answer: nobody knows":               "",
		"ANSWER: **New York** City":              "New York City",
		"**ANSWER: the *red* one**":              "the red one",
		"ANSWER: `my_own_name`":                  "my_own_name",
		"ANSWER: 2 * 3 * 4":                      "2 * 3 * 4",
		"ANSWER: 'yes'":                          "yes",
		"ANSWER: \\(\\boxed{7}\\)":               "7",
		"ANSWER:\n- yes":                         "yes",
		"ANSWER: - 3":                            "- 3",
		"ANSWER: **":                             "",
	} {
		if got := Cast(text, nil); got != want {
			t.Errorf("%q votes %q, want %q", text, got, want)
		}
	}
	choices := []string{"Approve", "Reject"}
	if got := Cast("ANSWER: `reject`.", choices) + "/" + Cast("ANSWER: do not approve", choices); got != "Reject/" {
		t.Errorf("with choices: %q", got)
	}
}

func TestKey(t *testing.T) {
	groups := [][]string{
		{"1000", "1,000", "$1000.00", "**1 000**.", "+1000", "1000 €", "１０００", `\$1,000`},
		{"-5", "−5", "-$5", "$-5.0"}, {"5", "05"}, {"0.5", ".50"}, {"0", "-0", "0.0"}, {"10", "010"}, {"8"},
		{"1,5"}, {"15"}, {"5%", "5.0 %"}, {"yes", "YES.", "_Yes!_"}, {"new york", "New  York"}, {"C"}, {"C++"},
		{"1,000 km", "1000km", "**1000.0** KM"}, {"1000 m"}, {"python 3.10"}, {"python 3.1"},
	}
	seen := map[string]bool{}
	for _, group := range groups {
		key := Key(group[0])
		if seen[key] {
			t.Errorf("%q is the same as an earlier answer", group[0])
		}
		seen[key] = true
		for _, answer := range group {
			if Key(answer) != key {
				t.Errorf("%q has the key %q, and %q has %q", answer, Key(answer), group[0], key)
			}
		}
	}
}

func TestReadRanking(t *testing.T) {
	for text, want := range map[string][]int{
		"A is thin and C is wrong.\nRANKING: B, A, C": {1, 0, 2},
		"1. [C]\n2. [A]\n3. [B]":                      {2, 0, 1},
		"RANKING: B, A":                               nil,
		"A is thin, B is fine, and C beats A.":        nil,
		"I cannot rank these.":                        nil,
	} {
		if got := ReadRanking(text, 3); !slices.Equal(got, want) {
			t.Errorf("%q ranks %v, want %v", text, got, want)
		}
	}
}

var names = []string{"a", "b", "c", "d", "e", "f"}

func TestATallyDoesNotDependOnOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var ballots []Ballot
		votes := 0
		for _, name := range names {
			answer := rapid.SampledFrom([]string{"", "1,000", "1000", "7", "Yes", "yes."}).Draw(t, name)
			if ballots = append(ballots, Ballot{name, answer}); answer != "" {
				votes++
			}
		}
		tally := Count(ballots)
		if again := Count(rapid.Permutation(ballots).Draw(t, "order")); !reflect.DeepEqual(tally, again) {
			t.Fatalf("%v, then %v", tally, again)
		}
		for i, row := range tally {
			if votes -= len(row.Crows); i > 0 && len(row.Crows) > len(tally[i-1].Crows) {
				t.Fatalf("not largest first: %v", tally)
			}
		}
		if votes != 0 {
			t.Fatalf("%d votes are lost: %v", votes, tally)
		}
	})
}

func TestABordaCountDoesNotDependOnOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		crows := names[:rapid.IntRange(2, len(names)).Draw(t, "crows")]
		var rankings []record.Ranking
		plain := map[string]float64{}
		for i, crow := range crows {
			order := rapid.Permutation(slices.Delete(slices.Clone(crows), i, i+1)).Draw(t, crow)
			rankings = append(rankings, record.Ranking{Crow: crow, Order: order})
			for place, name := range order {
				plain[name] += float64(len(order) - 1 - place)
			}
		}
		for _, score := range Borda(crows, rankings) {
			if score.Points != plain[score.Crow] {
				t.Fatalf("%v, want %v", score, plain[score.Crow])
			}
		}
		some := rankings[:rapid.IntRange(1, len(rankings)).Draw(t, "readable")]
		first, again := Borda(crows, some), Borda(rapid.Permutation(crows).Draw(t, "answers"), rapid.Permutation(some).Draw(t, "judges"))
		if !slices.Equal(first, again) {
			t.Fatalf("%v, then %v", first, again)
		}
	})
}
