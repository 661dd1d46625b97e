package workflow

import (
	"testing"

	"crows.example/crows/internal/rules/cite"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/testkit/want"
)

func TestJoinedResultsOfOneTableKeepTheirQueries(t *testing.T) {
	draft := func(query string) record.Message {
		return record.Message{Body: "So [1].", Citations: []record.Citation{{N: 1, Path: "a.csv", Query: query}}}
	}
	joined := Join(record.Step{File: "a.md"}, []record.Message{draft("SELECT 1"), draft("SELECT 2")}, nil)
	want.Holds(t, cite.Listed(joined.Body, joined.Citations), "So [2].", "[1] a.csv: SELECT 1", "[2] a.csv: SELECT 2")
}
