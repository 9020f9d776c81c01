package mail

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"strings"
	"time"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Entry is one alert as templates see it. Every figure is computed here, and
// all that a user wrote has been made safe to show.
type Entry struct {
	Kind                           job.Kind
	ID, Name, User, Node           string
	Array                          string
	Elapsed                        string
	Requested, Used                string
	Unused, Suggested              string
	RequestedCores, SuggestedCores int
	Running, Warning               bool
	Killed, FirstNodeOnly          bool
	TimedOut                       bool
	// Strict says that the policy is strict, and not standard.
	Strict bool
	// Peak, Program and Threads are set where agents have watched the job.
	Peak, Program, Threads string
	// Uneven says that the job had phases far busier than its average.
	Uneven bool
	// Spread says that it had several nodes, so it may have been no serial program.
	Spread    bool
	Tolerated bool
	// SeesOveruse says that a job which wants more cores than it has would be noticed.
	SeesOveruse bool
	// UseNote is what must be known to make sense of the figures.
	UseNote  string
	Deadline string
	Reason   string
	// By is whoever asked for a stop. Lately is how long the job has been idle or held.
	By, Lately, Recent, Waiting    string
	Cancelled, AskConsent, IsSlurm bool
	NodeLoadKnown                  bool
	// Basis is why the job may be restarted unasked. Doubt is why its script was not shown to be
	// repeatable, and Unsafe says that it names a step which goes wrong a second time.
	Basis  job.Basis
	Doubt  string
	Unsafe bool
	// Outputs lists files that the script writes. StoppedAfter is how long a stopped run had lasted.
	Outputs, StoppedAfter string
	// Like counts the similar jobs that this entry stands for, if more than one.
	Like   int
	Output job.SavedOutput
	Facts  []fact
	// Recommended is the whole request that Edits make, where that says more than Suggested.
	Recommended string
	Edits       []job.Edit
	Instead     string
	Overridden  bool
	Commands    []fact
	// Answers are the commands by which the owner answers a warning.
	Answers    []fact
	MonitorURL string

	// CPULimit says that Requested and Suggested are the cput of PBS or Torque.
	CPULimit bool

	Failure Failure
	// Work is the job's name, or its rule's. Engine names the one that wrote its script, if any did.
	Work, Engine string
	Bundle       job.Bundle
	// Number is its place in a digest, which has no room for more than its subject if it IsBrief.
	Number  int
	IsBrief bool
	// Untouched counts the GPUs on which the job did nothing.
	Untouched int
	// Resizing is set for the kinds that are about waiting jobs.
	Resizing Resizing
	Errors   ScriptErrors

	// The kind's own template fills these in, for the layouts.
	Subject         string
	Summary, Lesson []string
}

const (
	ranOut           = "none: it ran out"
	maxInsteadLength = 1000
)

type fact struct{ Label, Value string }

func shown(s string) string { return text.Clip(text.Visible(s), 300) }

