package hooks

import (
	"strings"
	"testing"
)

func TestALongKeyIsNotSpelledForEachRepeat(t *testing.T) {
	const object = `{"node_id":"a"}`
	payload := `{"` + strings.Repeat("k", 10_000) + `":` + object + `,"list":[` + strings.Repeat(object+",", 100) + object + `]}`
	if trimmed := trimPayload([]byte(payload), 1<<30); len(trimmed) > 2*len(payload) {
		t.Errorf("%d bytes became %d", len(payload), len(trimmed))
	}
}

func BenchmarkManyRepeatsOfALargeObject(b *testing.B) {
	payload := []byte(`[{"node_id":"a"` + strings.Repeat(`,"k":1`, 3000) + `}` + strings.Repeat(`,{"node_id":"a"}`, 3000) + `]`)
	for b.Loop() {
		trimPayload(payload, 1<<30)
	}
}
