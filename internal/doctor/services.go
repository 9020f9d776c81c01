package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/api"
	"jobcoach/internal/assistant/docsearch"
	"jobcoach/internal/doctor/check"
	"jobcoach/internal/mail"
	"jobcoach/internal/metrics"
	"jobcoach/internal/text"
	"jobcoach/llm"
	"jobcoach/prompts"
	"jobcoach/server"
	"jobcoach/store"
)

const (
	mailCheck   check.Check = "mail"
	outboxCheck check.Check = "outbox"
	serverCheck check.Check = "server"
	modelCheck  check.Check = "model"
	docsCheck   check.Check = "docs"
)

func (d *Doctor) mail(ctx context.Context) []check.Finding {
	const setURL = "set mail.url, such as smtp://127.0.0.1:25, with mail.from and mail.domain"
	c := d.Settings.Mail
	switch {
	case !d.runsMonitor() && d.MailTo == "":
		return []check.Finding{mailCheck.Skips("it is sent by the monitor")}
	case c.URL.Scheme == "" && (d.Settings.Monitor.Mails() || d.MailTo != ""):
		return []check.Finding{mailCheck.Fails("mail is to be sent, and there is no way set", setURL)}
	case c.URL.Scheme == "":
		return []check.Finding{mailCheck.Skips("mail.url is not set; mode observe sends none")}
	}
	found := []check.Finding{d.mailRoute(ctx)}
	if _, err := mail.NewRenderer(c); err != nil {
		found = append(found, mailCheck.Fails(err, "fix that template, or remove it to use the built-in one"))
	}
	if c.Domain == "" && c.LDAP == nil && len(c.Addresses) == 0 && c.URL.Scheme != "file" {
		found = append(found, mailCheck.Warns("users' mail goes to NAME@localhost", "set mail.domain, mail.ldap or mail.addresses"))
	}
	if c.LDAP != nil {
		if err := mail.TryDirectory(c.LDAP, d.User); err != nil {
			found = append(found, mailCheck.Fails(err, "check url, base and the password under mail.ldap; no user's mail goes out meanwhile"))
		}
	}
	return append(found, d.outbox(ctx)...)
}

func (d *Doctor) mailRoute(ctx context.Context) check.Finding {
	const remedy = "check mail.url and its password, and that the server relays for this machine"
	if err := (mail.Route{Mail: d.Settings.Mail}).Try(ctx, d.MailTo); err != nil {
		return mailCheck.Fails(err, remedy)
	} else if d.MailTo != "" {
		return mailCheck.Passes("a trial mail to %s was handed over", d.MailTo)
	}
	return mailCheck.Passes("mail.url is ready; --mail-to ADDRESS sends a trial")
}

func (d *Doctor) outbox(ctx context.Context) (found []check.Finding) {
	if d.db == nil {
		return nil
	}
	// The store's own check reports one that cannot be read.
	waiting, _ := d.db.Outbox(ctx)
	refused, _ := d.db.Refused(ctx)
	if len(waiting) > 0 {
		found = append(found, d.stuckMail(ctx, waiting)...)
	}
	if len(refused) > 0 {
		problem := fmt.Sprintf("%s could not be delivered, the last because: %s", text.Count(len(refused), "message"), refused[len(refused)-1].Refused)
		found = append(found, outboxCheck.Warns(problem, "give those users an address under mail.addresses, or run: jobcoach outbox retry"))
	}
	return found
}

// stuckMail goes by the last real attempt: a relay may greet us, and then hang at a message.
func (d *Doctor) stuckMail(ctx context.Context, waiting []store.Message) []check.Finding {
	problem := fmt.Sprintf("it holds %s, the oldest since %s", text.Count(len(waiting), "message"), waiting[0].Queued.Local().Format(time.DateTime))
	failed := slices.IndexFunc(waiting, func(m store.Message) bool { return m.Error != "" })
	if failed < 0 {
		if time.Since(waiting[0].Queued) <= time.Hour {
			return nil
		}
		return []check.Finding{outboxCheck.Warns(problem, "the monitor's log says why: journalctl -u jobcoach")}
	}
	const remedy = "fix that, then run: jobcoach outbox retry"
	problem += "; the last error: " + waiting[failed].Error
	if health, _ := metrics.Health(ctx, d.db); health.MailDown {
		return []check.Finding{outboxCheck.Fails(problem, remedy)}
	}
	return []check.Finding{outboxCheck.Warns(problem, remedy)}
}

