package server

import (
	"context"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/auth"
	"jobcoach/internal/testutil/browsertest"
	"jobcoach/internal/testutil/llmtest"
	"jobcoach/llm"
)

var pictures = flag.String("pictures", "", "save a picture of each page that the browser visits in this folder")

// browser is real Chromium, on the demo's site under a prefix.
type browser struct {
	*testSite
	ctx context.Context
}

func openBrowser(t *testing.T) browser {
	ctx := browsertest.Start(t)
	s, web := demoSite(t), httptest.NewUnstartedServer(nil)
	s.Config.URL, s.Mails = "http://"+web.Listener.Addr().String()+"/coach", true
	s.Languages = llm.Languages
	web.Config.Handler = s.Handler()
	web.Start()
	t.Cleanup(web.Close)
	return browser{s, ctx}
}

// follow does what leads to another page, and waits for that.
func (b browser) follow(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	browsertest.Follow(b.ctx, b.t, steps...)
}

func (b browser) click(words string) {
	b.t.Helper()
	browsertest.Click(b.ctx, b.t, words)
}

func evaluate[T any](b browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

// sees also checks that the page fits a desk and a phone, and loads nothing from elsewhere.
func (b browser) sees(name string, words ...string) {
	b.t.Helper()
	for _, want := range words {
		assert.Contains(b.t, evaluate[string](b, "document.body.innerText"), want, name)
	}
	assert.Subset(b.t, []string{b.Config.URL + "/style.css"}, evaluate[[]string](b, `performance.getEntriesByType("resource").map(r => r.name)`), name)
	for _, width := range []int64{360, 1200} {
		require.NoError(b.t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 500)))
		assert.LessOrEqual(b.t, evaluate[int64](b, "document.documentElement.scrollWidth"), width, name)
		if *pictures != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			require.NoError(b.t, err)
			require.NoError(b.t, os.WriteFile(filepath.Join(*pictures, fmt.Sprint(name, "-", width, ".png")), picture, 0o600))
		}
	}
}

func (b browser) signIn(as auth.Caller) {
	b.follow(chromedp.Navigate(auth.LinkTo(b.Config.URL, b.issue(auth.Link, as), "")))
	b.sees("link", "Continue as "+as.User)
	b.follow(chromedp.Focus("#continue"), chromedp.KeyEvent(kb.Enter))
}

// tabTo moves by keyboard alone, and presses Enter.
func (b browser) tabTo(words string) {
	b.t.Helper()
	for range 40 {
		require.NoError(b.t, chromedp.Do(b.ctx, chromedp.KeyEvent(kb.Tab)))
		if strings.HasPrefix(evaluate[string](b, "document.activeElement.innerText"), words) {
			b.follow(chromedp.KeyEvent(kb.Enter))
			return
		}
	}
	b.t.Fatalf("the keyboard does not reach %q", words)
}

// back must show the page again, with no question and no error.
func (b browser) back() {
	b.t.Helper()
	path := func() string { return evaluate[string](b, "location.href + document.title + history.length") }
	before := path()
	evaluate[int](b, "history.back(), 0")
	require.Eventually(b.t, func() bool {
		now, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? location.href + document.title + history.length : ""`))
		return err == nil && now != "" && now != before
	}, time.Minute, 20*time.Millisecond)
}

// awaits lets a page lead on to one with the words.
func (b browser) awaits(words string) {
	b.t.Helper()
	require.Eventually(b.t, func() bool {
		shown, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? document.body.innerText : ""`))
		return err == nil && strings.Contains(shown, words)
	}, time.Minute, 20*time.Millisecond)
}

func (b browser) charts() int {
	return evaluate[int](b, `document.querySelectorAll("figure svg").length`)
}

func (b browser) followsWorkloads() {
	b.click("My jobs")
	b.click("workloads of the last")
	b.sees("workloads", "Snakemake rule", "46 completed, 2 out of memory", "Should ask for")
	b.click("trim")
	b.sees("rule", "set-threads:", "jobcoach workloads --emit snakemake")
	b.back()
	b.click("assemble")
	b.sees("workload", "Ask for", "#SBATCH --mem=120G", "against the request")
	assert.Equal(b.t, 3, b.charts())
	b.back()
	b.click("fit-samples")
	b.click("The summary of its last array")
	b.sees("array", "2 tasks, out of memory", "--array=4,9")
	b.click("My jobs")
	b.click("finetune")
	b.follow(chromedp.Click(`(//table//a)[1]`))
	b.sees("gpus", "GPU 3", "untouched", "ask for 1 GPU")
	assert.Equal(b.t, 4+2, b.charts(), "each GPU, cores and memory")
}

func (b browser) opensAFailureAndARestart() {
	b.click("My jobs")
	b.click("heatmap")
	b.sees("failed", "Why it failed", "there is no package called")
	b.click("My jobs")
	b.click("index")
	b.sees("rerun", "completed", "1 of 1", "#SBATCH --cpus-per-task=1")
	b.click("16 cores")
	b.sees("stopped", "jobcoach stopped this run", "of its 16 cores busy", "queued again with 1 core", "restarted")
	assert.NotContains(b.t, evaluate[string](b, "document.body.innerText"), "fit well enough")
	b.click("My jobs")
	b.follow(chromedp.Click(`//tr[contains(., "waiting")]//a`))
	b.sees("waiting", "Why it waits")
}

