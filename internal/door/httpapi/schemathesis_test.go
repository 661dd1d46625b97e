package httpapi_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"crows.example/crows/internal/testkit/crowsbin"
	"crows.example/crows/internal/testkit/sitetest"
)

// generation aims most requests at a nest, a crow and a message that exist.
const generation = `
[parameters]
"path.nest" = "general"
"path.id" = "n1m1"

[[operations]]
include-operation-id = ["deleteNest", "updateNest"]
parameters = { "path.nest" = "spare" }
`

// TestSchemathesis has generated requests sent to the real binary, which calls no model.
func TestSchemathesis(t *testing.T) {
	if os.Getenv("CROWS_TEST_INTEROP") == "" {
		t.Skip("set CROWS_TEST_INTEROP=1 to run Schemathesis")
	}
	schemathesis, err := exec.LookPath("schemathesis")
	if err != nil {
		t.Skip("schemathesis is not on PATH; pip install schemathesis")
	}
	dir := t.TempDir()
	address := serveBinary(t, dir)
	post(t, address+"/api/v1/nests", `{"name":"spare"}`)
	post(t, address+"/api/v1/nests/general/messages?wait=1m", `{"body":"@all hi","verdict":"vote","attachments":[{"name":"a.txt","data":"aGk="}]}`)
	if err := os.WriteFile(filepath.Join(dir, "schemathesis.toml"), []byte(generation), 0o600); err != nil {
		t.Fatal(err)
	}
	run := exec.CommandContext(t.Context(), schemathesis, "run", address+"/api/v1/openapi.json",
		"--header", "Authorization: Bearer "+sitetest.Token,
		"--checks", "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,response_schema_conformance",
		// These contact whatever address they are given, so they must never get a generated one.
		"--exclude-path-regex", "^/api/v1/providers/",
		"--exclude-operation-id", "streamEvents", // it never ends
		"--max-examples", "25", "--seed", "1", "--max-time", "90", "--suppress-health-check", "all", "--no-color")
	run.Dir = dir
	report, err := run.CombinedOutput()
	t.Logf("%s", report)
	if err != nil {
		t.Error(err)
	}
}

// serveBinary serves a new home until the test ends, and gives its address.
func serveBinary(t *testing.T, dir string) string {
	t.Helper()
	binary := crowsbin.Path(t)
	server := exec.CommandContext(t.Context(), binary, "serve", "--dry-run")
	server.Env = []string{"CROWS_HOME=" + filepath.Join(dir, "home"), "CROWS_ADDR=127.0.0.1:0", "CROWS_TOKEN=" + sitetest.Token}
	output, err := server.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	server.Stderr = server.Stdout
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // it was killed
	for lines := bufio.NewScanner(output); lines.Scan(); {
		t.Log(lines.Text())
		if address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(lines.Text()); address != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return address
		}
	}
	t.Fatal("the server printed no address")
	return ""
}

func post(t *testing.T, url, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+sitetest.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	wantEqual(t, url, response.StatusCode, http.StatusCreated)
}
