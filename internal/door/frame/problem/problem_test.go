package problem_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
)

func TestEveryCodeOfTheFlockHasAStatus(t *testing.T) {
	source, err := os.ReadFile("../../../rules/refusal/refusal.go")
	codes := regexp.MustCompile(`Code = "(\w+)"`).FindAllSubmatch(source, -1)
	if len(codes) == 0 {
		t.Fatalf("found no codes: %v", err)
	}
	for _, code := range codes {
		if problem.New(crows.Code(code[1]), "").Status == 500 {
			t.Errorf("%s has no status", code[1])
		}
	}
}

func TestOf(t *testing.T) {
	for err, want := range map[error]string{
		fmt.Errorf("posting: %w", &crows.Error{Code: crows.CodeDiskFull, Message: "100% full"}): "507 disk_full",
		context.Canceled:   "503 unavailable",
		errors.New("oops"): "500 internal",
	} {
		if p := problem.Of(err); fmt.Sprint(p.Status, " ", p.Code) != want {
			t.Errorf("%v: got %+v, want %s", err, p, want)
		}
	}
}
