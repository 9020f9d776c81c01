package config

import (
	"cmp"
	"fmt"
	"net/url"
	"time"
)

// LLMKeyVariable holds the key, where no file does.
const LLMKeyVariable = "JOBCOACH_LLM_KEY"

// LLM is the llm section of the settings. Without BaseURL no model is used.
type LLM struct {
	BaseURL    string `yaml:"base_url"`
	Model      string `yaml:"model"`
	APIKeyFile string `yaml:"api_key_file" path:"true"`
	// Timeout is for one reply, with its retries.
	Timeout time.Duration `yaml:"timeout"`
	// MaxTokens is for one reply, and DailyTokens for one user's prompts and replies.
	MaxTokens   int     `yaml:"max_tokens" min:"1" max:"32768"`
	DailyTokens int     `yaml:"daily_tokens" min:"1"`
	Temperature float64 `yaml:"temperature" max:"2"`
	// Prompts is a folder whose files replace the built-in ones by name.
	Prompts string `yaml:"prompts" path:"true"`
	// Docs is a folder of the site's documentation, which is published at DocsURL.
	Docs    string `yaml:"docs" path:"true"`
	DocsURL string `yaml:"docs_url"`
	// Language is for users who have not chosen their own.
	Language        string `yaml:"language"`
	WithholdScripts bool   `yaml:"withhold_scripts"`
	// Log is a file that gets the body of every request.
	Log string `yaml:"log" path:"true"`

	// Mails is false at a site that wants the model for the chat only.
	Mails *bool `yaml:"mails"`
	// MailWait is how long advice may wait for the model, and DigestWait a digest or a
	// report. OnceWait is for all the mail of a single pass, or of a replay.
	MailWait   time.Duration `yaml:"mail_wait"`
	DigestWait time.Duration `yaml:"digest_wait"`
	OnceWait   time.Duration `yaml:"once_wait"`
}

// Check refuses addresses that cannot work.
func (c *LLM) Check() error {
	return cmp.Or(checkURL("base_url", c.BaseURL, "http://127.0.0.1:8000/v1"), checkURL("docs_url", c.DocsURL, "https://docs.example.edu/hpc"))
}

// checkURL does not quote the value, which may hold a key.
func checkURL(key, written, example string) error {
	if written == "" {
		return nil
	}
	u, err := url.Parse(written)
	switch {
	case err != nil || !isWebAddress(u):
		return fmt.Errorf("%s must be a web address, such as %s", key, example)
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return fmt.Errorf("%s cannot hold a password, a ? or a #; a key goes in api_key_file or %s", key, LLMKeyVariable)
	}
	return nil
}

// WritesMail says whether a model is to add to mails.
func (c LLM) WritesMail() bool { return c.BaseURL != "" && (c.Mails == nil || *c.Mails) }

func isWebAddress(u *url.URL) bool {
	return u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
}
