package llm

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// Opaque holds the fields of a model's message or call that only its server understands, such as
// Gemini's thought signatures and DeepSeek's reasoning. They go back to it unchanged.
type Opaque map[string]json.RawMessage

type object = map[string]any

// add takes in a message, or a streamed piece of one, without the fields that are named.
// Pieces of text and of lists are joined.
func (o *Opaque) add(piece Opaque, known ...string) {
	for name, value := range piece {
		if slices.Contains(known, name) || string(value) == "null" {
			continue
		}
		if *o == nil {
			*o = Opaque{}
		}
		(*o)[name] = joinJSON((*o)[name], value)
	}
}

func joinJSON(start, next json.RawMessage) json.RawMessage {
	switch {
	case len(start) == 0 || start[0] != next[0]:
		return next
	case next[0] != '"' && len(bytes.TrimSpace(next[1:])) == 1:
		return start // Nothing but the closing mark follows.
	case next[0] == '"':
		return append(start[:len(start)-1], next[1:]...)
	case next[0] == '[' && len(bytes.TrimSpace(start[1:])) > 1:
		start[len(start)-1] = ','
		return append(start, next[1:]...)
	}
	return next
}

// restore puts the fields into a message or a call.
func (o Opaque) restore(to object, d dialect) object {
	for name, value := range o {
		if !slices.Contains(d.refusedFields, name) {
			to[name] = value
		}
	}
	return to
}

func (r Request) opaqueNames() (names []string) {
	for _, m := range r.Messages {
		names = slices.AppendSeq(names, maps.Keys(m.Opaque))
		for _, call := range m.Calls {
			names = slices.AppendSeq(names, maps.Keys(call.Opaque))
		}
	}
	return names
}
