package extract

import (
	"strings"
	"testing"
)

func TestNoPassageEndsWithinARowOfAPDF(t *testing.T) {
	const row = "Item: Flour. Paid by card | Out: 310.00"
	_, passages, err := Passages(t.Context(), "a.pdf", []byte("%PDF-1.7"), pdfOf("March\n"+strings.Repeat(row+"\n", 60)+"The end"))
	rows := 0
	for _, p := range passages {
		rows += strings.Count(p.Text, row)
	}
	if rows != 60 || len(passages) < 2 || !strings.HasSuffix(passages[len(passages)-1].Text, "The end") {
		t.Errorf("got %d whole rows in %q, %v", rows, passages, err)
	}
}
