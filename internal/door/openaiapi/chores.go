package openaiapi

import (
	"strings"

	"crows.example/crows/internal/nest/asides"
)

// isChore recognises what Open WebUI asks of the chosen model on its own account: a chat's title, tags,
// follow-ups, search queries and the like. Only their wording marks them: one message that sets a task
// about a quoted chat. A person's own question about files starts alike, but quotes a context first.
func isChore(a asides.Aside) bool {
	task, _, quotesChat := strings.Cut(a.Post.Body, "\n<chat_history>\n")
	return len(a.History) == 0 && quotesChat && strings.HasPrefix(task, "### Task:") && !strings.Contains(task, "<context>")
}
