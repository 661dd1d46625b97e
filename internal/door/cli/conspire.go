package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/ballot"
)

var verdicts = []string{string(crows.Vote), string(crows.Merge), string(crows.Rank)}

type conspiracy struct {
	question

	invited, rounds int
	verdict, expect string
}

func (a *app) conspireCommand() *cobra.Command {
	var q conspiracy
	cmd := &cobra.Command{
		Use:   "conspire [TEXT]",
		Short: "Put a question to several crows at once",
		Long: `Put a question to several crows at once, none seeing the others. Crows that you mention are invited
first, then those whose strengths fit. Piped input is read as by ask.

` + exitCodesHelp + `
It is 3 when the choice of --expect did not win outright.`,
		Example: `  crows conspire "Should we rewrite the billing system?"
  crows conspire --verdict merge --rounds 2 --file plan.md "What is missing?"
  git diff | crows conspire --fresh --verdict vote --choices approve,reject --expect approve "Safe to merge?"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := q.settle(cmd.Flags().Changed); err != nil {
				return err
			}
			thread, err := a.ask(cmd.Context(), &q.question, args)
			if err != nil || q.expect == "" {
				return err
			}
			return checkWinner(thread, q.expect)
		},
	}
	a.questionFlags(cmd, &q.question)
	flags := cmd.Flags()
	flags.IntVar(&q.invited, "invited", 0, "how many crows to invite (default: as many as the cap allows)")
	flags.StringVar(&q.verdict, "verdict", "", "how to reach a decision: vote, merge or rank")
	flags.IntVar(&q.rounds, "rounds", 1, "rounds of debate; after each, the crows see each other's answers")
	flags.StringSliceVar(&q.post.Choices, "choices", nil, "the only `answers` that count in a vote, with commas between")
	flags.StringVar(&q.expect, "expect", "", "exit 3 unless this `answer` wins the vote outright")
	completeFlag(cmd, "verdict", cobra.FixedCompletions(verdicts, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// settle checks the flags against each other, before any model is paid, and puts them in the post.
func (q *conspiracy) settle(given func(flag string) bool) error {
	q.post.Mode, q.post.Choices = crows.Conspiracy, trimmed(q.post.Choices)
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
	default:
		return nil
	}
}

// checkWinner fails with exit code 3 unless an answer has more votes than any other.
func checkWinner(thread crows.Thread, expected string) error {
	var tally []crows.Votes
	for _, reply := range thread.Replies {
		if len(reply.Tally) > 0 {
			tally = reply.Tally
		}
	}
	var instead string
	switch {
	case len(tally) == 0:
		instead = "nobody voted"
	case len(ballot.Leaders(tally)) > 1:
		instead = "the vote is a tie"
	case ballot.Key(tally[0].Answer) != ballot.Key(expected):
		instead = fmt.Sprintf("%q did", tally[0].Answer)
	default:
		return nil
	}
	return exit{exitUnexpected, fmt.Errorf("%q did not win: %s", expected, instead)}
}

// trimmed tidies a list as people type it: "a, b,".
func trimmed(items []string) []string {
	tidy := []string{}
	for _, item := range items {
		if item = strings.TrimSpace(item); item != "" {
			tidy = append(tidy, item)
		}
	}
	return tidy
}
