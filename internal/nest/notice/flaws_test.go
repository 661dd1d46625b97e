package notice

import (
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/nest/approvals"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/testkit/want"
)

func TestACutNoticeKeepsItsFlaws(t *testing.T) {
	n := answered(strings.Repeat("Long [12]. ", 2000))
	n.Thread.Replies[0].Flaws = []crows.Flaw{{Kind: "quote", Detail: "The quotation is made up, and not in [12]."}}
	n.Thread.Replies[0].Citations = []crows.Citation{{N: 12, Path: "a.md"}}
	_, body := received(t, Address{Format: "discord"}, n)
	want.Holds(t, string(body), "Flawed in", "The quotation is made up", "!12")

	n.Thread.Replies = append(n.Thread.Replies, crows.Message{Author: "Hugin", Body: "Asked again."})
	_, body = received(t, Address{Format: "discord"}, n)
	want.Holds(t, string(body), "Done in", "!made up")
}

func TestADraftThatWaitsHasItsSources(t *testing.T) {
	n := answered("Sixteen weeks [12].")
	draft := &n.Thread.Replies[0]
	draft.ID, draft.Citations = "n1m2", []crows.Citation{{N: 12, Path: "leave.md"}}
	n.Type, n.Approvals = unattended.OnApproval, []approvals.Approval{{Crow: "Hugin", Step: "a", Draft: draft.ID, Text: draft.Body}}
	want.Holds(t, plain(n), "Sixteen weeks [1].", "[1] leave.md")
}
