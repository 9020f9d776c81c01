// Package owner reads what belongs to a job's owner, with the owner's rights and
// never with ours.
package owner

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"jobcoach/internal/proc"
)

const timeout = 15 * time.Second

func homeOf(ctx context.Context, user string) (string, error) {
	out, err := proc.Run(ctx, proc.Command{Name: "getent", Args: []string{"passwd", "--", user}, Timeout: timeout})
	const homeField = 5
	if fields := strings.Split(out.Stdout, ":"); err == nil && len(fields) > homeField {
		return fields[homeField], nil
	}
	return "", fmt.Errorf("cannot find the home folder of %s", user)
}

// These files, under a user's home, hold their choices of how often to get mail, and in
// which language.
const (
	FrequencyFile = ".config/jobcoach/mail-frequency"
	LanguageFile  = ".config/jobcoach/mail-language"
)

// Frequency returns a user's choice, or "" if there is none that we can read.
func Frequency(ctx context.Context, user string) string { return choice(ctx, user, FrequencyFile) }

// Language is like Frequency.
func Language(ctx context.Context, user string) string { return choice(ctx, user, LanguageFile) }

func choice(ctx context.Context, user, file string) string {
	rights, rightsErr := proc.RightsOf(ctx, proc.Run, user)
	home, homeErr := homeOf(ctx, user)
	if rightsErr != nil || homeErr != nil {
		return ""
	}
	const brief = 2 * time.Second
	out, _ := proc.Run(ctx, proc.Command{Name: "head", Args: []string{"-c", "32", "--", filepath.Join(home, file)}, As: rights, Timeout: brief})
	return strings.ToLower(strings.TrimSpace(strings.TrimPrefix(out.Stdout, "\ufeff")))
}
