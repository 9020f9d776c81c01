// Package browsertest starts real Chromium for a test.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// Start returns the context of a tab. It skips the test without Chromium, and fails it under CI.
func Start(t testing.TB) context.Context {
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("needs chromium; see docs/contributors/testing.md")
	}
	require.NoError(t, err)
	// Without its cache of whole pages, Back has to work as it does after some minutes.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-back-forward-cache", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, giveUp := context.WithTimeout(context.Background(), 12*time.Minute)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx)
		closeTab()
		stop()
		giveUp()
	})
	require.NoError(t, chromedp.Do(ctx)) // The browser lives as long as the context that starts it.
	return ctx
}

// Follow does what leads to another page, and waits for that.
func Follow(tab context.Context, t testing.TB, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(tab, 2*time.Minute)
	defer cancel()
	_, err := chromedp.RunResponse(ctx, steps...)
	require.NoError(t, err)
}

// Click follows the first link or button that has the words.
func Click(tab context.Context, t testing.TB, words string) {
	t.Helper()
	Follow(tab, t, chromedp.Click(`(//a|//button)[contains(., "`+words+`")]`))
}
