package words

import (
	"slices"
	"strings"
	"testing"
)

func TestSame(t *testing.T) {
	for _, pair := range [][2]string{{"Hugin", "HUGIN"}, {"Zoë", "ZOE\u0308"}, {"Straße", "STRASSE"}, {"ΟΔΟΣ", "οδος"}, {"Ｑuill", "quill"}} {
		if !Same(pair[0], pair[1]) {
			t.Errorf("%q and %q differ", pair[0], pair[1])
		}
	}
	if Same("Zoë", "Zoe") {
		t.Error("an accent makes no difference")
	}
}

// The stores keep these terms, so they must not change without a migration.
func TestIndex(t *testing.T) {
	for text, want := range map[string]string{
		"Use C++ (not Rust), use it!": "use c not rust it",
		"请Hugin看会议":                   "请 hugin 看 会 看会 议 会议",
		"नमस्ते दुनिया":               "नमस्ते दुनिया",
		strings.Repeat("é", 100):      strings.Repeat("é", 64),
	} {
		index := Index(text)
		if got := strings.Join(index, " "); got != want {
			t.Errorf("%q has the terms %q, want %q", text, got, want)
		}
		for _, term := range Terms(text) {
			if !slices.Contains(index, term) {
				t.Errorf("%q is not found by its own term %q", text, term)
			}
		}
	}
}