func (w *Renderer) entry(a job.Alert, now time.Time) Entry {
	j := a.Job
	e := Entry{
		Kind: a.Kind, ID: shown(j.ID), Name: text.Clip(shown(j.Name), 60), User: shown(j.User), Node: shown(j.Node()),
		Array: j.Array(), Elapsed: j.Elapsed.Value.String(), SuggestedCores: a.SuggestedCores,
		Running: j.State == job.Running, Warning: a.Action == job.Warn, Killed: j.RanOutOfMemory() && a.Kind != job.TimeOut,
		TimedOut: j.State == job.Timeout, Tolerated: w.config.OveruseTolerated,
		Reason: shown(a.Reason), Instead: text.Clip(text.Visible(a.Instead), maxInsteadLength), Overridden: a.Overridden,
		Output: job.SavedOutput{Appended: a.Output.Appended, Left: shown(a.Output.Left), Redirect: shown(a.Output.Redirect)},
	}
	// Rounded down: the job must not be stopped before the minute that is named.
	e.Deadline = now.Add(a.Grace.Duration()).Format("15:04 MST on Monday 2 January")
	e.addRerun(a.Rerun)
	e.By = shown(a.By)
	e.Cancelled = a.Action == job.Cancel
	e.AskConsent = a.AskConsent
	e.Waiting = shown(j.Waiting)
	e.IsSlurm = w.config.Scheduler == "slurm" || w.config.Scheduler == "" && !strings.ContainsAny(j.ID, ".[")
	e.Strict = w.Policy == config.Strict
	e.NodeLoadKnown = j.Hosts.Load.Known
	e.SeesOveruse = j.Profile != nil || j.Confined.Known && !j.Confined.Value
	e.FirstNodeOnly = j.FirstNodeOnly && !j.StaysOnFirstNode
	if a.Lately > 0 {
		e.Lately = a.Lately.String()
	}
	if a.RecentLoad > 0 || a.Lately > 0 && a.Kind != job.Phases {
		e.Recent = fmt.Sprintf("%.1f", a.RecentLoad)
	}
	if a.IsPartOfMore() {
		e.Recommended = a.Recommended.String()
	}
	if a.Like > 1 {
		e.Like = a.Like
	}
	for _, file := range a.Output.Copies {
		e.Output.Copies = append(e.Output.Copies, job.OutputCopy{From: shown(file.From), To: shown(file.To)})
	}
	for _, edit := range a.Edits {
		e.Edits = append(e.Edits, job.Edit{Line: edit.Line, Before: shown(edit.Before), After: shown(edit.After)})
	}
	e.addWork(a)

	title, nodes := e.ID, e.Node
	if e.Work != "" {
		title += " (" + e.Work + ")"
	}
	if len(j.Nodes) > 1 {
		nodes += fmt.Sprintf(" and %d more", len(j.Nodes)-1)
	}
	e.Facts = []fact{{"Job", title}, {"Node", nodes}, {"Owner", e.User}, {"Elapsed", e.Elapsed}}
	switch {
	case a.Kind == job.Held:
		e.Facts = []fact{{"Job", title}, {"Owner", e.User}, {"Waited", e.Lately}, {"Reason", e.Waiting}}
	case a.Kind == job.RestartHeld || a.Kind == job.RestartProblem:
		e.Facts = []fact{{"Job", title}, {"Owner", e.User}}
	case a.Kind.FollowsRestart() || isAboutFailure(a.Kind) || a.Kind == job.TooShort || a.Kind == job.ScriptErrors:
	case a.Kind == job.GPUIdle || a.Kind == job.GPUUnder:
		e.addGPUs(a)
	case a.SuggestedMem > 0 || a.Kind == job.MemOver || a.Kind == job.RepeatFailure && e.Killed:
		e.addMemory(a)
	case j.RanOutOfCPUTime() && (a.Kind == job.TimeOut || a.Kind == job.RepeatFailure):
		e.CPULimit = true
		e.Requested, e.Suggested = j.CPULimit.String(), a.SuggestedCPUTime.String()
		e.Unused = ranOut
		e.Facts = append(e.Facts, fact{"CPU time limit", e.Requested})
	case a.SuggestedTime > 0 || a.Kind == job.TimeOut || a.Kind == job.RepeatFailure:
		e.Requested, e.Suggested = j.TimeLimit.String(), a.SuggestedTime.String()
		e.Unused = max(j.TimeLimit-j.Elapsed.Value, 0).String()
		if j.State == job.Timeout {
			e.Unused = ranOut
		}
		e.Facts = append(e.Facts, fact{"Time limit", e.Requested})
	case a.SuggestedNodes > 0:
		e.Requested = text.Count(len(j.Nodes), "node")
		e.Suggested = text.Count(a.SuggestedNodes, "node")
		e.Used = text.Count(j.Cores, "core")
		e.Unused = text.Count(len(j.Nodes)-a.SuggestedNodes, "node")
		e.Facts = append(e.Facts, fact{"Requested", e.Requested + ", " + e.Used})
	default:
		e.addCores(a)
	}
	if !a.HasFigure() {
		e.Suggested = ""
	}
	if e.Suggested != "" && e.Lately == "" {
		e.Facts = append(e.Facts, fact{"Unused", e.Unused}, fact{"Suggested", e.Suggested})
	}
	e.addCommands(w, a)
	e.addFailure(a)
	e.addResizing(a, title)
	e.addScriptErrors(a, title)
	return e
}

