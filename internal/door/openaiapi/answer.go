package openaiapi

import (
	"encoding/json"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/rules/inspect"
	"crows.example/crows/internal/rules/markdown"
)

// answer is a thread as one completion.
type answer struct {
	text   string
	finish string
	usage  usage
	flaws  []crows.Flaw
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
	for _, message := range last {
		whole.flaws = append(whole.flaws, message.Flaws...)
	}
	// A client that wants fields can read only one object, however many crows Quill has asked.
	if i := slices.IndexFunc(last, func(m crows.Message) bool { return m.Data != nil }); i >= 0 {
		whole.text = string(last[i].Data)
	} else if len(last) > 1 {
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

// withSources lists what an answer's [1] stands for, and its flaws. JSON stays bare, so that it can be parsed.
func withSources(m crows.Message) string {
	if inside := strings.TrimSpace(markdown.Unfenced(m.Body)); json.Valid([]byte(inside)) && strings.ContainsAny(inside[:1], "{[") {
		return m.Body
	}
	return inspect.Told(m)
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
