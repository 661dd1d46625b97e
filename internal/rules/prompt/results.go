package prompt

import (
	"fmt"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// leastResultTokens is what a tool's result may take however much the others took.
const leastResultTokens = 64

// resultShare gives the tokens for one result of a turn's newest step. A step gets two thirds of the
// room that the earlier ones have left, so that the next still fits.
func resultShare(work record.Work, size Size) int {
	room := size.Prompt() / 2
	if work.Layout != nil {
		room = work.Layout.StepRoom
	}
	left := room - StepTokens(work.Steps[:len(work.Steps)-1], 0)
	return max(left*2/3/len(work.LastUses()), leastResultTokens)
}

// CutResult gives the start of a result, of about so many tokens, or with 0 all of it.
func CutResult(result string, tokens int) string {
	if start := FirstTokens(result, tokens); tokens > 0 && start != result {
		return start + fmt.Sprintf(cutResult, len(result))
	}
	return result
}

// StepTokens gives what tool steps weigh in a prompt, with each result cut to resultCap.
func StepTokens(steps []record.ToolStep, resultCap int) (n int) {
	for _, step := range steps {
		n += 2*roleTokens + Tokens(step.Text) + Tokens(sentBack(step.Flaws))
		for _, use := range step.Uses {
			n += 2*LabelTokens + Tokens(use.Name) + Tokens(use.Arguments) + resultTokens(use, resultCap)
		}
	}
	return n
}

func resultTokens(use record.ToolUse, resultCap int) int {
	whole := Tokens(use.Result) + use.SourceTokens
	if resultCap > 0 && whole > resultCap {
		return resultCap + Tokens(fmt.Sprintf(cutResult, 4*whole))
	}
	return whole
}

// resultCap gives the size to cut results to so that the steps fit into some room, and halves them
// for each time that the provider found the prompt too long. It is 0 if they need no cut.
func resultCap(work record.Work, room int) int {
	longest := 0
	for _, step := range work.Steps {
		for _, use := range step.Uses {
			longest = max(longest, resultTokens(use, 0))
		}
	}
	limit := max(longest>>work.Overflows, 1)
	for limit > 1 && StepTokens(work.Steps, limit) > room {
		limit /= 2
	}
	if limit >= longest {
		return 0
	}
	return limit
}

// ToolRecord gives a short record of a turn's newest tool calls, for follow-ups.
func ToolRecord(steps []record.ToolStep) string {
	const calls, argumentLength, resultLength = 6, 200, 600
	var lines []string
	for _, step := range steps {
		for _, use := range step.Uses {
			lines = append(lines, words.Brief(use.Name)+" "+words.Clip(use.Arguments, argumentLength)+" gave: "+words.Clip(words.OneLine(use.Result), resultLength))
		}
	}
	return strings.Join(lines[max(len(lines)-calls, 0):], "\n")
}