func (d *Doctor) server(ctx context.Context) check.Finding {
	c := d.Settings.Server
	if _, err := server.TLS(c); err != nil && d.runsMonitor() {
		return serverCheck.Fails(err, "name a certificate and its key, in PEM")
	}
	if c.URL == "" {
		return serverCheck.Skips("server.url is not set, so the commands work on their own")
	}
	err := d.SignIn(ctx)
	if errors.Is(err, api.ErrNoCredential) && c.MungeSocket == "" {
		return serverCheck.Warns("there is no MUNGE here and no token, so the commands work on their own, without "+c.URL,
			"to have them use the server, run munged with one key on both machines, or set JOBCOACH_TOKEN; agents need neither")
	}
	if _, isRefusal := errors.AsType[api.Refusal](err); isRefusal || errors.Is(err, api.ErrNoCredential) {
		return serverCheck.Fails(err, "see that munged runs with one key on both machines, and at server.munge_socket; or set JOBCOACH_TOKEN")
	} else if err != nil {
		return serverCheck.Fails(err, "start it: systemctl enable --now jobcoach; server.url must lead to server.listen")
	}
	return serverCheck.Passes("%s answers, and signs you in", c.URL)
}

func (d *Doctor) model(ctx context.Context) []check.Finding {
	c := d.Settings.LLM
	found := []check.Finding{d.modelServer(ctx)}
	if _, err := prompts.Load(c.Prompts); err != nil {
		found = append(found, modelCheck.Fails(err, "fix that prompt, or remove it to use the built-in one"))
	}
	if c.Docs == "" {
		return found
	}
	switch _, skipped, err := docsearch.Open(c.Docs, c.DocsURL); {
	case err != nil:
		return append(found, docsCheck.Fails(err, "set llm.docs to a folder that this user can read"))
	case len(skipped) > 0:
		return append(found, docsCheck.Warns(fmt.Sprintf("%s left out, such as %v", text.Count(len(skipped), "file"), skipped[0]), "fix or remove those files"))
	}
	return append(found, docsCheck.Passes("%s can be searched", c.Docs))
}

func (d *Doctor) modelServer(ctx context.Context) check.Finding {
	c := d.Settings.LLM
	if c.BaseURL == "" {
		return modelCheck.Skips("llm.base_url is not set, so nothing is sent to a model")
	} else if !d.runsMonitor() && d.Settings.Server.URL != "" {
		return modelCheck.Skips("it is called by the server")
	}
	model, err := llm.New(c, nil)
	passed := "%s made a tool call and answered from its result; jobcoach eval scores it"
	switch {
	case err != nil:
	case d.Served != nil:
		// A page that is reloaded must not spend tokens.
		passed = "%s answers; jobcoach doctor tries a tool call"
		err = model.Ping(ctx)
	default:
		err = model.TryTool(ctx)
	}
	switch {
	case err == nil:
		return modelCheck.Passes(passed, c.BaseURL)
	case errors.Is(err, llm.ErrNoTools), errors.Is(err, llm.ErrIgnoredTool):
		return modelCheck.Warns(err.Error(), "use a model that calls tools, with --jinja for llama-server or a --tool-call-parser for vLLM; until then it explains mails and computed answers, and looks nothing up")
	case errors.Is(err, llm.ErrCutOff):
		return modelCheck.Fails(err, "raise llm.max_tokens, which also has to hold the model's reasoning")
	case errors.Is(err, context.DeadlineExceeded) && d.Served == nil && model.Ping(context.WithoutCancel(ctx)) == nil:
		return modelCheck.Warns(err.Error(), "its server is up; try again once the model is loaded, or use a faster one")
	}
	return modelCheck.Fails(err, "check llm.base_url, which usually ends in /v1, llm.model and the key; computed answers and templates are used meanwhile")
}
