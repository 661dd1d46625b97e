package thread

import (
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/reply"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
	"crows.example/crows/internal/store"
)

// Thread is a person's message and every message that it caused.
type Thread struct {
	Message record.Message   `json:"message"`
	Replies []record.Message `json:"replies"`
	// Settled is true when no crow owes an answer any more.
	Settled bool `json:"settled"`
	// Retryable is true when it has a stall that has not been retried.
	Retryable bool `json:"retryable,omitempty"`
}

// Steps gives the steps of the thread's workflow, as posted or as Quill planned them; or nil.
func (t Thread) Steps() []record.Step {
	for _, m := range t.Replies {
		if m.Steps != nil {
			return m.Steps
		}
	}
	return t.Message.Steps
}

// Results gives the newest drafts of the workflow's last steps: those that no other waits for. A
// review of code gives its report.
func (t Thread) Results() []record.Message {
	drafts := workflow.Results(workflow.Current(t.Steps(), t.Replies), workflow.Last(t.Steps(), t.Replies)...)
	return workflow.WithReport(t.Steps(), t.Replies, drafts)
}

// Read gives the thread that began at seq root.
func Read(tx store.Tx, room, root int64) (Thread, error) {
	t, err := tx.Thread(room, root)
	if err != nil {
		return Thread{}, err
	}
	return Of(t), nil
}

// Of gives what people see of a stored thread.
func Of(t record.Thread) Thread {
	return Thread{Message: t.Root().Message, Replies: record.MessagesOf(t.Entries[1:]), Settled: t.Settled(), Retryable: len(turns.Retries(t)) > 0}
}

// ReasoningOf gives a call's reasoning, whether it came apart from the reply or in tags.
func ReasoningOf(call store.Call) string {
	return words.Paragraphs(strings.TrimSpace(call.Output.Reasoning), reply.Thoughts(call.Output.Reply, call.Facts.Crow))
}
