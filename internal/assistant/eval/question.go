package eval

import (
	"cmp"
	_ "embed" // The built-in questions.
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/text"
)

const (
	maxFileBytes = 1 << 20
	maxQuestions = 1000
	maxEarlier   = 5
)

// Question is one wording. In it, {job} and {rule} stand for an id that suits its kind.
type Question struct {
	Kind string `json:"kind"`
	Text string `json:"question"`
	// After holds the questions before it in the same conversation, which are not scored.
	After []string `json:"after"`
	// About narrows what the answer must hold.
	About string `json:"about"`
	// Program and Seconds are what a draft is for.
	Program string `json:"program"`
	Seconds int64  `json:"seconds"`
}

//go:embed questions.jsonl
var builtIn string

// Questions reads a file of JSON lines, or the built-in set for "".
func Questions(path string) ([]Question, error) {
	if path == "" {
		return parseQuestions("the built-in questions", builtIn)
	}
	content, err := text.ReadFile(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	return parseQuestions(path, content)
}

func parseQuestions(name, content string) (list []Question, _ error) {
	for i, line := range strings.Split(content, "\n") {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		q, err := parseQuestion(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		list = append(list, q)
		if len(list) > maxQuestions {
			return nil, fmt.Errorf("%s:%d: a file may hold %d questions", name, i+1, maxQuestions)
		}
	}
	if len(list) == 0 {
		return nil, fmt.Errorf("%s: the file holds no question", name)
	}
	return list, nil
}

func parseQuestion(line string) (q Question, _ error) {
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&q)
	if err == nil && decoder.InputOffset() < int64(len(line)) {
		err = errors.New("text follows the object")
	}
	if err != nil {
		return q, fmt.Errorf(`%w; write one object on each line, as in {"kind": "memory", "question": "peak of {job}?"}`, err)
	}
	k, known := kinds()[q.Kind]
	all := q.Text + strings.Join(q.After, "\n")
	switch {
	case !known:
		return q, fmt.Errorf("the kind %q is not one of %s", text.Clip(q.Kind, 40), strings.Join(slices.Sorted(maps.Keys(kinds())), ", "))
	case strings.TrimSpace(q.Text) == "":
		return q, errors.New("the question is empty")
	case len(q.After) > maxEarlier:
		return q, fmt.Errorf("after may hold %d questions", maxEarlier)
	case k.placeholder != "" && !strings.Contains(all, k.placeholder):
		return q, fmt.Errorf("a question of the kind %s needs %s where the id goes", q.Kind, k.placeholder)
	case q.Kind == "draft" && (q.Program == "" || q.Seconds <= 0):
		return q, errors.New("a draft needs program, and seconds above 0")
	case q.About != "" && q.Kind != "docs" && !slices.Contains(k.topics, q.About):
		return q, fmt.Errorf("about is %q; the kind %s takes %s", text.Clip(q.About, 40), q.Kind, cmp.Or(strings.Join(k.topics, ", "), "none"))
	}
	return q, nil
}
