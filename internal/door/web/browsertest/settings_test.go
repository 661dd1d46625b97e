package browsertest

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/modeltest"
)

func (s *site) settings() string {
	text, _ := os.ReadFile(filepath.Join(s.env["CROWS_HOME"], "crows.yaml")) // no file holds nothing
	return string(text)
}

func (s *site) wantSettings(want string) {
	s.t.Helper()
	if got := s.settings(); got != want {
		s.t.Fatalf("crows.yaml is\n%s\nwant\n%s", got, want)
	}
}

func TestADeadAddressIsNotSavedAndATestCanBeCancelled(t *testing.T) {
	t.Parallel()
	s, dead := newSite(t), httptest.NewServer(nil)
	model := s.withoutModel()
	model.Script(modeltest.Anyone, modeltest.Reply{Gate: make(chan struct{})})
	dead.Close()
	b := s.start().open("/")
	b.fill("Base URL", model.URL)
	b.fill("Model", "m")
	b.click("Save and use")
	model.Await(1)
	b.click("Cancel")
	b.gone(".trial")

	b.fill("Base URL", dead.URL+"/v1")
	b.click("Save and use")
	b.see(".trial .problem", "127.0.0.1")
	s.wantSettings("")
	b.click("Keep it without a test")
	b.see(".toast", "untested")
}

func TestASecondProviderLeavesTheFirstAndItsKey(t *testing.T) {
	t.Parallel()
	s, axe, second := newSite(t), axeSource(t), modeltest.New(t)
	first := s.withoutModel()
	s.configure("# mine\nprovider: vllm\nbase_url: " + first.URL + "\napi_key: sk-first-secret\nmodel: m\n")
	b := s.start().open("/model")
	stale := b.another("/model")
	stale.click("Edit: vllm")

	b.click("Add a provider")
	b.click("Ollama")
	b.fill("Base URL", second.URL)
	b.fill("Model", "small")
	b.click("Test")
	b.see(".success", "small answered")
	b.inspect(axe, "add-provider")
	b.click("Save")
	b.click("Make default: ollama")
	b.see(".provider:first-child", "ollama")
	b.click("Test: vllm")
	b.see(".success", "m answered")
	b.inspect(axe, "providers")
	s.ask(crows.Post{Body: "@Hugin hi"})
	if key := first.Calls()[0].Header.Get("Authorization"); key != "Bearer sk-first-secret" || len(first.Calls()) != 1 {
		t.Errorf("the first got %d calls, with the key %q", len(first.Calls()), key)
	}

	b.click("Edit: vllm")
	b.fill("Model", "large")
	b.click("Save")
	b.see(".provider", "large")
	stale.fill("API key", "sk-next-secret")
	stale.click("Save")
	stale.see(".provider", "large")
	stale.check("!document.body.outerHTML.includes('-secret')")
	ollama := "  ollama:\n    preset: ollama\n    base_url: " + second.URL + "\n    model: small\n"
	s.wantSettings("# mine\nprovider: ollama\nproviders:\n  vllm:\n    preset: vllm\n    base_url: " + first.URL + "\n    api_key: sk-next-secret\n    model: large\n" + ollama)

	b.click("Remove: vllm")
	b.click("Remove")
	b.until("all('.provider').length === 1")
	s.wantSettings("# mine\nprovider: ollama\nproviders:\n" + ollama)
}

func TestLimitsAndPricesHoldAtOnceAndUsageIsExact(t *testing.T) {
	t.Parallel()
	s, axe := newSite(t), axeSource(t)
	s.env["CROWS_BASE_URL"], s.env["CROWS_MAX_ROUNDS"] = modeltest.New(t).URL, "2"
	s.start().ask(crows.Post{Body: "@Hugin hi"})
	b := s.open("/usage")
	b.see(".today", "No price")
	b.click("Set prices")
	b.see(".hint", "Fixed by CROWS_MAX_ROUNDS")
	b.check("control('Max rounds').disabled")

	s.configure("guardrails:\n  max_hops: 7 # by hand\n")
	b.fill("Daily tokens", "lots")
	b.fill("Input", "1.234")
	b.fill("Output", "15")
	b.click("Save")
	b.see("[role=alert]", "whole number")
	b.inspect(axe, "limits")
	b.fill("Daily tokens", "123,456")
	b.click("Save")
	b.see(".toast", "Saved")
	b.check("control('Max hops').value === '7'")
	s.wantSettings("guardrails:\n  max_hops: 7 # by hand\n  daily_tokens: 123,456\nprices:\n  scripted:\n    input: 1.234\n    output: 15\n")

	s.ask(crows.Post{Body: "@Hugin again"})
	b.click("Usage")
	b.see(".notice", "1 call in this period had no price")
	b.see(".today", "At least 0.0053638")
	b.see(".today", "2,000 1% of 123,456")
	b.clickOn("seen('summary')")
	b.inspect(axe, "usage-unpriced")

	s.configure("guardrails:\n  max_hop: 1\n")
	b.click("Model")
	b.see(".settings-problem", "line 2: unknown key")
	b.see(".notice", "fixed by CROWS_BASE_URL and CROWS_MODEL")
	b.inspect(axe, "bad-file")
	b.click("Edit")
	b.check("control('Base URL').disabled && control('Model').disabled")
	b.press("Escape")
	s.configure("guardrails:\n  max_hops: 1\n")
	b.click("Limits")
	b.until("control('Max hops').value === '1' && !seen('.settings-problem')")
}

func TestAClustersSettingsAreOnlyShown(t *testing.T) {
	s := startSite(t)
	// What a server on PostgreSQL answers.
	s.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/providers") && !strings.HasSuffix(r.URL.Path, "/v1/limits") {
			next.ServeHTTP(w, r)
			return
		}
		own := httptest.NewRecorder()
		next.ServeHTTP(own, r)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(bytes.Replace(own.Body.Bytes(), []byte(`"editable":true`), []byte(`"editable":false`), 1))
	})
	b := s.open("/model")
	b.see(".rows", "scripted")
	b.see(".notice", "each server’s own")
	b.check("!control('Edit') && !control('Add a provider')")
	b.click("Limits")
	b.until("control('Max hops').matches(':disabled') && !control('Save')")
}
