package crows

import (
	"crows.example/crows/internal/rules/prompt"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// chatOf writes a sheet and the tool steps after it as a chat. It joins neighbours of one role,
// since strict chat templates demand that roles alternate.
func chatOf(sheet *prompt.Sheet, steps []record.ToolStep) []ChatTurn {
	var chat []ChatTurn
	for _, piece := range sheet.Pieces() {
		role := User
		if piece.Own {
			role = Assistant
		}
		if len(chat) == 0 || chat[len(chat)-1].Role != role {
			chat = append(chat, ChatTurn{Role: role})
		}
		last := &chat[len(chat)-1]
		last.Parts = append(last.Parts, Part{Text: piece.Text, Image: piece.Image, ImageType: piece.ImageType, Stable: piece.Stable})
	}
	for _, step := range steps[:min(sheet.Layout.Steps, len(steps))] {
		asked, told := ChatTurn{Role: Assistant, Opaque: step.Opaque}, ChatTurn{Role: User}
		if !words.Blank(step.Text) {
			asked.Parts = []Part{{Text: step.Text}}
		}
		for _, use := range step.Uses {
			asked.ToolCalls = append(asked.ToolCalls, ToolCall{ID: use.ID, Name: use.Name, Arguments: use.Arguments})
			told.ToolResults = append(told.ToolResults, ToolResult{ID: use.ID, Text: prompt.CutResult(sheet.Result(use), sheet.Layout.ResultCap), Failed: use.Failed})
		}
		chat = append(chat, asked, told)
	}
	return chat
}

func toolTokens(tools []Tool) (n int) {
	for _, tool := range tools {
		n += prompt.LabelTokens + prompt.Tokens(tool.Name) + prompt.Tokens(tool.Description) + prompt.Tokens(string(tool.Schema))
	}
	return n
}

// callTokens estimates all that a call sends.
func callTokens(call Call) int {
	n := prompt.Tokens(call.System) + toolTokens(call.Tools)
	for _, turn := range call.Chat {
		n += 4
		for _, part := range turn.Parts {
			n += prompt.Tokens(part.Text)
			if part.Image != nil {
				n += prompt.ImageTokens
			}
		}
		for _, use := range turn.ToolCalls {
			n += prompt.LabelTokens + prompt.Tokens(use.Name) + prompt.Tokens(use.Arguments)
		}
		for _, result := range turn.ToolResults {
			n += prompt.LabelTokens + prompt.Tokens(result.Text)
		}
	}
	return n
}
