package openaiapi

import (
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/rules/cite"
)

// answer is a thread as one completion.
type answer struct {
	text   string
	finish string
	usage  usage
}

// answerOf takes the results of Flock.Aside.
func answerOf(result asides.AsideResult, err error) (answer, error) {
	if err != nil {
		return answer{}, err
	}
	last := lastWords(result.Thread)
	if !result.Settled || len(last) == 0 {
		return answer{}, problem.New(crows.CodeUnavailable, "the thread was cut short before its answer; try again")
	}
	in, out := result.Usage.InputTokens, result.Usage.OutputTokens
	whole := answer{text: withSources(last[0]), finish: "stop", usage: usage{in, out, in + out}}
	if result.Message.Mode == crows.AsWorkflow {
		whole.text, err = runAnswer(result.Thread)
		return whole, err
	}
	if !slices.ContainsFunc(last, func(m crows.Message) bool { return m.Stall == "" }) {
		return answer{}, stalled(last[0])
	}
	if len(last) > 1 {
		var parts []string
		for _, message := range last {
			parts = append(parts, "**"+message.Author+"**", withSources(message))
		}
		whole.text = strings.Join(parts, "\n\n")
	}
	if slices.ContainsFunc(last, func(m crows.Message) bool { return m.Truncated }) {
		whole.finish = "length"
	}
	return whole, nil
}

// withSources lists what an answer's [1] stands for, and whether its quotation is there.
func withSources(m crows.Message) string {
	if len(m.Citations) == 0 {
		return m.Body
	}
	return m.Body + "\n\n" + cite.Lines(m.Citations)
}

// lastWords gives the verdict, if one was asked for, or else what each crow said last to the
// thread's last request: several, where Quill convened a murder or a conspiracy.
func lastWords(thread crows.Thread) []crows.Message {
	request := thread.Message
	var last []crows.Message
	for _, message := range thread.Replies {
		switch {
		case message.Kind == crows.Request:
			request, last = message, nil
		case request.Verdict != "" && message.Author == crows.Quill:
			return []crows.Message{message}
		default:
			last = slices.DeleteFunc(last, func(claim crows.Message) bool { return claim.Author == message.Author })
			last = append(last, message)
		}
	}
	return last
}
