package mail

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

func TestAnEnginesErrorsSendItsOwnerToTheRule(t *testing.T) {
	for pipeline, advice := range map[job.Pipeline]string{
		{Engine: job.Snakemake, Rule: "align"}: "correct the rule align, or the profile",
		{Engine: job.Nextflow, Rule: "ALIGN"}:  "correct the process ALIGN, or the config file",
		{Engine: job.Nextflow}:                 "correct the workflow, or the config file",
	} {
		a := typical(job.ScriptErrors)
		a.Pipeline = pipeline
		email := write(t, config.Mail{}, a)
		assert.Contains(t, strings.Join(strings.Fields(email.Text), " "), advice)
		assert.NotRegexp(t, `Fix:|Line 2|your script|jobcoach lint`, email.Subject+email.Text+email.HTML)
	}
}

func TestAScriptsTextStaysText(t *testing.T) {
	a := typical(job.ScriptErrors)
	const hostile = "<img src=x>\x1b[2J\n\n{{.User}}"
	a.Errors = []job.ScriptError{{Rule: "crlf", Line: 1, Source: hostile, Message: hostile, Fix: hostile}}
	email := write(t, config.Mail{}, a)
	assert.NotContains(t, email.HTML, "<img")
	assert.NotContains(t, email.Text, "\x1b")
	assert.Equal(t, 3, strings.Count(email.Text, "{{.User}}"))
}
