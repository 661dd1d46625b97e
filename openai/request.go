package openai

import (
	"cmp"
	"encoding/base64"
	"slices"

	"crows.example/crows"
	"crows.example/crows/internal/model"
)

type reasoning struct {
	Effort  string `json:"effort,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// effort is a call's Effort, which models without reasoning refuse, and others for some values.
func effort(call crows.Call, drop func()) model.Extra {
	return model.Extra{Name: "effort " + call.Effort, Signs: []string{"effort", "reasoning", "thinking", "think value"}, Drop: drop}
}

func resultText(result crows.ToolResult) string {
	text := cmp.Or(result.Text, "(no output)")
	if result.Failed {
		return "Error: " + text // neither format has a flag for it
	}
	return text
}

func hasImage(turn crows.ChatTurn) bool {
	return slices.ContainsFunc(turn.Parts, func(p crows.Part) bool { return p.Image != nil })
}

func dataURL(image crows.Part) string {
	return "data:" + image.ImageType + ";base64," + base64.StdEncoding.EncodeToString(image.Image)
}
