package owner

import (
	"context"
	"time"

	"jobcoach/internal/proc"
	"jobcoach/internal/submit/checked"
)

// WasChecked reports whether a user's log has a script. jobsHome is the HOME that its job was
// submitted with, or "". A log that we cannot read has none.
func WasChecked(ctx context.Context, user, jobsHome, script string) bool {
	rights, err := proc.RightsOf(ctx, proc.Run, user)
	if err != nil {
		return false
	}
	home, _ := homeOf(ctx, user)
	var logs []string
	for _, folder := range []string{home, jobsHome} {
		if folder != "" {
			current, old := checked.Files(folder)
			logs = append(logs, current, old)
		}
	}
	if len(logs) == 0 {
		return false
	}
	const brief = 2 * time.Second
	args := append([]string{"-qsF", "--devices=skip", "-e", checked.Digest(script), "--"}, logs...)
	_, err = proc.Run(ctx, proc.Command{Name: "grep", Args: args, As: rights, Timeout: brief})
	return err == nil
}
