package cli

import (
	"errors"

	"crows.example/crows"
	"crows.example/crows/internal/rules/review"
	"crows.example/crows/internal/rules/workflow"
)

// The values of --format.
const asGitHub, asSARIF = "github", "sarif"

// checkFormat refuses a --format that some steps give nothing for, before any model is paid.
func checkFormat(format string, steps []crows.Step) error {
	switch {
	case format != "" && format != asGitHub && format != asSARIF:
		return misuse("--format is %q; use github or sarif", excerpt(format, 60))
	case format != "" && !workflow.ReviewsCode(steps):
		return misuse("--format %s prints findings in code, and this workflow gives none; run review or a copy of it, or use --json", format)
	default:
		return nil
	}
}

// printFindings prints nothing for a review that has stalled, which must not pass for one that found nothing.
func (a *app) printFindings(format string, ending crows.Message) error {
	switch report := review.ReportOf(ending); {
	case ending.Stall != "":
		return nil
	case report == nil:
		return errors.New("the run has no findings to print; start it anew")
	case format == asSARIF:
		return a.out.PrintJSON(report.SARIF(), "  ")
	default:
		a.out.Printf("%s", report.GitHub())
		return a.out.Err()
	}
}
