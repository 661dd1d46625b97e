package browsertest

import (
	"testing"

	"crows.example/crows"
)

func TestTourOfAReview(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t).start(), axeSource(t)
	s.brain.says("Rook", `{"findings": [
		{"path": "src/till.js", "line": 3, "severity": "serious", "problem": "The change comes out <b>negative</b> whenever the customer pays more than the price.", "fix": "Return paid - price."},
		{"path": "src/till.js", "line": 2, "severity": "minor", "problem": "A price of 0 is refused too.", "fix": "Compare with undefined."}]}`)
	s.brain.says("Soot", `{"reason": "With a price of 3 and 5 paid, it gives -2.", "upheld": true}`)
	const diff = "--- a/src/till.js\n+++ b/src/till.js\n@@ -1,4 +1,4 @@\n function change(price, paid) {\n   if (!price) throw new Error('Every loaf on the shelf must have a price before it is sold');\n" +
		"-  return paid - price;\n+  return price - paid;\n }\n--- a/yarn.lock\n+++ b/yarn.lock\n@@ -1 +1 @@\n-a\n+b\n"
	b := s.open("/nests/general")
	s.post("general", crows.Post{Body: "Review the till", Workflow: "review", Attachments: []crows.Upload{{Name: "till.diff", Data: []byte(diff)}}})
	b.see(".gate.fails", "1 serious and 1 minor finding in 1 file")
	b.see(".finding.serious .at", "return price - paid")
	b.see(".finding.serious", "<b>negative</b>")
	b.see(".review summary", "1 file passed over")
	b.check("(await (await fetch(control('review.md').href)).text()).includes('Line 3, serious') && !seen('.flow-result article')")
	b.inspect(axe, "review")
}