func (e *Entry) addWork(a job.Alert) {
	pipeline := cmp.Or(a.Pipeline, a.Job.Pipeline())
	e.Work = text.Clip(shown(cmp.Or(pipeline.Rule, a.Job.Name)), 60)
	e.Bundle = a.Bundle
	if pipeline.Engine != "" {
		e.Engine = pipeline.Engine.Title()
		e.Edits = nil
	}
}

func (e *Entry) addRerun(r job.Rerun) {
	e.Basis, e.Doubt, e.Unsafe, e.Outputs = r.Basis, shown(r.Doubt), r.Unsafe, shown(strings.Join(r.Outputs, ", "))
	if r.StoppedAfter > 0 {
		e.StoppedAfter = r.StoppedAfter.String()
	}
}

func (e *Entry) addCores(a job.Alert) {
	e.UseNote = a.Job.ThreadsNote()
	load, _ := a.Job.Load()
	cores := a.Cores(a.Job)
	e.Spread = len(a.Job.Nodes) > 1 && !a.Job.FirstNodeOnly
	e.RequestedCores = cores
	e.Requested = text.Count(cores, "core")
	e.Suggested = text.Count(a.SuggestedCores, "core")
	e.Used, e.Unused = fmt.Sprintf("%.1f", load), e.unusedCores(a, load)
	e.Facts = append(e.Facts, fact{"Requested", e.Requested},
		fact{"Average use", fmt.Sprintf("%s cores (%.0f%% CPU)", e.Used, load*100)})
	if e.Recent != "" {
		e.Unused = e.unusedCores(a, a.RecentLoad)
		e.Facts = append(e.Facts, fact{"Use lately", e.Recent + " cores"})
	}
	if seen := a.Job.Profile; seen != nil {
		e.addProfile(*seen, load, a)
	} else if a.PeakLoad > 0 {
		e.Facts = append(e.Facts, fact{"Peak use", fmt.Sprintf("%.1f cores", math.Max(a.PeakLoad, load))})
		e.Uneven = a.PeakLoad >= 2*load && job.WholeCores(a.PeakLoad) >= a.SuggestedCores+2
	}
}

// unusedCores keeps a negative count only for the strict policy, whose mails are defined so.
func (e *Entry) unusedCores(a job.Alert, load float64) string {
	count := a.Cores(a.Job) - a.Job.CoresFor(load)
	if count < 0 && !e.Strict {
		return "none: it wanted " + text.Count(-count, "core") + " more"
	}
	return text.Count(count, "core")
}

func (e *Entry) addProfile(seen job.Profile, load float64, a job.Alert) {
	peak := max(seen.Peak, load, a.RecentLoad)
	e.Peak = fmt.Sprintf("%.1f", peak)
	e.Uneven = seen.Narrow >= a.Job.Elapsed.Value/4 && peak >= 4
	e.Facts = append(e.Facts, fact{"Wanted at peak", e.Peak + " cores"})
	if e.Recent == "" {
		e.Unused = e.unusedCores(a, peak)
	}
	if seen.Program != "" && seen.BusyThreads > 0 {
		e.Program = shown(seen.Program)
		e.Threads = text.Count(seen.BusyThreads, "thread")
		e.Facts = append(e.Facts, fact{"Program", e.Program + ", with " + e.Threads + " at work"})
	}
}

