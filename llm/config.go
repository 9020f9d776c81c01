// Package llm talks to an OpenAI-compatible server, within limits of time, size and tokens.
//
// It is part of the jobcoach command, not a library.
package llm

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"jobcoach/internal/config"
	"jobcoach/internal/text"
)

const (
	defaultTimeout   = time.Minute
	defaultMaxTokens = 1000
	// defaultReasoningTokens leaves room for an answer after the reasoning.
	defaultReasoningTokens = 8000
	defaultDailyTokens     = 200_000
)

// CheckLanguage refuses a language that is not offered, and gives any other its English name.
func CheckLanguage(c *config.LLM) error {
	language, err := FindLanguage(c.Language)
	if err != nil {
		return fmt.Errorf("language: %w", err)
	}
	c.Language = language.Name
	return nil
}

func replyTimeout(c config.LLM) time.Duration { return cmp.Or(c.Timeout, defaultTimeout) }

func maxTokens(c config.LLM, d dialect) int {
	if d.reasons {
		return cmp.Or(c.MaxTokens, defaultReasoningTokens)
	}
	return cmp.Or(c.MaxTokens, defaultMaxTokens)
}

func apiKey(c config.LLM) (string, error) {
	const maxKeyBytes = 8 << 10
	key := os.Getenv(config.LLMKeyVariable)
	source := config.LLMKeyVariable
	if c.APIKeyFile != "" {
		var err error
		source = "llm.api_key_file"
		if key, err = text.ReadFile(c.APIKeyFile, maxKeyBytes); err != nil {
			return "", fmt.Errorf("%s: %w", source, err)
		} else if strings.TrimSpace(key) == "" {
			return "", errors.New(source + ": " + c.APIKeyFile + " is empty")
		}
	}
	key = strings.TrimSpace(key)
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return "", errors.New(source + ": the key must be one word of ASCII characters, with nothing else")
	}
	return key, nil
}
