package config

import (
	"slices"
	"testing"
)

func TestToolsAreApprovedUnderOtherClientsNames(t *testing.T) {
	for _, keys := range []string{"autoApprove: [a, b]", "alwaysAllow: [a, b]", "alwaysAllow: [a], autoApprove: [b]"} {
		got := mustLoad(t, "mcpServers: {notes: {command: notes, "+keys+"}}", nil).MCPServers["notes"].AutoApprove
		if !slices.Equal(got, []string{"a", "b"}) {
			t.Errorf("%s: got %v", keys, got)
		}
	}
}
