package config

import (
	"fmt"
	"slices"
	"strings"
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

func TestToolServersMayNameVariables(t *testing.T) {
	servers := mustLoad(t, `mcpServers:
  wiki:
    url: ${WIKI_URL}/mcp?key=${env:KEY}
    headers: {Authorization: 'Bearer ${KEY}', Other: '$KEY ${UNSET:-none}${UNSET:-}'}
  notes:
    command: ${BIN:-/bin}/notes
    cwd: ${BIN:-/}
    args: ['--key=${KEY}', 'Authorization:${OWN}']
    env: {OWN: '${KEY}'}
  unset: {url: '${UNSET}'}
  asked: {command: notes, env: {KEY: '${input:api-key}'}}
`, variables{"WIKI_URL": here, "KEY": "k"}).MCPServers
	wiki, notes := servers["wiki"], servers["notes"]
	got := fmt.Sprintln(wiki.URL, wiki.Headers, notes.Command, notes.Dir, notes.Args, notes.Env)
	if want := here + "/mcp?key=k map[Authorization:Bearer k Other:$KEY none] /bin/notes / [--key=k Authorization:${OWN}] map[OWN:k]\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if got := fmt.Sprint(wiki.Unusable, notes.Unusable, servers["unset"].Unusable, servers["asked"].Unusable); !strings.HasPrefix(got, "<nil> <nil> ") ||
		!strings.Contains(got, "UNSET") || !strings.Contains(got, "input:api-key") {
		t.Errorf("got %s", got)
	}
}
