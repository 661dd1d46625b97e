package eval

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/sqlite"
)

// trial is a real flock with a plan for it.
type trial struct {
	*testing.T
	Plan

	flock   *crows.Flock
	journal string
}

var questionNumber = regexp.MustCompile(`Question (\d+)`)

// newTrial makes questions whose answer is "right", and a brain that replies by crow and question.
func newTrial(t *testing.T, questions int, arms []Arm, think func(crow, question string) (string, error)) *trial {
	store, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "crows.db"))
	check(t, err)
	var brain crows.Brain
	if think != nil {
		brain = crows.BrainFunc(func(_ context.Context, call crows.Call) (crows.Reply, error) {
			var chat string
			for _, turn := range call.Chat {
				chat += turn.Text()
			}
			text, err := think(call.Crow, questionNumber.FindStringSubmatch(chat)[1])
			return crows.Reply{Text: text, InputTokens: 100, OutputTokens: 10}, err
		})
	}
	flock, err := crows.New(store, brain, crows.DefaultGuardrails())
	check(t, err)
	t.Cleanup(func() { check(t, errors.Join(flock.Close(context.Background()), store.Close())) })

	plan := Plan{Setup: Setup{Nest: "general"}, Arms: arms, Rounds: 2}
	for _, name := range []string{"Hugin", "Munin", "Soot"} {
		plan.Crows = append(plan.Crows, crows.Crow{Name: name, Model: "small"})
	}
	for i := range questions {
		plan.Questions = append(plan.Questions, Question{Line: i + 1, Text: fmt.Sprintf("Question %d", i+1), Answers: []string{"right"}})
	}
	return &trial{t, plan, flock, filepath.Join(t.TempDir(), "journal")}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t *trial) open() *Journal {
	journal, err := OpenJournal(t.journal, t.Setup, false)
	check(t.T, err)
	return journal
}

// run goes one aside at a time, and is interrupted once it has made that many calls.
func (t *trial) run(calls int64) (Report, error) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	journal := t.open()
	err := t.Plan.Run(ctx, t.flock.View().Asides.Aside, journal, 1, func(p Progress) {
		if p.Calls >= calls {
			interrupt()
		}
	})
	return t.Report(journal), err
}

func (t *trial) runAll() Report {
	report, err := t.run(1 << 30)
	check(t.T, err)
	return report
}

func (t *trial) calls() int64 {
	usage, err := t.flock.View().Reports.Usage(t.Context(), 2)
	check(t.T, err)
	var calls int64
	for _, day := range usage.ByDay {
		calls += day.Calls
	}
	return calls
}

func alwaysRight(_, _ string) (string, error) { return "ANSWER: right", nil }

// majority is how often at least two of three independent votes are right.
func majority(a, b, c float64) float64 { return a*b + a*c + b*c - 2*a*b*c }

func TestRecoversKnownAccuracies(t *testing.T) {
	const hugin, munin, soot, bare = 0.7, 0.9, 0.8, 0.4
	var mu sync.Mutex
	dice := map[string]*rand.Rand{} // one a crow, so that the order of calls decides nothing
	trial := newTrial(t, 100, []Arm{OneCrow, Samples, Lenses}, func(crow, _ string) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		skill, named := map[string]float64{"Hugin": hugin, "Munin": munin, "Soot": soot}[crow]
		if !named {
			crow, skill = "", bare
		}
		if dice[crow] == nil {
			dice[crow] = rand.New(rand.NewPCG(7, uint64(100*skill)))
		}
		if dice[crow].Float64() < skill {
			return "Let me see.\nANSWER: Right.", nil
		}
		return "ANSWER: wrong", nil
	})
	report := trial.runAll()

	truth := map[string]float64{
		crowOnce: hugin, "crow": majority(hugin, hugin, hugin), "samples": majority(bare, bare, bare), "lenses": majority(hugin, munin, soot),
	}
	if len(report.Scores) != 4 || len(report.Differences) != 4 || len(report.Contributions) != 3 {
		t.Fatalf("got %+v", report)
	}
	for _, s := range report.Scores {
		if !s.Accuracy.holds(truth[s.Arm]) || s.Accuracy.High-s.Accuracy.Low > 0.2 {
			t.Errorf("%s: %v, truly %.3f", s.Arm, s.Accuracy, truth[s.Arm])
		}
		if s.PartOf == "" && (s.Calls != 300 || s.InputTokens != 30_000 || s.OutputTokens != 3000) {
			t.Errorf("%s used %+v, not three calls a question", s.Arm, s.Totals)
		}
	}
	for _, d := range report.Differences {
		if want := truth[d.Arm] - truth[d.Against]; !d.Difference.holds(want) {
			t.Errorf("%s less %s: %v, truly %.3f", d.Arm, d.Against, d.Difference, want)
		}
	}
	for i, skill := range []float64{hugin, munin, soot} {
		// Two votes tie when they differ, and so score the mean of their accuracies.
		c, without := report.Contributions[i], (hugin+munin+soot-skill)/2
		if !c.Alone.holds(skill) || !c.Without.holds(without) || !c.Adds.holds(truth["lenses"]-without) {
			t.Errorf("%+v, truly %.3f alone and %.3f without", c, skill, without)
		}
	}
	if nests, err := trial.flock.Nests(t.Context()); err != nil || len(nests) != 1 || nests[0].LastSeq != 0 {
		t.Errorf("the nests were touched: %+v, %v", nests, err)
	}
}

