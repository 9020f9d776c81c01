// Package hint tells a user, at submission, what the same script used before. The
// submission reads a summary that another process has made.
package hint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/text"
)

// Summary is a user's recent scripts, the last to run first.
type Summary struct {
	// Due is when it should be made anew.
	Due     time.Time `json:"due"`
	Scripts []Script  `json:"scripts"`
	// Programs holds the programs that no table lists, by their names in a job's Work.
	Programs map[string]Program `json:"programs,omitempty"`
}

// Script is the evidence of the recommendation for the request that a script last had.
type Script struct {
	Work string `json:"work,omitempty"`
	Name string `json:"name,omitempty"`
	predict.Prediction
	// PeakCores and Parallelism tell a script that has since been changed to use its cores.
	PeakCores   float64 `json:"peak_cores,omitempty"`
	Parallelism int     `json:"parallelism,omitempty"`
}

const (
	maxScripts = 30
	// A hint was not asked for, so it needs more runs than a prediction.
	minRuns = 5
)

// Summarise takes a user's history, with the jobs that have ended in the order in which they did.
func Summarise(policy advice.Policy, history []job.Job, scriptOf advice.Scripts, open ...job.Job) (scripts []Script) {
	all := append(workload.Pointers(history), workload.Pointers(open)...)
	for _, j := range slices.Backward(history) {
		s := Script{Work: j.WorkKey(), Name: workload.FamilyOf(&j)}
		isListed := func(other Script) bool { return other.Name == s.Name && (other.Work == s.Work || s.Work == "") }
		if !workload.HasRun(&j) || s.Work+s.Name == "" || slices.ContainsFunc(scripts, isListed) {
			continue
		}
		w := workload.Among(j, all)
		r := advice.Evaluate(policy, w, scriptOf)
		s.Prediction = r.Evidence
		s.PeakCores, s.Parallelism = r.PeakCores, r.Parallelism
		scripts = append(scripts, s)
		if len(scripts) == maxScripts {
			break
		}
	}
	return scripts
}

// For returns the hint for a job that is being submitted, or "". Its script may be nil.
func (s Summary) For(next job.Job, source *script.Script) string {
	family := workload.FamilyOf(&next)
	next.Work = next.WorkKey()
	at := slices.IndexFunc(s.Scripts, func(s Script) bool { return s.Work != "" && s.Work == next.Work && s.Name == family })
	if at < 0 {
		at = slices.IndexFunc(s.Scripts, func(s Script) bool {
			return s.Work != "" && s.Work == next.Work || s.Work == "" && s.Name == family
		})
	}
	if at < 0 {
		return ""
	}
	p := s.Scripts[at].Prediction
	wouldDie := func(s predict.Suggestion, asked float64) bool {
		return s.Verdict == predict.More && s.Killed > 0 && asked > 0 && asked <= s.Most
	}
	switch {
	case wouldDie(p.Memory, float64(next.Mem)):
		return fmt.Sprintf("this script has lately run out of memory at %s, and asks for no more", job.Bytes(p.Memory.Most))
	case wouldDie(p.Time, float64(next.TimeLimit)) && !source.IsChain() && float64(next.Cores) <= p.Cores.Asked:
		return fmt.Sprintf("this script has lately run out of time at %s, and asks for no more", job.Seconds(p.Time.Most))
	}
	if last := s.Scripts[at]; advice.NowUsesCores(source.Parallelism(), last.Parallelism, last.PeakCores) {
		p.Cores = predict.Suggestion{}
	}
	return excess(p, next)
}

// excess speaks of each part of a request that is surely at least twice what it need be.
func excess(p predict.Prediction, next job.Job) string {
	const spareMemory, spareTime = 4 * job.GiB, 6 * 3600
	var parts []string
	runs := 0
	add := func(s predict.Suggestion, asked, spare float64, words string) {
		isSure := s.Verdict == predict.Less && s.Killed == 0 && len(s.Runs) >= minRuns
		// A larger request than the runs had may be for a larger task.
		isExcess := asked <= s.Asked && asked >= 2*s.Amount && asked-s.Amount >= spare
		if isSure && isExcess && s.Match != "request" {
			parts = append(parts, words)
			runs = min(cmp.Or(runs, len(s.Runs)), len(s.Runs))
		}
	}
	if next.GPUs == 0 {
		add(p.Cores, float64(next.Cores), 2, fmt.Sprintf("%.0f of %s", p.Cores.Most, text.Count(next.Cores, "core")))
	}
	add(p.Memory, float64(next.Mem), float64(spareMemory), fmt.Sprintf("at most %s of %s", job.Bytes(p.Memory.Most), next.Mem))
	add(p.Time, float64(next.TimeLimit), spareTime, fmt.Sprintf("at most %s of %s", job.Seconds(p.Time.Most), next.TimeLimit))
	if len(parts) == 0 {
		return ""
	}
	if last := len(parts) - 1; last > 0 {
		parts = []string{strings.Join(parts[:last], ", "), parts[last]}
	}
	return fmt.Sprintf("your last %d runs of this script used %s", runs, strings.Join(parts, " and "))
}
