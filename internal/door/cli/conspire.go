package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/display"
	"crows.example/crows/internal/rules/ballot"
)

var verdicts = []string{string(crows.Vote), string(crows.Merge), string(crows.Rank)}

type conspiracy struct {
	question
	gate

	invited, rounds int
	verdict         string
	choices         []string // as typed
}

func (a *app) conspireCommand() *cobra.Command {
	var q conspiracy
	cmd := &cobra.Command{
		Use:   "conspire [TEXT]",
		Short: "Put a question to several crows at once",
		Long: `Put a question to several crows at once, none seeing the others. Crows that you mention are invited
first, then those whose strengths fit. Piped input is read as by ask.

` + exitCodesHelp + `
It is 3 when the choice of --expect did not win outright, or fell short of --quorum. With --expect, an
empty file, or an empty pipe and no --file, is wrong usage.`,
		Example: `  crows conspire "Should we rewrite the billing system?"
  crows conspire --verdict merge --rounds 2 --file plan.md "What is missing?"
  git diff | crows conspire --fresh --choices approve,reject --expect approve "Safe to merge?"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := q.settle(cmd.Flags().Changed); err != nil {
				return err
			}
			thread, err := a.ask(cmd.Context(), &q.question, args)
			if err != nil || q.expect == "" {
				return err
			}
			return q.check(thread)
		},
	}
	a.questionFlags(cmd, &q.question)
	flags := cmd.Flags()
	flags.IntVar(&q.invited, "invited", 0, "how many crows to invite (default: as many as the cap allows)")
	flags.StringVar(&q.verdict, "verdict", "", "how to reach a decision: vote, merge or rank")
	flags.IntVar(&q.rounds, "rounds", 1, "rounds of debate; after each, the crows see each other's answers")
	flags.StringArrayVar(&q.choices, "choices", nil, "the only `answers` that count in a vote, with commas between")
	flags.StringVar(&q.expect, "expect", "", "exit 3 unless this `answer` wins the vote outright")
	flags.StringVar(&q.quorum, "quorum", "majority", "the `votes` that --expect needs: a number, or majority or all of the invited")
	completeFlag(cmd, "quorum", cobra.FixedCompletions([]string{"majority", "all"}, cobra.ShellCompDirectiveNoFileComp))
	completeFlag(cmd, "verdict", cobra.FixedCompletions(verdicts, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// settle checks the flags against each other, before any model is paid, and puts them in the post.
func (q *conspiracy) settle(given func(flag string) bool) error {
	q.post.Mode, q.gated = crows.Conspiracy, given("expect")
	for _, typed := range q.choices {
		q.post.Choices = append(q.post.Choices, ballot.SplitChoices(typed)...)
	}
	q.verdict = strings.ToLower(q.verdict)
	voting := given("choices") || given("expect")
	if voting && q.verdict == "" {
		q.verdict = string(crows.Vote)
	}
	q.post.Verdict = crows.Verdict(q.verdict)
	if given("invited") {
		q.post.Invited = &q.invited
	}
	if given("rounds") {
		q.post.Rounds = &q.rounds
	}

	expected := func(choice string) bool { return ballot.Key(choice) == ballot.Key(q.expect) }
	switch {
	case given("invited") && q.invited < 1:
		return misuse("--invited is %d; invite 1 crow or more", q.invited)
	case q.rounds < 1:
		return misuse("--rounds is %d; give 1 or more", q.rounds)
	case q.verdict != "" && !slices.Contains(verdicts, q.verdict):
		return misuse("--verdict is %q; choose vote, merge or rank", q.verdict)
	case voting && q.post.Verdict != crows.Vote:
		return misuse("--choices and --expect need a vote; use --verdict vote")
	case given("expect") && strings.TrimSpace(q.expect) == "": // an unset variable must not open a gate
		return misuse("--expect is empty; name the answer that should win")
	case given("choices") && len(q.post.Choices) == 0:
		return misuse("--choices is empty; list the answers, such as yes,no")
	case given("expect") && given("choices") && !slices.ContainsFunc(q.post.Choices, expected):
		return misuse("--expect %q could never win; add it to --choices", q.expect)
	case given("quorum") && !given("expect"):
		return misuse("--quorum counts the votes for one answer; name it with --expect")
	case given("quorum") && q.needed(1) == 0:
		return misuse("--quorum is %q; give a number from 1, majority or all", q.quorum)
	case given("invited") && q.needed(q.invited) > q.invited:
		return misuse("--quorum %s could never be met by %s; invite more", q.quorum, count(q.invited, "crow"))
	default:
		return nil
	}
}

// gate is what a vote must come to for the command to exit 0.
type gate struct{ expect, quorum string }

// needed gives the votes that the quorum asks for, of so many crows. It is 0 for a quorum that
// makes no sense.
func (g gate) needed(invited int) int {
	switch quorum := strings.ToLower(strings.TrimSpace(g.quorum)); quorum {
	case "majority":
		return invited/2 + 1
	case "all":
		return invited
	default:
		n, _ := strconv.Atoi(quorum)
		return max(n, 0)
	}
}

// check fails with exit code 3 unless the expected answer has its quorum, and more votes than any other.
func (g gate) check(thread crows.Thread) error {
	var tally []crows.Votes
	for _, reply := range thread.Replies {
		if display.IsVerdict(reply, thread.Message) {
			tally = reply.Tally // a later one replaces it
		}
	}
	invited := len(thread.Message.Asked)
	var shortfall string
	switch {
	case len(tally) == 0:
		shortfall = "did not win: nobody voted"
	case len(ballot.Leaders(tally)) > 1:
		shortfall = "did not win: the vote is a tie"
	case ballot.Key(tally[0].Answer) != ballot.Key(g.expect):
		shortfall = fmt.Sprintf("did not win: %q did", tally[0].Answer)
	case len(tally[0].Crows) < g.needed(invited):
		shortfall = fmt.Sprintf("fell short of the quorum: it has %d of %s, and needs %d", len(tally[0].Crows), count(invited, "vote"), g.needed(invited))
	default:
		return nil
	}
	return exit{exitUnexpected, fmt.Errorf("%q %s", g.expect, shortfall)}
}
