package ballot

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/record"
	"crows.example/crows/internal/testkit/want"
)

func answersBy(names ...string) (answers []*record.Entry) {
	for i, name := range names {
		answers = append(answers, &record.Entry{Message: record.Message{Seq: int64(i), Author: name, Body: fmt.Sprint("view ", i)}})
	}
	return answers
}

func TestCitationsSideBySideBecomeAList(t *testing.T) {
	answers := answersBy("Hugin", "Munin")
	for _, cited := range []string{"[A][B]", "[A] [B]", "[A; B]", "[A/B]", "Responses A and B"} {
		want.Equal(t, cited, Sign(cited+" agree.", answers), "Hugin and Munin agree.")
	}
}

func TestEveryAnswerIsCitedOrQuoted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answers := answersBy([]string{"Hugin", "Munin", "Soot", "Onyx", "Rook", "Jackdaw", "Corbie", "Pitch"}[:rapid.IntRange(1, 8).Draw(t, "crows")]...)
		part := rapid.StringMatching("(\\[[A-J]\\]|\\[[A-J], [A-J]\\]|Answer [A-J]|`\\[[A-J]\\]`|```|A|[a-z]{1,5}|\n)")
		verdict := Sign(strings.Join(rapid.SliceOfN(part, 0, 12).Draw(t, "merge"), " "), answers)
		for _, answer := range answers {
			named, quoted := strings.Count(verdict, answer.Author), strings.Contains(verdict, answer.Author+" said:\n> "+answer.Body)
			if named == 0 || quoted && named > 1 {
				t.Fatalf("%s is missing, or both cited and quoted:\n%s", answer.Author, verdict)
			}
		}
	})
}
