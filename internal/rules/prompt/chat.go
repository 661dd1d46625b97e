package prompt

import (
	"crows.example/crows/internal/rules/brain"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Chat writes a sheet and the tool steps after it as a chat. It joins neighbours of one role,
// since strict chat templates demand that roles alternate.
func Chat(sheet *Sheet, steps []record.ToolStep) []brain.ChatTurn {
	pieces := sheet.Pieces()
	chat := make([]brain.ChatTurn, 0, len(pieces)+2*len(steps))
	for _, piece := range pieces {
		role := brain.User
		if piece.Own {
			role = brain.Assistant
		}
		if len(chat) == 0 || chat[len(chat)-1].Role != role {
			chat = append(chat, brain.ChatTurn{Role: role})
		}
		last := &chat[len(chat)-1]
		last.Parts = append(last.Parts, piece.Part)
	}
	for _, step := range steps[:min(sheet.Layout.Steps, len(steps))] {
		asked, told := brain.ChatTurn{Role: brain.Assistant, Opaque: step.Opaque}, brain.ChatTurn{Role: brain.User}
		if !words.Blank(step.Text) {
			asked.Parts = []brain.Part{{Text: step.Text}}
		}
		if step.Flaws != nil {
			told.Parts = []brain.Part{{Text: sentBack(step.Flaws)}}
		}
		for _, use := range step.Uses {
			if step.Prompted && sheet.Layout.Space == 0 { // a model that takes no tools takes no calls of one
				asked.Parts = []brain.Part{{Text: use.Arguments}}
				told.Parts = []brain.Part{{Text: words.Paragraphs(promptedNote, CutResult(sheet.Result(use), sheet.Layout.ResultCap))}}
				continue
			}
			asked.ToolCalls = append(asked.ToolCalls, brain.ToolCall{ID: use.ID, Name: use.Name, Arguments: use.Arguments})
			told.ToolResults = append(told.ToolResults, brain.ToolResult{ID: use.ID, Text: CutResult(sheet.Result(use), sheet.Layout.ResultCap), Failed: use.Failed})
		}
		chat = append(chat, asked, told)
	}
	return chat
}

// ToolTokens estimates what offering some tools adds to a call.
func ToolTokens(tools []brain.Tool) (n int) {
	for _, tool := range tools {
		n += LabelTokens + Tokens(tool.Name) + Tokens(tool.Description) + Tokens(string(tool.Schema))
	}
	return n
}

// CallTokens estimates all that a call sends.
func CallTokens(call brain.Call) int {
	n := Tokens(call.System) + ToolTokens(call.Tools)
	for _, turn := range call.Chat {
		n += 4
		for _, part := range turn.Parts {
			n += Tokens(part.Text)
			if part.Image != nil {
				n += ImageTokens
			}
		}
		for _, use := range turn.ToolCalls {
			n += LabelTokens + Tokens(use.Name) + Tokens(use.Arguments)
		}
		for _, result := range turn.ToolResults {
			n += LabelTokens + Tokens(result.Text)
		}
	}
	return n
}
