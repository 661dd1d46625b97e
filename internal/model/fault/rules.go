package fault

import (
	"slices"
	"strings"

	"crows.example/crows"
)

// rule sorts the errors that have one of its statuses or one of its phrases, and meet its condition.
type rule struct {
	statuses []int
	phrases  []string // in lower case, anywhere in the body
	when     func(Call, report) bool
	kind     crows.FaultKind // FaultFinal unless it is set
	advice   string
}

func (r rule) fits(c Call, e report) bool {
	always := r.statuses == nil && r.phrases == nil
	return (always || slices.Contains(r.statuses, e.status) || e.says(r.phrases...)) && (r.when == nil || r.when(c, e))
}

func (r report) says(phrases ...string) bool { return holdsAny(r.all, phrases) }

func holdsAny(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// mayPass reports whether the status leaves hope for the same call.
func mayPass(_ Call, r report) bool {
	return r.status == 0 || r.status == 408 || r.status == 409 || r.status == 429 || r.status >= 500
}

func cannotPass(c Call, r report) bool { return !mayPass(c, r) }

// rules are tried in order. Money comes before rate limits, which share its status, and rate limits
// before overflow, whose words they sometimes share. The exceptions to each stand before it.
var rules = []rule{
	{
		// First, since the body quotes what the model wrote, in which any words may stand.
		phrases: []string{"tool_use_failed", "output_parse_failed"},
		kind:    crows.FaultPassing,
		advice:  badCallAdvice,
	},
	{
		phrases: []string{"in_flight_budget_exhausted"},
		kind:    crows.FaultPassing,
		advice:  "If it goes on, add credit, or set max_in_flight for this provider in crows.yaml.",
	},
	{
		// Codes only: Gemini's passing rate limit has the very words of OpenAI's empty balance.
		statuses: []int{402},
		phrases: []string{"insufficient_quota", "credit_balance_exhausted", "_spend_limit_exceeded", "organization_usage_limit_exceeded",
			"_spend_limit_reached", "billing_hard_limit_reached", "credit balance is too low", "specified api usage limits"},
		advice: "Add credit or raise the spending limit at the provider.",
	},
	{
		phrases: []string{"perday", "models-per-day"},
		when:    func(_ Call, r report) bool { return r.status == 429 },
		advice:  "The provider's daily quota is used up; wait for tomorrow, raise it, or use another model.",
	},
	{
		phrases: []string{"request too large for"},
		kind:    crows.FaultOverflow,
		advice:  "One call is more than your tokens a minute at the provider; raise that limit, or lower context_tokens and max_reply_tokens.",
	},
	{
		statuses: []int{429},
		phrases:  []string{"rate_limit", "rate limit", "slow_down", "throttl"},
		when:     mayPass,
		kind:     crows.FaultPassing,
		advice:   "If it goes on, set requests_per_minute or max_in_flight for this provider in crows.yaml.",
	},
	{
		statuses: []int{401},
		when:     func(c Call, _ report) bool { return len(c.Secrets) == 0 },
		advice:   "This server wants a key; give one when you connect the model, or set CROWS_API_KEY.",
	},
	{
		statuses: []int{401},
		phrases:  []string{"invalid_api_key", "api_key_invalid", "api key not valid", "valid api key", "api key expired"},
		advice:   "The provider does not accept the API key; check that it is whole, still valid and meant for this provider.",
	},
	{
		// The calls that llama.cpp serves at once share one context, so this one may well fit alone.
		phrases: []string{"context size has been exceeded"},
		kind:    crows.FaultPassing,
		advice:  "If it goes on, set max_in_flight to 1 for this provider in crows.yaml, and context_tokens to the server's context.",
	},
	{
		statuses: []int{413},
		phrases: []string{"context_length_exceeded", "maximum context length", "exceeds the context window", "prompt is too long",
			"exceed context limit", "exceeds the maximum number of tokens", "maximum allowed input length", "exceed_context_size_error",
			"exceeds the available context size", "longer than the context length", "greater than the context length", "prompt too long",
			"context length of only", "longer than the maximum model length",
			"maximum prompt length", "reduce the length of the messages"},
		kind:   crows.FaultOverflow,
		advice: overflowAdvice,
	},
	{
		phrases: []string{"input token count"},
		when:    func(_ Call, r report) bool { return r.says("exceeds the maximum") },
		kind:    crows.FaultOverflow,
		advice:  overflowAdvice,
	},
	{
		phrases: []string{"content_filter", "_policy_violation", "bio_policy", "was flagged", "flagged_input"},
		when:    cannotPass,
		kind:    crows.FaultRefused,
		advice:  refusalAdvice,
	},
	{
		phrases: []string{"data_residency_mismatch"},
		advice:  "Set the base URL to the provider's address for your project's region.",
	},
	{
		phrases: []string{"invalid_function_parameters", "invalid schema for function", "array schema missing items", "input_schema", "'tools': array too long"},
		when:    cannotPass,
		advice:  "The provider refuses one of this crow's tools, or their number; give the crow only those that it needs, as server/tool.",
	},
	{
		phrases: []string{"function tools with reasoning_effort", "only supported in v1/responses"},
		advice:  "Set api to responses for this provider in crows.yaml.",
	},
	{
		phrases: []string{"anthropic-workspace-id"},
		when:    cannotPass,
		advice:  "Set anthropic-workspace-id under headers for this provider in crows.yaml.",
	},
	{
		phrases: []string{"does not support tool", "support tool use", "does not support function call", "function calling is not enabled",
			"tools is not supported", "tools are not supported", "'tools' is not supported", "tool calling is not supported", "`tool calling` is not supported",
			"unsupported param: tools", "argument supplied: tools", "requires --jinja", "enable-auto-tool-choice"},
		when:   func(c Call, _ report) bool { return c.Tools },
		kind:   crows.FaultNoTools,
		advice: "Use a model and a server that take tools, or remove this crow's tools.",
	},
	{
		phrases: []string{"image", "patches after processing", "vision model", "multimodal", "multi-modal", "content must be a string", "expected a string"},
		when:    func(c Call, r report) bool { return c.Images && r.status != 403 && r.status <= 501 },
		kind:    crows.FaultNoImages,
		advice:  "Use a model that can see, or leave the image out.",
	},
	{
		phrases: []string{"invalid json schema", "json schema conversion failed"},
		advice:  "The server cannot use the schema of a tool or of the reply; make it simpler.",
	},
	{
		phrases: []string{"not support embedding"},
		advice:  EmbeddingAdvice,
	},
	{
		phrases: []string{"use 'max_completion_tokens'"},
		when:    cannotPass,
		advice:  "Set max_tokens_field to max_completion_tokens for this provider in crows.yaml.",
	},
	{
		phrases: []string{"max_tokens", "max_completion_tokens"},
		when:    cannotPass,
		advice:  "Lower max_reply_tokens, or change max_tokens_field, for this provider in crows.yaml.",
	},
	{
		phrases: []string{"max_output_tokens"},
		when:    cannotPass,
		advice:  "Lower max_reply_tokens for this provider in crows.yaml.",
	},
	{
		phrases: []string{"temperature"},
		when:    cannotPass,
		advice:  "Remove the temperature from this crow's settings.",
	},
	{
		phrases: []string{"roles must alternate", "system role not supported"},
		advice:  "This model's chat template takes no system prompt; give the server a template that does, or use another model.",
	},
	{
		phrases: []string{"model"},
		when:    func(c Call, r report) bool { return c.Model == "" && !c.Listing && cannotPass(c, r) },
		advice:  "No model is named; set CROWS_MODEL, or model in crows.yaml.",
	},
	{
		phrases: []string{"deploymentnotfound"},
		advice:  "Azure has no deployment {model}; set the model to your deployment's name.",
	},
	{
		when:   unknownModel,
		advice: "The provider has no model {model} for you; check the name against its list, and on a local server pull or load it first.",
	},
	{
		statuses: []int{404, 405, 501},
		phrases:  []string{"operationnotsupported", "not supported with the responses api"},
		when:     func(c Call, _ report) bool { return c.ResponsesAPI },
		advice:   "If the server or the model has no Responses API, set api to chat for this provider in crows.yaml. {address}",
	},
	{
		statuses: []int{404, 405},
		phrases:  []string{"unexpected endpoint or method"},
		advice:   "{address}",
	},
	{
		statuses: []int{403},
		advice:   "Check that the key may use this model, from this place.",
	},
	{
		when:   mayPass,
		kind:   crows.FaultPassing,
		advice: "If it goes on, look at the provider's status page or the model server's log.",
	},
}

// EmbeddingAdvice is for a server that gives no vectors.
const EmbeddingAdvice = "Check that the model makes embeddings, and that the server was started to serve them."

const (
	overflowAdvice = "Set context_tokens to no more than the context that the model really has."
	badCallAdvice  = "If it goes on, give this crow fewer tools or a stronger model."
	refusalAdvice  = "Put the request in other words, or ask a crow with another model."
)

func unknownModel(c Call, r report) bool {
	aboutModel := strings.Contains(strings.ToLower(r.message), "model") || c.Model != "" && strings.Contains(r.message, "for "+c.Model)
	missing := r.status == 404 || r.says("not found", "not exist", "no such model", "unknown model", "invalid model", "not a valid model")
	return !c.Listing && r.status < 500 && (r.says("model_not_found") || aboutModel && missing)
}

// addressAdvice is for a server that answers, but not as a model server would.
func (c Call) addressAdvice() string {
	base := strings.TrimRight(c.BaseURL, "/")
	switch trimmed, hasV1 := strings.CutSuffix(base, "/v1"); {
	case c.MessagesAPI && hasV1:
		return "Anthropic's base URL has no /v1; try " + trimmed + "."
	case !c.MessagesAPI && !strings.Contains(base, "/v1"):
		return "A base URL usually ends in /v1; try " + base + "/v1."
	default:
		return "Check that " + base + " is the provider's base URL, and that the right provider is chosen."
	}
}
