package eval

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func digest(questions []Question) string {
	var lines []string
	for _, q := range questions {
		lines = append(lines, fmt.Sprintf("%s %q %q", q.Text, q.Choices, q.Answers))
	}
	return strings.Join(lines, "\n")
}

var savedFiles = map[string]string{
	"lines.jsonl":  `{"question": "Sum?", "answer": "2+2 is\n#### 1,000"}` + "\n" + `{"question": "Sky?", "answer": "blue", "choices": ["red", "blue"]}`,
	"windows.JSON": "\ufeff[\r\n {\"Problem\": \" Sum? \", \"Correct_Answer\": \"1,000\", \"options\": null},\r\n {\"Q\": \"Sky?\", \"A\": \"(b)\", \"Options\": \"red | blue\"},\r\n]\r\n",
	"wrapped.json": `{"version": 1, "items": [{"input": "Sum?", "target": ["1,000"]}, {"input": "Sky?", "target": "B", "choices": {"B": "blue", "A": "red", "C": null}}]}`,
	"pasted.txt":   "```json\n// two\n{\"question\": \"Sum?\", \"answer\": \"1,000\"}\n\n{\"question\": \"Sky?\", \"answer\": \"Blue.\", \"choices\": \"red, blue\"}\n```",
	"excel.csv":    "\ufeff[Draft] quiz;;\r\n;;\r\nQuestion;Expected Answer;Choices\r\nSum?;1000;\r\n;;\r\nSky?;BLUE;\"red;blue\"\r\nTotal;1000;\r\n",
	"columns.tsv":  "question\tA\tB\tC\tanswer\nSum?\t\t\t\t1,000\nSky?\tred\tblue\t\tB\n",
	"list.csv":     "question,answer,choices\nSum?,\"1,000\"\nSky?,blue,\"[\"\"red\"\", \"\"blue\"\"]\"\nSum?,1000\n",
}

