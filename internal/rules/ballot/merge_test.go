package ballot

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"crows.example/crows/internal/rules/record"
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

func TestAnIndexOrALinkIsNoCitation(t *testing.T) {
	const text = "Use arr[B], grid[A][B], f()[A] and [A](https://example.org)."
	want.Equal(t, "the merge", Sign(text+" [A][B]同意[A]", answersBy("Hugin", "Munin")), text+" Hugin and Munin同意Hugin")
}

func TestAChoiceMayHaveARemark(t *testing.T) {
	choices := []string{"approve", "approve with changes", "no", "1", "$1,000"}
	for answer, vote := range map[string]string{
		"Approve (with caveats)": "approve", "**approve** — it is small": "approve", "approve because it is small": "approve",
		"Approve. It is small.": "approve", "approve with changes, as noted": "approve with changes", "$1,000 (at most)": "$1,000",
		"✅ approve": "approve", "Approve 👍🏽 (it is small)": "approve",
		"no idea": "", "approve, no": "", "1,500": "", "1.5": "", "approve or no": "", "do not approve": "",
	} {
		want.Equal(t, answer, Cast("ANSWER: "+answer, choices), vote)
	}
}

func TestOnlyAPlainApprovalApproves(t *testing.T) {
	for text, judgement := range map[string]record.Judgement{
		"REVIEW: approve": record.Approve, "**Review:** Looks fine. REVIEW: approve": record.Approve, "Review:\nREVIEW: Approved.": record.Approve,
		"REVIEW: approve\nREVIEW: revise": record.Revise, "I approve.": record.Revise, "REVIEW: approve or revise": record.Revise, "REVIEW: do not approve": record.Revise,
		"REVIEW: APPROVED ✅": record.Approve, "REVIEW: revise\nREVIEW: approve": record.Approve, "REVIEW: approve once it is fixed": record.Revise,
		"REVIEW: revise\nOnce it is fixed I will say REVIEW: approve": record.Revise, "REVIEW: approve\nOr no. REVIEW: revise": record.Revise,
	} {
		want.Equal(t, text, Review(text), judgement)
	}
}
