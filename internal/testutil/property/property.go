// Package property runs property tests from a fixed seed, so that a test run
// never fails by chance. RAPID_SEED, or -rapid.seed, explores other inputs.
package property

import (
	"flag"
	"os"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var seed = sync.OnceValue(func() error {
	if flag.Lookup("rapid.seed").Value.String() != "0" || os.Getenv("RAPID_SEED") != "" {
		return nil
	}
	return flag.Set("rapid.seed", "1")
})

// Check tries a property on generated inputs.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	if err := seed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, holds)
}
