package httpapi

import (
	"strings"
	"testing"

	"crows.example/crows"
)

func TestANilListIsWrittenAsAnEmptyOne(t *testing.T) {
	var got strings.Builder
	if err := jsonFormat.Marshal(&got, crowList{[]crows.Crow{{Name: "Wren"}}}); err != nil {
		t.Fatal(err)
	}
	if want := `{"crows":[{"name":"Wren","prompt":"","strengths":[]}]}` + "\n"; got.String() != want {
		t.Errorf("got %s, want %s", &got, want)
	}
}
