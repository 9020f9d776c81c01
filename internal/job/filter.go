package job

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/text"
)

// Filter picks jobs for a list. A job must match each part that is set, and any one entry of a list.
type Filter struct {
	States []State
	// Names may have * for any text and ? for one character. A pipeline's job also goes by its rule.
	Names    []string
	Accounts []string
	// Since and Until take the jobs that ran at some time from the one up to the other.
	Since, Until time.Time
}

// Unsuccessful stands in a Filter for every way to end badly, but a cancellation.
const Unsuccessful State = "unsuccessful"

var (
	badEndings   = []State{Failed, Timeout, OutOfMemory, "node_fail", "boot_fail", "deadline", "preempted"}
	filterStates = slices.Concat([]State{Pending, Running, Completed, Cancelled, Unsuccessful, "requeued", "suspended", "unknown"}, badEndings)
	// stateAliases are Slurm's short forms, and other spellings.
	stateAliases = map[string]State{
		"pd": Pending, "waiting": Pending, "queued": Pending, "r": Running, "cd": Completed, "f": Failed, "to": Timeout, "oom": OutOfMemory,
		"ca": Cancelled, "canceled": Cancelled, "nf": "node_fail", "bf": "boot_fail", "dl": "deadline", "pr": "preempted", "rq": "requeued", "s": "suspended",
	}
)

// ParseState reads a state for a Filter, in any case.
func ParseState(written string) (State, error) {
	word := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(written)))
	state := cmp.Or(stateAliases[word], State(word))
	if slices.Contains(filterStates, state) {
		return state, nil
	}
	var names []string
	for _, known := range filterStates {
		names = append(names, string(known))
	}
	if near, isNear := text.Nearest(word, names); isNear {
		return "", fmt.Errorf("%q is no state; did you mean %s?", text.Clip(written, 40), near)
	}
	return "", fmt.Errorf("%q is no state; use pending, running, completed, failed, timeout, out_of_memory, cancelled or unsuccessful", text.Clip(written, 40))
}

// Check refuses a filter that is beyond the limits, or that no job could match.
func (f Filter) Check() error {
	const maxEntries, maxLength = 32, 256
	isTooLong := func(entry string) bool { return len(entry) > maxLength }
	switch {
	case max(len(f.States), len(f.Names), len(f.Accounts)) > maxEntries:
		return fmt.Errorf("a filter may have %d states, names or accounts", maxEntries)
	case slices.ContainsFunc(slices.Concat(f.Names, f.Accounts), isTooLong):
		return fmt.Errorf("a name or account may be %d bytes long", maxLength)
	case !f.Until.IsZero() && !f.Since.Before(f.Until):
		return errors.New("the period ends before it begins")
	}
	return nil
}

// Matcher returns the filter's test.
func (f Filter) Matcher() func(*Job) bool {
	var patterns []string
	for _, name := range f.Names {
		patterns = append(patterns, strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(name, "?"))))
	}
	names := regexp.MustCompile(`(?is)^(?:` + strings.Join(patterns, "|") + `)$`)
	return func(j *Job) bool {
		isAccount := func(account string) bool { return strings.EqualFold(account, j.Account) }
		switch {
		case len(f.Accounts) > 0 && !slices.ContainsFunc(f.Accounts, isAccount):
			return false
		case len(f.Names) > 0 && !names.MatchString(j.Name) && !names.MatchString(j.Title()):
			return false
		}
		return f.takesState(j.State) && f.takesTimes(j)
	}
}

func (f Filter) takesState(state State) bool {
	endedBadly := slices.Contains(f.States, Unsuccessful) && slices.Contains(badEndings, state)
	return len(f.States) == 0 || slices.Contains(f.States, state) || endedBadly
}

// takesTimes goes by its wait for a job that never started. A job without dates is in no period.
func (f Filter) takesTimes(j *Job) bool {
	if f.Since.IsZero() && f.Until.IsZero() {
		return true
	}
	began := cmp.Or(j.Start, j.Submit, j.End)
	ended := j.End
	if ended.IsZero() && j.State.Ended() {
		ended = began.Add(j.Elapsed.Value.Duration())
	}
	beganInTime := f.Until.IsZero() || began.Before(f.Until)
	lastedUntil := ended.IsZero() || ended.After(f.Since) || !began.Before(f.Since)
	return !began.IsZero() && beganInTime && lastedUntil
}
