package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/testutil/browsertest"
)

func TestAnOwnerKeepsAndResizesFromThePages(t *testing.T) {
	s := newService(t, "  url: file:mail", noPasses+"\n  require_consent: true")
	tab := browsertest.Start(t)
	click := func(words string) { t.Helper(); browsertest.Click(tab, t, words) }
	page := func() string {
		words, err := chromedp.Run(tab, chromedp.Evaluate[string]("document.body.innerText"))
		require.NoError(t, err)
		return words
	}
	alice := s.user("alice")
	kept, resized := alice.submit("sleep 600", "-c4", "--mem=1G", "-J", "stays"), alice.submit("sleep 600", "-c4", "--mem=1G", "-J", "shrinks")
	held := alice.submit("true", "--hold", "-J", "waits")
	s.passesUntil(2, "--mode", "enforce")
	s.start()

	browsertest.Follow(tab, t, chromedp.Navigate(alice.must("jobcoach", "login")))
	click("Continue as alice")
	assert.Contains(t, page(), held)
	browsertest.Follow(tab, t, chromedp.Click(`//p[contains(., "(stays)")]/a`))
	click("Keep it as it is")
	click("My jobs")
	assert.Contains(t, page(), "(stays) will be left as it is.", "no pass has come since")

	click("Keep or resize it")
	click("Restart it now with 1 core")
	assert.Contains(t, page(), "This job will be restarted")
	assert.Equal(t, []alert{{Job: resized, Kind: "cpu_stop", Action: "resize", Cores: 1}}, s.passesUntil(1, "--mode", "enforce"))
	alice.await(resized, "RUNNING 1 1", "State", "NumCPUs", "RestartCnt")
	assert.Equal(t, "RUNNING 4 0", alice.field(kept, "State", "NumCPUs", "RestartCnt"))

	eventually(t, "the page to show both runs", func() bool {
		browsertest.Follow(tab, t, chromedp.Navigate(s.url+"/jobs/"+resized))
		runs, err := chromedp.Run(tab, chromedp.Evaluate[int](`document.querySelectorAll("[aria-label=Runs] [href*=start]").length`))
		return err == nil && runs == 2
	})
	click("4 cores")
	assert.Contains(t, page(), "jobcoach stopped this run")
	assert.Contains(t, page(), "of its 4 cores busy")
	assert.NotContains(t, page(), "fit well enough")
}
