//go:build unix

package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"crows.example/crows"
)

// onRealModel also reads CROWS_TEST_PROVIDER, a preset such as ollama, and CROWS_TEST_API_KEY.
func onRealModel(t *testing.T, env ...string) (in *install, model string) {
	url, model := os.Getenv("CROWS_TEST_MODEL_URL"), os.Getenv("CROWS_TEST_MODEL")
	if url == "" || model == "" {
		t.Skip("set CROWS_TEST_MODEL_URL and CROWS_TEST_MODEL to run this on a real model")
	}
	return newInstall(t, url, append(env, "CROWS_MODEL="+model, "CROWS_API_KEY="+os.Getenv("CROWS_TEST_API_KEY"),
		"CROWS_PROVIDER="+cmp.Or(os.Getenv("CROWS_TEST_PROVIDER"), "openai"),
		"CROWS_MAX_CROWS_IN_FLIGHT=1", "CROWS_TURN_TIMEOUT=20m")...).built(), model
}

func TestRealModel(t *testing.T) {
	in, model := onRealModel(t, "CROWS_MAX_REPLY_TOKENS=200")
	in.start("nest", "edit", "general", "--members", "Hugin,Munin,Soot").exits(0)
	in.serve()

	ask := func(command, text string) []crows.Message {
		p := in.start(command, "--fresh", "--json", text)
		var thread crows.Thread
		if code := p.end(); code != 0 || json.Unmarshal([]byte(p.said), &thread) != nil {
			t.Errorf("%s: exit code %d: %s", command, code, &p.stderr)
		}
		return thread.Replies
	}
	relay := ask("ask", "@Quill get Hugin to draft the tagline for our bakery in Ghent")
	conspiracy := ask("conspire", "Should a small bakery open on Sundays? Answer in two sentences.")
	t.Logf("on %s:\n%s", model, in.start("log").exits(0).said)

	if n := len(relay); n < 2 || relay[0].Author != crows.Quill || relay[0].To != "Hugin" || relay[n-1].Author != "Hugin" || relay[n-1].Kind != crows.Deliver {
		t.Error("the relay is not Quill's request to Hugin and then Hugin's deliver")
	}
	var answered []string
	for _, m := range conspiracy {
		if m.Stall == "" {
			answered = append(answered, m.Author)
		}
	}
	if slices.Sort(answered); !slices.Equal(answered, []string{"Hugin", "Munin", "Soot"}) {
		t.Errorf("the conspiracy was answered by %v", answered)
	}
}
