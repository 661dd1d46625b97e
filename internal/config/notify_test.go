package config

import (
	"testing"

	"crows.example/crows/internal/nest/notice"
	"crows.example/crows/internal/nest/unattended"
	"crows.example/crows/internal/testkit/want"
)

func TestNotify(t *testing.T) {
	c := mustLoad(t, "\ufeffnotify:\r\n  - {url: \"https://example.org/a?b\", secret: whsec_Y2F3, nests: ops, on: [Stalled, approval]}\r\n  - url: ${SLACK}\r\n    format: Slack\r\n",
		variables{"SLACK": "https://example.org/slack"})
	want.Equal(t, "addresses", c.Notify, []notice.Address{
		{URL: "https://example.org/a?b", Format: "json", Key: []byte("caw"), Nests: []string{"ops"}, On: []unattended.Occasion{unattended.OnStalled, unattended.OnApproval}},
		{URL: "https://example.org/slack", Format: "slack"},
	})
	for file, words := range map[string]string{
		"notify: https://example.org/secret":                        "must be a list",
		"notify: [https://example.org/secret]":                      "- url:",
		"notify: [{url: example.org/secret}]":                       "notify[1] needs a url",
		"notify: [{url: '${UNSET}'}]":                               "UNSET, which is not set",
		"notify: [{url: 'http://a/secret', format: slak}]":          "did you mean slack?",
		"notify: [{url: 'http://a/secret', on: [stall]}]":           "did you mean stalled?",
		"notify: [{url: 'http://a/secret', nest: ops}]":             "did you mean nests?",
		"notify: [{url: 'http://a/secret', secret: 'a secret, 1'}]": "whsec_",
	} {
		_, err := load(t, file, nil, Flags{})
		if err == nil {
			t.Fatalf("%s was taken", file)
		}
		want.Holds(t, err.Error(), words, "!/secret", "!a secret")
	}
}
