package accounting

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"jobcoach/internal/text"
)

var jobKey = text.Pattern(`"(\d+(?:\[\d*\])?(?:\.[\w.@:-]+)?)"\s*:\s*\{`)

// readQstatJSON splits the jobs by their ids, not by brackets: qstat does not
// escape all that a user's variables hold, and one job would spoil the rest.
func readQstatJSON(s *source) {
	var record pendingRecord
	var id string
	read := func(content []byte) error {
		attributes, err := jsonAttributes(content)
		if err != nil {
			return fmt.Errorf("job %s: %w", text.Clip(id, 60), err)
		}
		return s.deliverSaved(id, attributes)
	}
	for line := range s.lines() {
		for strings.Contains(line, "{") {
			m := jobKey().FindStringSubmatchIndex(line)
			if m == nil {
				break
			}
			record.add(line[:m[0]])
			s.finish(&record, read)
			record.begin(s.line)
			record.add("{")
			id = line[m[2]:m[3]]
			line = line[m[1]:]
		}
		record.add(line + "\n")
	}
	if s.failure == nil {
		s.finish(&record, read)
	}
}

// jsonAttributes gives nested values the dotted names of the text form.
func jsonAttributes(content []byte) (map[string]string, error) {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil {
		return salvage(string(content))
	}
	attributes := map[string]string{}
	for name, value := range fields {
		if group, isGroup := value.(map[string]any); isGroup {
			for member, value := range group {
				attributes[name+"."+member] = fmt.Sprint(value)
			}
		} else if value != nil {
			attributes[name] = fmt.Sprint(value)
		}
	}
	return attributes, nil
}

var jsonLine = text.Pattern(`^(\s*)"([\w.-]+)"\s*:\s*(.*?),?\s*$`)

// salvage reads invalid JSON by its layout: a value on each line, and a group's
// members indented further than the job's own.
func salvage(content string) (map[string]string, error) {
	attributes := map[string]string{}
	indent := ""
	group := ""
	closed := false
	for line := range strings.Lines(content) {
		m := jsonLine().FindStringSubmatch(line)
		if m == nil {
			if before, _, ok := strings.Cut(line, "}"); ok && strings.TrimSpace(before) == "" && len(before) < len(indent) {
				closed = true
			}
			continue
		}
		name, value := m[2], m[3]
		if len(attributes) == 0 {
			indent = m[1]
		}
		switch {
		case m[1] == indent:
			group = name + "."
			closed = false
		case len(m[1]) > len(indent):
			name = group + name
		default:
			continue
		}
		if json.Unmarshal([]byte(value), &value) != nil {
			value = strings.Trim(value, `"`)
		}
		if _, seen := attributes[name]; !seen {
			attributes[name] = value
		}
	}
	if !closed {
		return nil, errors.New("its record is cut short, or is not valid JSON")
	}
	return attributes, nil
}