func TestAUsersPathInABrowser(t *testing.T) {
	b := openBrowser(t)
	b.follow(chromedp.Navigate(b.Config.URL))
	b.sees("signin", "jobcoach login")
	b.signIn(alice)
	b.sees("home", "leaves most of what it asked for idle", "What to change, the costliest first", "pheatmap", "Running and waiting")
	b.tabTo("Keep or resize it")
	b.sees("job", "#SBATCH --cpus-per-task=1", "[serial-on-many-cores]", "└ bwa")
	assert.Equal(t, 2, b.charts())
	b.tabTo("Keep it as it is")
	b.sees("kept", "This job will be left as it is.")
	b.click("My jobs")
	b.sees("home-kept", "(align) will be left as it is.")
	assert.NotContains(t, evaluate[string](b, "document.body.innerText"), "Keep or resize it")

	b.followsWorkloads()
	b.opensAFailureAndARestart()

	b.click("My month")
	b.click("The month before")
	b.sees("month", "1. ", "Core-hours by month", "The one habit most worth changing", "The jobs that wasted most")
	b.click("All these jobs")
	b.sees("month-jobs", "assemble", "Export as CSV")
	b.back()
	b.follow(chromedp.Click(`//p[contains(., "The last run was job")]/a`))
	b.sees("finished", "Next time, ask for")

	b.click("Check a script")
	windows := filepath.Join(t.TempDir(), "windows.sh")
	require.NoError(t, os.WriteFile(windows, []byte("#!/bin/bash\r\n#SBATCH -c 1\r\n./run\r\n"), 0o600))
	require.NoError(t, chromedp.Do(b.ctx, chromedp.SetUploadFiles("#file", []string{windows})))
	b.click("Check it")
	b.sees("check-file", "windows.sh: 1 finding", "[crlf]")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.SendKeys("#script", "#!/bin/bash\n#SBATCH -c 16 --mem=32G\nmodule load bwa\n#SBATCH -t 9:00:00\nbwa mem ref.fa b.fq\n")))
	b.tabTo("Check it")
	b.sees("check", "2 findings", "[directive-after-command]", "What your similar runs suggest")
	b.click("My jobs")
	b.back()
	assert.Contains(t, evaluate[string](b, "document.body.innerText"), "2 findings")

	b.click("Ask")
	b.sees("ask", "I never submit or change a job")
	b.Assistant = newAssistant(t, llmtest.Scripted(t, func(int, llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "Your align job keeps most of its cores idle, because bwa works on a single thread unless it is told otherwise."}
	}).URL)
	b.tabTo("Which of my jobs waste the most?")
	b.awaits("Start again")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.SendKeys("#message", "How efficient was that job?")))
	b.follow(chromedp.Click("#ask"))
	b.awaits("Start again")
	b.sees("answer", "1 earlier question", "unless it is told otherwise", "What follows is computed", "change it to:  #SBATCH --")
	assert.NotContains(t, evaluate[string](b, "document.body.innerText"), "Asking the language model", "progress gives way to the answer")
	b.follow(chromedp.Click(`#answer a`))
	b.back()
	b.follow(chromedp.Reload())
	b.sees("reloaded", "1 earlier question", "unless it is told otherwise")
	b.Assistant = newAssistant(t, "")
	b.follow(chromedp.Click(`#answer a`))
	b.click("How does it compare with the run before?")
	b.sees("compared", "2 earlier questions", "(finetune) against job", "Outcome: completed")

	b.click("Mail")
	require.NoError(t, chromedp.Do(b.ctx, chromedp.Click(`input[value=weekly]`)))
	b.click("Save")
	b.sees("mail", "Your choice is saved.")
	assert.Equal(t, "weekly", evaluate[string](b, `document.querySelector(":checked").value`))

	b.follow(chromedp.Navigate(b.Config.URL + "/admin"))
	b.sees("forbidden", "this is for admins")
	b.click("Sign out")
	b.follow(chromedp.Navigate(b.Config.URL + "/jobs/" + b.warned))
	b.sees("signin", "jobcoach login")
}

func TestAnAdminsPathInABrowser(t *testing.T) {
	b := openBrowser(t)
	b.signIn(chief)
	b.sees("empty", "None yet")
	b.click("Cluster")
	b.click("The month before")
	b.sees("cluster", "Waste by account", "Whom to offer which help")
	b.follow(chromedp.Click(`(//section[h2="Waste by user"]//tbody//a)[1]`))
	b.sees("top-user", "The jobs of ", "Export as CSV")
	b.back()
	b.click("genomics")
	b.sees("group", "The account genomics", "Waste by user")
	b.click("Nodes")
	b.sees("nodes", "n8", "8 of 64")
	b.click("n8")
	b.sees("node", "erin", "finetune")

	b.follow(chromedp.Navigate(b.Config.URL + "/?user=alice"))
	b.sees("theirs", "The jobs of alice")
	b.click("Keep or resize it")
	b.click("Restart it now")
	b.sees("confirm", "Restart the job of alice?", "of work so far are lost")
	b.click("No, leave it running")
	b.click("Restart it now")
	b.click("Yes, restart it")
	b.sees("confirmed", "This job will be restarted", "alice will get a mail")
}
