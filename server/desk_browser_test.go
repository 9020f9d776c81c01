package server

import (
	"errors"
	"net"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/store"
)

// refusingRelay turns every connection away in its greeting.
func refusingRelay(t *testing.T) (settings config.Mail) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err == nil {
				_, _ = conn.Write([]byte("554 no mail from this host\r\n"))
				_ = conn.Close()
			}
		}
	}()
	require.NoError(t, settings.URL.UnmarshalText([]byte("smtp://"+listener.Addr().String())))
	return settings
}

func TestAHelpDesksWorkInABrowser(t *testing.T) {
	b := openBrowser(t)
	sender := b.deskMail(mail.Discard)
	typeIn := func(field, words string) { require.NoError(t, chromedp.Do(b.ctx, chromedp.SendKeys(field, words))) }
	inMain := func(words string) {
		b.follow(chromedp.Click(`(//main//a|//main//button)[normalize-space(.)="` + words + `"]`))
	}
	b.signIn(chief)
	b.click("Users")
	latest := evaluate[string](b, "document.title")
	b.click("The month before")
	b.sees("desk-users", "the most idle core-hours first")
	assert.NotEqual(t, latest, evaluate[string](b, "document.title"))
	inMain("alice")
	typeIn("#note", "Phoned about her thesis deadline.")
	b.click("Add the note")
	typeIn("#why", "Thesis week")
	b.click("Exempt alice")
	b.sees("desk-case", "The case of alice", "admin has exempted alice until", "Phoned about her", "Was the advice followed?", "Should ask for")
	assert.NotRegexp(t, `(?i)\byour?\b`, evaluate[string](b, `[...document.querySelectorAll("main > :not(:last-child)")].map(e => e.innerText).join(" ")`))
	b.click("End the exemption now")
	exemptions, err := store.Exemptions.All(t.Context(), b.Store)
	require.NoError(t, err)
	assert.Empty(t, exemptions)

	b.click("Write to alice")
	typeIn("#message", "As promised on the phone.")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.Click(`input[value=lena]`)))
	b.click("Preview the mail")
	b.click("Change it")
	b.sees("desk-letter", "The mail will advise")
	b.click("Preview the mail")
	b.sees("desk-draft", "As promised on the phone.", "A copy of this mail goes to lena.", "#SBATCH")
	b.Mailer.Ready = mail.NewReadiness(refusingRelay(t)).Check
	b.click("Send it")

	var batch store.Batch
	batch.PutMessage(store.Message{ID: "gone", Queued: time.Now(), User: "gone", SignIn: true, Refused: "550 no such user"}, time.Now())
	require.NoError(t, b.Store.Apply(t.Context(), batch))
	b.click("See the outbox")
	b.sees("desk-outbox", "No mail can go now", "no mail from this host", "550 no such user")
	inMain("Retry")
	refused, err := b.Store.Refused(t.Context())
	require.NoError(t, err)
	assert.Empty(t, refused)
	b.follow(chromedp.Click(`button[name=drop][value=gone]`))
	dropped, err := store.Mails.Get(t.Context(), b.Store, "gone")
	require.NoError(t, err)
	assert.Equal(t, job.Dropped, dropped.Delivery.State)
	require.NoError(t, sender.Deliver(t.Context()))

	b.click("Actions")
	typeIn("#whose", "alice")
	typeIn("#action", "Warnings")
	b.click("Show them")
	b.sees("desk-actions", "Actions on the jobs of alice", "a warning")
	assert.NotContains(t, evaluate[string](b, `document.querySelector("table").innerText`), ": advice")
	assert.Contains(t, evaluate[string](b, `document.querySelector("td a").href`), "?start=")
	b.follow(chromedp.Click(`(//td/a)[1]`))
	b.click("See the mail")
	b.sees("desk-mail", "A mail to alice", "Hello alice", mail.HiddenLink)
}

func TestAnOwnerReadsWhyARunWasStoppedInABrowser(t *testing.T) {
	b := openBrowser(t)
	b.signIn(alice)
	b.follow(chromedp.Click(`//tr[contains(., "requeued")]//a`))
	b.sees("desk-first-run", "it had kept 1 of its 16 cores busy", "a warning", "mail sent")
	b.follow(chromedp.Click(`(//a[.="See the mail"])[1]`))
	b.sees("desk-warning", "index could be restarted smaller", "sent ", mail.HiddenLink)
	b.click("Job 4")
	b.follow(chromedp.Click(`(//a[.="See the mail"])[2]`))
	b.sees("desk-restart", "index was stopped, and restarts with 1 core")
}