func TestReadsQuestionsAsPeopleSaveThem(t *testing.T) {
	const want = `Sum? [] ["1,000"]` + "\n" + `Sky? ["red" "blue"] ["blue"]`
	for name, text := range savedFiles {
		questions, _, err := ReadQuestions(name, strings.NewReader(text))
		if got := strings.Replace(digest(questions), "1000", "1,000", 1); err != nil || got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestAnAnswerMatchesHoweverItsNumberIsSpelt(t *testing.T) {
	for _, c := range []struct{ saved, right, wrong string }{
		{`18`, "$18.00", "180"},
		{`18.0`, "18", "18.5"},
		{`1.2e3`, "1,200", "1.2"},
		{`"12,5"`, "12.5", "125"},
		{`12345678901234567891`, "12345678901234567891", "12345678901234567890"},
		{`"1.234,5"`, "1234.5", "1.2345"},
		{`"1\u00a0234,5"`, "1234.5", "1.2345"},
		{`"(12.25)"`, "-12.25", "12.25"},
		{`true`, "True.", "false"},
		{`["grey", "gray"]`, "**Gray**", "green"},
	} {
		questions, _, err := ReadQuestions("q.jsonl", strings.NewReader(`{"question": "q", "answer": `+c.saved+`}`))
		if err != nil || !questions[0].isRight(c.right) || questions[0].isRight(c.wrong) {
			t.Errorf("%s was read as %s, %v", c.saved, digest(questions), err)
		}
	}
}

func TestBadQuestionsAreRefusedByLine(t *testing.T) {
	const good = `{"question": "q", "answer": 1}` + "\n"
	for _, c := range []struct{ name, text, want string }{
		{"a.jsonl", "", "no rows"},
		{"a.csv", "question,answer\n", "no rows"},
		{"a.csv", "name,age\nJay,3", `no line names the columns "question" and "answer"`},
		{"a.csv", "question,answer\nq,1\nr,", `line 3 has no "answer"`},
		{"a.csv", "question,answer\nq,#DIV/0!", `line 2 has "#DIV/0!"`},
		{"a.csv", "question,answer,a,b,c\nq,c,x,,z", "line 2 has a choice C after an empty one"},
		{"a.csv", "question;answer\nq;1,234", "write 1.2340 or 1234"},
		{"a.csv", "question;answer\nq;18.000", "write 18.0000 or 18000"},
		{"a.xlsx", "PK", "export it"},
		{"a.jsonl", good + `{"question": "r", "ans`, "line 2 does not start a sound JSON object"},
		{"a.json", "[\n" + good, "before its list does"},
		{"a.jsonl", good + `{"answer": 1}`, `line 2 needs one "question"`},
		{"a.json", "{\"items\": [\n" + good + `,{"question": "r"}]}`, `line 3 has no "answer"`},
		{"a.jsonl", good + `{"question": "q", "answer": 2}`, "line 2 repeats line 1 with another answer"},
		{"a.jsonl", `{"question": "q", "answer": "First\nthen"}`, "several lines"},
		{"a.jsonl", `{"question": "q", "answer": 1, "choices": ["x", "y"]}`, "none of its choices"},
		{"a.jsonl", `{"question": "q", "answer": "x", "choices": ["x", "X"]}`, "twice"},
		{"a.jsonl", `{"question": "q", "answer": "B", "choices": [null, "x", "y"]}`, "choice A that nobody could vote for"},
		{"a.jsonl", `{"question": "q", "answer": "B", "choices": {"A": "x", "B": "", "C": "y"}}`, "choice B that nobody could vote for"},
		{"a.csv", "question,answer,choices\nq,B,\"['x', 'y']\"", "a list that is not JSON"},
		{"a.jsonl", `{"question": [{"role": "user"}], "answer": 1}`, `nested "question"`},
		{"a.csv", "question,answer\n" + strings.Repeat("q,1\n", maxRecords+1), "more than 50000 rows"},
		{"a.jsonl", strings.Repeat(" ", maxFileBytes+1), "larger than 32 MiB"},
	} {
		if _, _, err := ReadQuestions(c.name, strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestRoutesNameMembers(t *testing.T) {
	routes, _, err := ReadRoutes("r.csv", strings.NewReader("Request;Expected\na;@hugin\nb;QUILL\nc;Stall."), []string{"Hugin"})
	if want := "a [] [\"Hugin\"]\nb [] [\"Quill\"]\nc [] [\"stall\"]"; err != nil || digest(routes) != want {
		t.Errorf("got %s, %v", digest(routes), err)
	}
	_, _, err = ReadRoutes("r.csv", strings.NewReader("text,want\na,Soot"), []string{"Hugin"})
	if err == nil || !strings.Contains(err.Error(), `line 2 wants "Soot"; write one of Hugin, Quill, stall`) {
		t.Errorf("got %v", err)
	}
}

func TestTheExamplesAreSound(t *testing.T) {
	read := func(name string) *strings.Reader {
		data, err := os.ReadFile("../../../../examples/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return strings.NewReader(string(data))
	}
	if questions, _, err := ReadQuestions("questions.csv", read("questions.csv")); err != nil || len(questions) != 12 {
		t.Errorf("got %d questions, %v", len(questions), err)
	}
	if routes, _, err := ReadRoutes("routing.jsonl", read("routing.jsonl"), []string{"Hugin", "Munin", "Soot"}); err != nil || len(routes) != 40 {
		t.Errorf("got %d routes, %v", len(routes), err)
	}
}

func FuzzReadQuestions(f *testing.F) {
	for name, text := range savedFiles {
		f.Add(name, text)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		questions, _, err := ReadQuestions(name, strings.NewReader(text))
		if (err == nil) == (len(questions) == 0) {
			t.Fatalf("got %d questions and %v", len(questions), err)
		}
		for _, q := range questions {
			if q.Line < 1 || q.Text == "" || !q.isRight(q.Answers[0]) || q.Choices != nil && indexOf(q.Choices, q.Answers[0]) < 0 {
				t.Fatalf("nobody could get %+v right", q)
			}
		}
	})
}
