package httpapi

import (
	"strings"
	"testing"

	"crows.example/crows"
)

func TestANilListIsWrittenAsAnEmptyOne(t *testing.T) {
	var got strings.Builder
	shared := []crows.Crow{{Name: "Wren"}}
	type crowList struct {
		Crows []crows.Crow `json:"crows"`
	}
	if err := jsonFormat.Marshal(&got, &crowList{shared}); err != nil {
		t.Fatal(err)
	}
	if want := `{"crows":[{"name":"Wren","prompt":"","strengths":[]}]}` + "\n"; got.String() != want {
		t.Errorf("got %s, want %s", &got, want)
	}
	if shared[0].Strengths != nil {
		t.Error("writing changed what was written")
	}
}
