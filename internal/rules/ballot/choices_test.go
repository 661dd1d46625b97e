package ballot_test

import (
	"strings"
	"testing"

	"crows.example/crows/internal/rules/ballot"
)

func TestChoicesAreSplitAsTheyWereMeant(t *testing.T) {
	for typed, want := range map[string]string{
		"yes,no":                       "yes|no",
		" yes , no,, ":                 "yes|no",
		"$1,000, $2,500":               "$1,000|$2,500",
		"$1,200,$2,500,000":            "$1,200|$2,500,000",
		"1,000 kg,2,500 kg":            "1,000 kg|2,500 kg",
		"1,5 l, 2,5 l":                 "1,5 l|2,5 l",
		"5,10,100":                     "5|10|100",
		"100,200,300":                  "100|200|300",
		"是，否、不知道":                      "是|否|不知道",
		"1,200\r\n1,500":               "1,200|1,500",
		`"yes, now", "say ""no""",12"`: `yes, now|say "no"|12"`,
		" , ":                          "",
	} {
		if got := strings.Join(ballot.SplitChoices(typed), "|"); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
