package fault

import (
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"crows.example/crows"
)

// Transport sorts a failure to reach the server, or to go on reading from it.
func (c Call) Transport(err error) *crows.Fault {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	u, badURL := url.Parse(c.BaseURL)
	if badURL != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return c.fault(crows.FaultFinal, "the base URL is not a web address", "Set it to one that starts with http:// or https://.")
	}
	operation, _ := errors.AsType[*net.OpError](err)
	_, noName := errors.AsType[*net.DNSError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, http.ErrSchemeMismatch):
		return c.fault(crows.FaultFinal, u.Host+" does not speak HTTPS", "Start the base URL with http://.")
	case badCertificate:
		return c.fault(crows.FaultFinal, err.Error(), "Have this machine trust the certificate of "+u.Host+", or correct the base URL.")
	case noName:
		return c.fault(crows.FaultPassing, "the host "+u.Hostname()+" cannot be found", "Check the base URL and this machine's network.")
	case operation != nil && operation.Op == "dial":
		return c.fault(crows.FaultPassing, "nothing answers at "+u.Host+" ("+operation.Err.Error()+")", "Start the model server, or correct the base URL.")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return c.Unfinished()
	default:
		return c.fault(crows.FaultPassing, "the connection to "+u.Host+" failed: "+err.Error(), unfinishedAdvice)
	}
}

const unfinishedAdvice = "If it goes on, look at the model server's log and at any proxy in between."

// Unfinished is for a stream that ended before the reply did.
func (c Call) Unfinished() *crows.Fault {
	return c.fault(crows.FaultPassing, "the reply broke off before its end", unfinishedAdvice)
}

// Garbled is for an event that cannot be read.
func (c Call) Garbled() *crows.Fault {
	return c.fault(crows.FaultPassing, "the reply had a part that is not in the provider's format", unfinishedAdvice)
}

// NotAModel is for a success that is no reply, such as a web page.
func (c Call) NotAModel() *crows.Fault {
	return c.fault(crows.FaultFinal, "the server did not answer as a model server does", c.addressAdvice())
}

// Silent is for a call that made no progress for so long.
func (c Call) Silent(wait time.Duration) *crows.Fault {
	return c.fault(crows.FaultPassing, "the model sent nothing for "+wait.String(), "If it is just slow, raise idle_timeout for this provider in crows.yaml.")
}

// Endless is for a response that is too large to read even a part of.
func (c Call) Endless() *crows.Fault {
	return c.fault(crows.FaultFinal, "the reply went on far past its limit", "Change max_tokens_field for this provider in crows.yaml.")
}

// LostCall is for a reply that meant to call a tool, and names none.
func (c Call) LostCall() *crows.Fault {
	return c.fault(crows.FaultPassing, "the model began a call of a tool, but the call did not arrive", badCallAdvice)
}

// GivenUp is for a reply that the provider ended before the model did.
func (c Call) GivenUp(reason string) *crows.Fault {
	return c.fault(crows.FaultPassing, "the provider gave the reply up ("+reason+")", unfinishedAdvice)
}

// Each provider has its own words for the reasons that a reply ends.
var (
	filtered = []string{"content_filter", "content_filtered", "refusal", "safety", "recitation", "prohibited_content", "blocklist", "spii", "sensitive", "guardrail_intervened"}
	// givenUp are parts of a reason.
	givenUp    = []string{"error", "abort", "fail", "cancel", "interrupt", "timeout", "incomplete", "malformed", "insufficient", "repetition", "pause_turn", "function_call_filter", "unexpected_tool_call"}
	outOfRoom  = []string{"model_context_window_exceeded", "model_length"}
	atItsLimit = []string{"length", "max_tokens", "max_output_tokens", "max_completion_tokens"}
)

// Truncates reports whether a reason for stopping is the limit on the reply's length.
func Truncates(reason string) bool { return slices.Contains(atItsLimit, strings.ToLower(reason)) }

// Ending sorts the reason that a model gave for stopping; nil means that its reply stands. The
// refusal is the model's own explanation, if it gave one.
func (c Call) Ending(reason, refusal string) *crows.Fault {
	reason, _, _ = strings.Cut(strings.ToLower(reason), ":") // Gemini adds a category
	switch {
	case refusal != "", slices.Contains(filtered, reason):
		return c.fault(crows.FaultRefused, cmp.Or(refusal, "the provider's content filter stopped the reply"), refusalAdvice)
	case holdsAny(reason, givenUp):
		return c.GivenUp(reason)
	case slices.Contains(outOfRoom, reason):
		return c.fault(crows.FaultOverflow, "the model's context filled up before the reply's end", overflowAdvice)
	default:
		return nil
	}
}