func TestEveryArmMayMakeTheDebatesCalls(t *testing.T) {
	trial := newTrial(t, 2, Arms, func(crow, question string) (string, error) {
		if crow == "Soot" && question == "2" {
			return "I would rather not say.", nil
		}
		if crow == "Munin" && question == "2" {
			return "ANSWER: wrong", nil
		}
		return alwaysRight(crow, question)
	})
	if work := trial.Work(trial.open()); work.LeastCalls != 42 || work.MostCalls != 48 {
		t.Errorf("it announced %+v", work)
	}
	var got []string
	report := trial.runAll()
	if summary := strings.Join(report.Summary(), " "); !strings.Contains(summary, "No difference is clear") {
		t.Errorf("two questions gave: %s", summary)
	}
	for _, s := range report.Scores {
		got = append(got, fmt.Sprintf("%s %v, %d calls, %d tied, %d/%d abstain", s.Arm, s.Accuracy.Value, s.Calls, s.Ties, s.Abstentions, s.Votes))
	}
	want := []string{
		"crow 1, 12 calls, 0 tied, 0/12 abstain",
		"samples 1, 12 calls, 0 tied, 0/12 abstain",
		"lenses 0.75, 12 calls, 1 tied, 2/12 abstain",
		"debate 0.75, 9 calls, 1 tied, 1/6 abstain",
		"crow:once 1, 2 calls, 0 tied, 0/2 abstain",
		"lenses:once 0.75, 6 calls, 1 tied, 1/6 abstain",
	}
	if !reflect.DeepEqual(got, want) || trial.calls() != 45 {
		t.Errorf("after %d calls, got\n%s", trial.calls(), strings.Join(got, "\n"))
	}
}

func TestEveryArmIsAskedInTheSameWords(t *testing.T) {
	for _, choices := range [][]string{nil, {"right", "wrong"}} {
		trial := newTrial(t, 1, Arms, alwaysRight)
		trial.Questions[0].Choices = choices
		check(t, trial.flock.Configure(crows.Settings{Guardrails: trial.flock.Guardrails(), Providers: []crows.Provider{{Brain: crows.BrainFunc(func(_ context.Context, call crows.Call) (crows.Reply, error) {
			if chat := call.Chat[len(call.Chat)-1].Text(); !strings.Contains(chat, ballot.Rule(choices)) {
				t.Errorf("%s was asked:\n%s", call.Crow, chat)
			}
			return crows.Reply{Text: "ANSWER: right"}, nil
		})}}}))
		if report := trial.runAll(); report.Scored != 1 {
			t.Errorf("got %+v", report)
		}
	}
}

func TestResumesPastATornLine(t *testing.T) {
	trial := newTrial(t, 3, []Arm{Samples, Lenses}, alwaysRight)
	if report, err := trial.run(9); err != nil || report.Scored != 1 || report.Scores[0].Calls != 3 {
		t.Fatalf("a question that only one arm finished must not count: %+v, %v", report, err)
	}
	data, err := os.ReadFile(trial.journal)
	check(t, err)
	check(t, os.WriteFile(trial.journal, data[:len(data)-10], 0o600))

	if work := trial.Work(trial.open()); work.Done != 1 || work.MostCalls != 12 {
		t.Errorf("it announced %+v", work)
	}
	if report := trial.runAll(); report.Scored != 3 || trial.calls() != 21 {
		t.Errorf("scored %d after %d calls; only the torn step should be repeated", report.Scored, trial.calls())
	}
	if work := trial.Work(trial.open()); work.MostCalls != 0 {
		t.Errorf("the mended journal leaves %+v", work)
	}
}

