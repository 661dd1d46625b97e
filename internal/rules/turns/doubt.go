package turns

import "crows.example/crows/internal/rules/record"

// ToolsInDoubt gives the tools that an earlier try at a turn's work called with an unknown outcome.
// The turn's model knows nothing of those calls, so only a person can say whether to make them again.
func ToolsInDoubt(t record.Thread, turn record.Turn) (tools []string) {
	for _, try := range t.Turns {
		if try.State != record.Closed || try.Request != turn.Request || try.Step != turn.Step || try.Item != turn.Item || try.Crow != turn.Crow {
			continue
		}
		for _, step := range try.Work.Steps {
			for _, use := range step.Uses {
				if use.MayHaveRun() {
					tools = append(tools, use.Tool)
				}
			}
		}
	}
	return tools
}
