package cli

import (
	"strings"
	"testing"

	"crows.example/crows"
)

func TestDoctorSaysWhenToolsFillTheContext(t *testing.T) {
	offered := []crows.Tool{{Description: strings.Repeat("caw ", 10_000)}}
	for _, c := range []struct {
		context, window int
		says            string
		fails           bool
	}{
		{16_000, 0, "fills the context", true},
		{16_000, 200_000, "leaves little", false},
		{35_000, 0, "1 tool", false},
	} {
		found, err := weighTools(crows.Crow{Name: "Wren"}, offered, crows.Provider{ContextTokens: c.context, WindowTokens: c.window, MaxReplyTokens: 4000})
		if err != nil {
			found = err.Error()
		}
		advised := strings.Contains(found, "crow set Wren --tools") && strings.Contains(found, "to 35000")
		if (err != nil) != c.fails || !strings.Contains(found, c.says) || advised != (c.context < 35_000) {
			t.Errorf("with %d of %d: %q, failed: %t", c.context, c.window, found, err != nil)
		}
	}
}
