package cli

import (
	"fmt"

	"jobcoach/internal/config"
	"jobcoach/internal/mail"
	"jobcoach/llm"
	"jobcoach/monitor"
	"jobcoach/prompts"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// drafts completes an author from the settings. It returns nil where no model is to write
// mail: a dry run sends nothing anywhere, and needs one only to show its prompts.
func (a *cli) drafts(settings config.Config, f monitorFlags, db store.Store, author *mail.Author) (_ *mail.Drafts, err error) {
	if f.showPrompts && !settings.Monitor.Mails() {
		fmt.Fprintln(a.stderr, "jobcoach: mode observe writes no mail, and so no prompt; add --mode notify")
	}
	if !f.showPrompts && (f.dryRun || !settings.LLM.WritesMail()) {
		return nil, nil
	}
	author.Config, author.Store = settings.LLM, backend.Original(db)
	if author.Prompts, err = prompts.Load(settings.LLM.Prompts); err != nil {
		return nil, err
	}
	if f.showPrompts {
		author.Show = func(body []byte) { fmt.Fprintf(a.stdout, "%s\n", body) }
	} else if author.Model, err = llm.New(settings.LLM, db); err != nil {
		return nil, err
	}
	if err := author.Check(); err != nil {
		return nil, err
	}
	return mail.NewDrafts(author, f.once || f.replay != ""), nil
}

// setMailer has a monitor deliver through a postman.
func setMailer(m *monitor.Monitor, postman mail.Sender) {
	m.Deliver = postman.Deliver
	if postman.Drafts != nil {
		m.Held = postman
	}
}
