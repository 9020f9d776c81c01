package llm

import (
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// dialect is what a server has taught us by its refusals. A model's name says nothing,
// since a site can deploy any model under any name. The zero value suits local servers.
type dialect struct {
	// usesCompletionLimit sends max_completion_tokens in place of max_tokens.
	usesCompletionLimit                                bool
	noTemperature, noStreamOptions, noStream, noSystem bool
	// noReasoningWithTools sends reasoning_effort "none" along with tools.
	noReasoningWithTools bool
	// usesResponses sends everything to /responses.
	usesResponses bool
	// reasons says that the model's reasoning has used up the default limit on a reply.
	reasons bool
	// refusedFields are those of its own messages that the server will not take back.
	refusedFields []string
}

var (
	wantsNoReasoning = text.Pattern(`reasoning.effort\W+to\W+none`)
	wantsResponses   = text.Pattern(`v1/responses|responses (?:api|endpoint)`)
	refusesStream    = text.Pattern(`\bstream(?:ing)?\b`)
	refusesSystem    = text.Pattern(`support\W+system\b|system (?:role|message|prompt)s? (?:is |are )?not|developer instruction`)
	refusesField     = text.Pattern(`unsupported|not (?:supported|permitted|allowed)|unknown|unrecognized|extra.forbidden`)
)

// after returns the dialect that a refusal asks for, and whether that is another one.
func (d dialect) after(refusal string, r Request) (dialect, bool) {
	refusal = strings.ToLower(refusal)
	changed := false
	learn := func(habit *bool, isAskedFor bool) {
		changed = changed || isAskedFor && !*habit
		*habit = *habit || isAskedFor
	}
	mentions := func(word string) bool { return strings.Contains(refusal, word) }
	refusesNoReasoning := d.noReasoningWithTools && mentions("reasoning_effort")
	learn(&d.noReasoningWithTools, len(r.Tools) > 0 && wantsNoReasoning().MatchString(refusal))
	learn(&d.usesResponses, !changed && (refusesNoReasoning || wantsResponses().MatchString(refusal)))
	learn(&d.usesCompletionLimit, mentions("max_completion_tokens") || mentions("max_tokens") && refusesField().MatchString(refusal))
	learn(&d.noTemperature, mentions("temperature"))
	learn(&d.noStreamOptions, r.Progress != nil && mentions("stream_options"))
	learn(&d.noStream, r.Progress != nil && !changed && refusesStream().MatchString(refusal))
	learn(&d.noSystem, refusesSystem().MatchString(refusal))
	if changed || !refusesField().MatchString(refusal) {
		return d, changed
	}
	for _, name := range r.opaqueNames() {
		if mentions(strings.ToLower(name)) && !slices.Contains(d.refusedFields, name) {
			d.refusedFields = append(slices.Clip(d.refusedFields), name)
			changed = true
		}
	}
	return d, changed
}

func (d dialect) streams(r Request) bool { return r.Progress != nil && !d.noStream && !d.usesResponses }