func (e *Entry) addMemory(a job.Alert) {
	j := a.Job.WithoutDoubtfulUse()
	e.UseNote = shown(j.KilledStepNote())
	e.Requested, e.Suggested, e.Used = j.Mem.String(), a.SuggestedMem.String(), j.MemPeak.String()
	unused := j.Mem - j.MemPeak
	if max(unused, -unused) >= job.GiB {
		unused = unused / job.GiB * job.GiB
	}
	e.Unused = unused.String()
	switch {
	case e.Killed:
		e.Unused = ranOut
	case unused < 0 && !e.Strict:
		e.Unused = "none: it went " + (-unused).String() + " over"
	}
	e.Facts = append(e.Facts, fact{"Requested", e.Requested})
	switch {
	case j.MemPeak == 0:
	case e.Killed && j.MemPeak < j.Mem-j.Mem/10:
		e.Facts = append(e.Facts, fact{"Last measured", e.Used})
	case j.MemHasCache:
		e.Facts = append(e.Facts, fact{"Peak with file cache", e.Used})
	default:
		e.Facts = append(e.Facts, fact{"Physical peak", e.Used})
	}
	if j.VMemPeak > 0 {
		e.Facts = append(e.Facts, fact{"Virtual peak", j.VMemPeak.String()})
	}
}

func (e *Entry) addCommands(w *Renderer, a job.Alert) {
	j := a.Job
	id := text.ShellWord(e.ID)
	show := "sacct -j " + id + " -o JobID,State,Elapsed,AllocCPUS,TotalCPU,ReqMem,MaxRSS"
	switch {
	case w.config.Scheduler == "torque":
		show = "qstat -f " + id
	case !e.IsSlurm:
		show = "qstat -x -f " + id
	case !j.State.Ended() && !e.Cancelled:
		show = "scontrol show job " + id
	}
	e.Commands = []fact{{"Its use against its request", "jobcoach job " + id}, {"The scheduler's record of it", show}}
	switch {
	case a.Kind == job.Held:
		e.Commands[0] = fact{"Why it waits", "jobcoach why " + id}
	case !e.Strict && (a.SuggestedMem > 0 || a.SuggestedCores > 0):
		e.Commands = append(e.Commands, fact{"What to request next time", "jobcoach predict " + id})
	case a.SuggestedMem > 0:
		e.Commands = append(e.Commands, fact{"Memory that your recent jobs used", "calcmem " + id})
	case a.SuggestedCores > 0:
		e.Commands = append(e.Commands, fact{"Cores that your recent jobs used", "calccpu " + id})
	}
	e.Answers = e.answers(id)
	e.MonitorURL = strings.NewReplacer("{id}", url.QueryEscape(j.ID), "{node}", url.QueryEscape(j.Node())).Replace(w.config.MonitorURL)
}

// answers returns the commands among which the owner has to choose.
func (e *Entry) answers(id string) []fact {
	whole := cmp.Or(e.Array, id)
	keep := fact{"To keep it as it is", "jobcoach keep " + whole}
	resize := fact{"To have it restarted now", "jobcoach resize " + id}
	switch {
	case e.Kind == job.RestartHeld && e.IsSlurm:
		return []fact{{"If its work is not done, let it run", "scontrol release " + id}, {"If its work is done, remove it", "scancel " + id}}
	case e.Kind == job.RestartHeld:
		return []fact{{"If its work is not done, ask the help desk to run", "qrls -h o " + id}, {"If its work is done, remove it", "qdel " + id}}
	case !e.Warning:
		return nil
	case e.Kind == job.GPUIdle:
		return []fact{keep}
	case e.AskConsent:
		keep.Label += ", do nothing, or run"
	}
	if e.AskConsent && !e.Unsafe && e.Engine == "" {
		return []fact{keep, resize, {"To agree for all later runs, add this line to your script", "# jobcoach restart=yes"}}
	}
	return []fact{keep, resize}
}
