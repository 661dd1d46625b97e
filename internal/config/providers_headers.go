package config

import (
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

var (
	// ownHeaders say how a request travels, which is not a provider's setting to change.
	ownHeaders = []string{"Accept-Encoding", "Connection", "Content-Length", "Content-Type", "Host", "Transfer-Encoding"}
	// keyHeaders are those in which a provider may take its key.
	keyHeaders = []string{"Api-Key", "Authorization", "X-Api-Key", "X-Goog-Api-Key"}
)

// readHeaders never quotes a value, nor a wrong name, which by a common slip holds the value.
func (p *Provider) readHeaders(s setting) error {
	p.headers = map[string]string{}
	return s.each(http.CanonicalHeaderKey, func(name string, value setting) error {
		name, text := http.CanonicalHeaderKey(name), strings.TrimSpace(value.text)
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return value.errorf("%s has a name that no header can have; write each as Name: value, with a space after the colon", s.name)
		case slices.Contains(ownHeaders, name):
			return value.errorf("%s is set by Crows itself; remove it", value.name)
		case value.kind != scalar && value.kind != empty:
			return value.errorf("%s must be one value; put quotes around it", value.name)
		case !httpguts.ValidHeaderFieldValue(text):
			return value.errorf("%s has a line break or a control character in it; paste it again, alone", value.name)
		case text != "":
			p.headers[name] = text
		}
		return nil
	})
}

// variables gives the names of the variables whose values go to the provider.
func (p Provider) variables() []string {
	names := []string{p.keyVariable}
	for _, value := range p.headers {
		names = append(names, variablesIn(value)...)
	}
	slices.Sort(names)
	return names
}

// sentHeaders gives the headers with each ${NAME} filled in, or else a variable that cannot fill one.
func (p Provider) sentHeaders(getenv func(string) string) (headers map[string]string, unusable string) {
	headers = map[string]string{}
	for name, value := range p.headers {
		e := expander{getenv: getenv}
		if headers[name] = e.expand(value); !httpguts.ValidHeaderFieldValue(headers[name]) {
			e.unset = variablesIn(value)
		}
		unusable = slices.Max(append(e.unset, unusable)) // the same one every time
	}
	return headers, unusable
}

func (p Provider) hasKeyHeader() bool {
	return slices.ContainsFunc(keyHeaders, func(name string) bool { return p.headers[name] != "" })
}