func TestNoticesWhatChanged(t *testing.T) {
	trial := newTrial(t, 2, []Arm{Lenses}, alwaysRight)
	trial.runAll()

	trial.Questions[0].Text += ", reworded"
	trial.Questions[1].Answers = []string{"mended"}
	if work := trial.Work(trial.open()); work.Done != 1 || work.Foreign != 1 || work.MostCalls != 3 {
		t.Errorf("only the reworded question needs calls: %+v", work)
	}
	if got := trial.runAll().Scores[0].Accuracy.Value; got != 0.5 {
		t.Errorf("with the mended answer, accuracy is %v", got)
	}

	for want, change := range map[string]func(*Setup){
		"the model changed (it was small)": func(s *Setup) { s.Crows[1].Model = "large" },
		"the crows changed":                func(s *Setup) { s.Crows = s.Crows[:2] },
		"Soot was edited":                  func(s *Setup) { s.Crows[2].Prompt = "Doubt." },
		"its brief changed":                func(s *Setup) { s.Brief = "Be brief." },
	} {
		setup := trial.Setup
		setup.Crows = append([]crows.Crow{}, setup.Crows...)
		change(&setup)
		if _, err := OpenJournal(trial.journal, setup, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if journal, err := OpenJournal(trial.journal, setup, true); err != nil || trial.Work(journal).Done != 0 {
			t.Errorf("a restart kept answers, or failed: %v", err)
		}
	}
}

func TestAStallIsLeftOutAndAskedAgain(t *testing.T) {
	declines := true
	trial := newTrial(t, 3, []Arm{Samples, Lenses}, func(crow, question string) (string, error) {
		if declines && crow == "Soot" && question == "2" {
			return "", &crows.Fault{Kind: crows.FaultRefused, Message: "declined"}
		}
		return alwaysRight(crow, question)
	})
	report := trial.runAll()
	if report.Scored != 2 || report.Scores[1].Accuracy.Value != 1 || len(report.Stalls) != 1 || report.Stalls[0].Line != 2 {
		t.Fatalf("got %+v", report)
	}
	declines = false
	if report := trial.runAll(); report.Scored != 3 || len(report.Stalls) != 0 || trial.calls() != 21 {
		t.Errorf("after %d calls, got %+v", trial.calls(), report)
	}
}

func TestStopsWithTheCause(t *testing.T) {
	badKey := newTrial(t, 50, Arms, func(_, _ string) (string, error) { return "", errors.New("incorrect API key") })
	if report, err := badKey.run(1000); err == nil || !strings.Contains(err.Error(), "incorrect API key") || report.Scored != 0 || badKey.calls() != stallsInARow {
		t.Errorf("a bad key gave %v after %d calls", err, badKey.calls())
	}
	badKey.Crows[0].Model = "mended"
	if _, err := OpenJournal(badKey.journal, badKey.Setup, false); err != nil {
		t.Errorf("a journal with no answers stood in the way of the fix: %v", err)
	}
	if report, err := newTrial(t, 50, Arms, nil).run(1000); err == nil || !strings.Contains(err.Error(), "no_model") || report.Scored != 0 {
		t.Errorf("no model gave %v", err)
	}
}

func TestMeasuresRouting(t *testing.T) {
	replies := map[string]string{
		"1": `RELAY {"crow":"hugin","task":"a"}`,
		"2": `RELAY {"crow":["Munin","Soot"],"task":"b"}`,
		"3": `RELAY {"crow":"Odin","task":"c"}`,
		"4": "Good morning.",
	}
	trial := newTrial(t, 4, []Arm{Routing}, func(_, question string) (string, error) { return replies[question], nil })
	trial.Quill = &crows.Crow{Name: crows.Quill}
	for i, want := range []string{"Hugin", "Munin", routeStall, crows.Quill} {
		trial.Questions[i].Answers = []string{want}
	}
	trial.Questions[1].Text += " <script>alert(1)</script>"
	report := trial.runAll()
	want := []Miss{{2, trial.Questions[1].Text, []string{"Munin"}, "Munin then Soot"}}
	if report.Scores[0].Accuracy.Value != 0.75 || report.Scores[1].Accuracy.Value != 0.5 || !reflect.DeepEqual(report.Misses, want) || trial.calls() != 4 {
		t.Errorf("after %d calls, got %+v", trial.calls(), report)
	}

	var page strings.Builder
	check(t, report.WritePage(&page))
	for text, want := range map[string]bool{"&lt;script&gt;alert(1)": true, `cx="75.00%"`: true, "<script": false, "http:": false, "ZgotmplZ": false} {
		if strings.Contains(page.String(), text) != want {
			t.Errorf("the page has %s: %v", text, !want)
		}
	}
}
