package model

import (
	"errors"
	"regexp"
	"strconv"

	"crows.example/crows"
)

var (
	// aboutLimit matches a refusal that a lower limit on the reply may lift. The second kind counts the
	// limit toward a minute's tokens.
	aboutLimit = regexp.MustCompile(`(?i)max_?(completion_|output_?)?tokens|request too large for`)
	// aboutOneCall matches a refusal whose figures hold for this prompt or this balance only.
	aboutOneCall = regexp.MustCompile(`(?i)input|prompt|context|afford`)
	// tokenCount leaves out statuses and dates.
	tokenCount = regexp.MustCompile(`(?:^|[^\w-])(\d{4,7})(?:$|[^\w-])`)
)

// lowerLimit gives the limit to ask with again, if the server turned a request away for its limit
// on the reply, and else 0. That is the model's most where the server names it, and else fallback.
func (x *Exchange) lowerLimit(err error, limit, fallback int) (lower int, isModelsMost bool) {
	fault, ok := errors.AsType[*crows.Fault](err)
	if !ok || x.status/100 != 4 || fault.Kind != crows.FaultFinal && fault.Kind != crows.FaultOverflow {
		return 0, false
	}
	quotesLimit := false
	for _, match := range tokenCount.FindAllStringSubmatch(fault.Message, -1) {
		count, _ := strconv.Atoi(match[1])
		if quotesLimit = quotesLimit || count == limit; count < limit {
			lower = max(lower, count)
		}
	}
	switch {
	case !quotesLimit && !aboutLimit.Match(x.complaint):
		return 0, false
	case lower > 0 && fault.Kind == crows.FaultFinal && !aboutOneCall.MatchString(fault.Message):
		return lower, true
	case fallback < limit:
		return fallback, false
	default:
		return 0, false
	}
}
