package prompt

import (
	"testing"

	"crows.example/crows/internal/rules/record"
)

func TestAStepIsToldTheInputsButNotTheNameOfAnotherStepsFile(t *testing.T) {
	request := &record.Entry{Message: record.Message{
		Inputs: map[string]string{"file": "answer.md", "tone": "dry"},
		Steps:  []record.Step{{ID: "notes", Task: "Take notes."}, {ID: "answer", Task: "Answer.", File: "answer.md"}},
	}}
	if got, want := inputsText(request, request.Steps[0]), inputsClosing+"\n- tone: dry"; got != want {
		t.Errorf("the step is told %q, want %q", got, want)
	}
}
