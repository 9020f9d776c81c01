package pbs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/script/directive"
)

// server stands in for OpenPBS with one node, n1. Its queue "limited" has a
// minimum of 4 cores and gives each chunk 1gb. Only coach and root are operators.
type server struct {
	jobs            []*fakeJob
	next            int
	now             time.Time
	down, noHistory bool
	// fault may fail a call of the adapter, before or after it takes effect.
	fault func(name string, done bool) error
	// connections counts as the real commands do: qstat opens one for each id, unless it has -E.
	connections int
	// checkpoints says that the node checkpoints a job at qhold.
	checkpoints bool
	// more holds further lines of a command's output, by "qstat -Q", "qstat -B", "pbsnodes" or "pbs_rstat".
	more map[string]string
}

type fakeJob struct {
	id, owner, name, queue, state, holds, exit string
	account, variables                         string
	// asked is the select that qstat shows, and chunks the one that is scheduled.
	asked, chunks, nodes, ncpus, mem, vnodes string
	noRerun, endsAtOnce                      bool
	depend                                   []string
	array                                    *fakeJob
	tasks                                    []*fakeJob
	atOnce                                   int
	start, end                               time.Time
	load                                     float64
	// starts has what the script saw at each start.
	starts       []string
	checkpointed bool
	// more has further attributes of its record.
	more []attribute
}

type refusal struct {
	exit int
	text string
}

func newServer() *server { return &server{next: 1, now: time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)} }

func (s *server) cluster(user string) *Cluster {
	return &Cluster{dialect: directive.PBS, seesGroups: user == "root", now: func() time.Time { return s.now }, runner: func(_ context.Context, c proc.Command) (proc.Output, error) {
		if s.fault != nil {
			if err := s.fault(c.Name, false); err != nil {
				return proc.Output{}, err
			}
		}
		out, no := s.run(user, c.Name, c.Args...)
		if s.fault != nil {
			if err := s.fault(c.Name, true); err != nil {
				return proc.Output{}, err
			}
		}
		if no != nil {
			return proc.Output{Stdout: out, Stderr: no.text}, errors.New(no.text)
		}
		return proc.Output{Stdout: out}, nil
	}}
}

func (s *server) find(id string) *fakeJob {
	for _, j := range s.jobs {
		if job.ShortID(j.id) == job.ShortID(id) {
			return j
		}
	}
	return nil
}

// options takes those of the letters in withValue together with the next word.
func options(args []string, withValue string) (set map[string]string, operands []string) {
	set = map[string]string{}
	for i := 0; i < len(args); i++ {
		switch name, isOption := strings.CutPrefix(args[i], "-"); {
		case !isOption:
			operands = append(operands, name)
		case strings.Contains(withValue, name):
			i++
			set[name] = strings.TrimPrefix(set[name]+","+args[i], ",")
		default:
			set[name] = "set"
		}
	}
	return set, operands
}

func (s *server) run(user, name string, args ...string) (string, *refusal) {
	if s.down {
		return "", &refusal{162, "Connection refused\n" + name + ": cannot connect to server n1 (errno=15010)"}
	}
	if name != "printjob" && name != "qstat" {
		s.connections++
	}
	switch name {
	case "pbs_rstat":
		return s.more[name], nil
	case "qsub":
		return s.qsub(user, args)
	case "qstat":
		return s.qstat(user, args)
	case "qselect":
		return s.qselect(args)
	case "qmgr":
		s.schedule()
		return "", nil
	case "pbsnodes":
		return "n1\n     resources_available.mem = 256gb\n     resources_available.ncpus = 64\n" + s.more[name], nil
	case "printjob":
		return "---\nJobscript for jobid:" + args[1] + "\n---\n#!/bin/bash\nsleep 1000\n \n", nil
	}
	set, ids := options(args, "hlrNW")
	j, operator := s.find(ids[0]), user == "coach" || user == "root"
	var no *refusal
	switch {
	case j == nil:
		no = &refusal{153, "Unknown Job Id"}
	case j.state == "F":
		return "", &refusal{35, name + ": Job has finished"}
	case !operator && (user != j.owner || name == "qrerun" || set["h"] == "o"):
		no = &refusal{159, "Unauthorized Request "}
	case j.array != nil && name != "qrerun" && name != "qdel":
		no = &refusal{156, "Invalid request"}
	default:
		no = s.change(j, name, set, operator)
	}
	if no != nil {
		no.text = fmt.Sprintf("%s: %s %s", name, no.text, ids[0])
	}
	return "", no
}

func (s *server) change(j *fakeJob, name string, set map[string]string, operator bool) *refusal {
	switch hold := cmp.Or(set["h"], "u"); name {
	case "qhold":
		j.checkpointed = s.checkpoints && j.state == "R"
		j.setHolds(strings.ReplaceAll(j.holds, hold, "") + hold)
		return nil
	case "qalter":
		return s.qalter(j, set, operator)
	case "qrls":
		j.setHolds(strings.ReplaceAll(j.holds, hold, ""))
		if j.tasks != nil {
			return nil // releasing an array starts no scheduling cycle
		}
	case "qdel":
		s.finish(j, map[string]string{"R": "271"}[j.state])
	case "qrerun":
		if j.noRerun && set["W"] != "force" {
			return &refusal{190, "job is not rerunnable"}
		} else if j.state != "R" && j.tasks == nil {
			return &refusal{168, "Request invalid for state of job"}
		}
		for _, each := range append([]*fakeJob{j}, j.tasks...) {
			if each.starts != nil {
				each.state, each.vnodes, each.exit = "Q", "", map[string]string{"": "-11"}[set["W"]]
				each.setHolds(each.holds)
			}
		}
		if j.array != nil {
			j.array.exit = "2"
		}
	}
	s.schedule()
	return nil
}

func (j *fakeJob) setHolds(holds string) {
	j.holds = holds
	switch {
	case j.state == "R" || j.state == "F":
	case holds != "":
		j.state = "H"
	case j.tasks != nil:
		j.state = "B"
	default:
		j.state = "Q"
	}
}

func pairs(s, separator string) map[string]string {
	m := map[string]string{}
	for part := range strings.SplitSeq(s, separator) {
		name, value, _ := strings.Cut(part, "=")
		m[name] = value
	}
	return m
}

func count(chunks string) int { return number(strings.Split(chunks, ":")[0]) }

func (j *fakeJob) setSelect(asked string) {
	j.asked, j.chunks = asked, asked
	if j.queue == "limited" && pairs(asked, ":")["mem"] == "" {
		j.chunks += ":mem=1gb"
	}
	chunk := pairs(j.chunks, ":")
	j.ncpus, j.mem = strconv.Itoa(count(asked)*number(chunk["ncpus"])), cmp.Or(strings.ToLower(chunk["mem"]), j.mem)
	if count(asked) > 1 && chunk["mem"] != "" {
		j.mem = fmt.Sprint(count(asked)*int(size(chunk["mem"])/job.KiB), "kb")
	}
}

func (j *fakeJob) request(l map[string]string) {
	switch mem := cmp.Or(l["mem"], j.mem); {
	case l["select"] != "":
		j.setSelect(l["select"])
	case l["nodes"] != "":
		j.nodes = l["nodes"]
		j.setSelect(fmt.Sprintf("%d:ncpus=%s:mem=%dKB:mpiprocs=%[2]s", count(j.nodes), pairs(j.nodes, ":")["ppn"], int(size(mem)/job.KiB)/count(j.nodes)))
	case l["ncpus"] != "":
		j.setSelect("1:mem=" + mem + ":ncpus=" + l["ncpus"])
	}
}

func (s *server) qalter(j *fakeJob, set map[string]string, operator bool) *refusal {
	l := pairs(set["l"], ",")
	switch cores := number(pairs(l["select"], ":")["ncpus"]); {
	case l["select"] != "" && j.state == "R":
		return &refusal{167, "Cannot modify attribute while job running  Resource_List.select"}
	case l["select"] != "" && cores == 0:
		return &refusal{166, "Illegal attribute or resource value select.ncpus"}
	case l["select"] != "" && cores < 4 && j.queue == "limited" && !operator:
		return &refusal{188, "Job violates queue and/or server resource limits"}
	case l["ncpus"] != "" && j.nodes != "":
		j.asked, j.ncpus = "", l["ncpus"]
		return &refusal{166, "Illegal attribute or resource value"}
	}
	j.request(l)
	if set["h"] != "" {
		j.setHolds(set["h"])
	}
	j.name = cmp.Or(set["N"], j.name)
	if set["r"] != "" {
		j.noRerun = set["r"] == "n"
	}
	s.link(j, set["W"])
	return nil
}

// link leaves the old parent's side of a dependency in place, as PBS does.
func (s *server) link(j *fakeJob, option string) {
	if kind, id, ok := strings.Cut(strings.TrimPrefix(option, "depend=after"), ":"); ok {
		parent := s.find(id)
		parent.depend = append(parent.depend, "before"+kind+":"+j.id+"@n1")
		j.depend = []string{"after" + kind + ":" + parent.id + "@n1"}
		j.setHolds("s")
	}
}

func (s *server) qsub(user string, args []string) (string, *refusal) {
	set, operands := options(args, "lqrJWvjuAN")
	if set["u"] != "" {
		return "", &refusal{175, "qsub: Bad UID for job execution"}
	}
	j := &fakeJob{
		id: fmt.Sprint(s.next, ".n1"), owner: user, name: cmp.Or(set["N"], operands[0]), queue: cmp.Or(set["q"], "workq"), state: "Q",
		noRerun: set["r"] == "n", endsAtOnce: operands[0] == "next.sh", account: set["A"], variables: set["v"],
	}
	j.setSelect("1:ncpus=1")
	j.request(pairs(set["l"], ","))
	s.jobs = append(s.jobs, j)
	if span, atOnce, _ := strings.Cut(set["J"], "%"); span != "" {
		for i := range number(strings.TrimPrefix(span, "1-")) {
			j.tasks = append(j.tasks, &fakeJob{id: fmt.Sprintf("%d[%d].n1", s.next, i+1), state: "Q", array: j})
		}
		j.id, j.atOnce, s.jobs = fmt.Sprint(s.next, "[].n1"), cmp.Or(number(atOnce), len(j.tasks)), append(s.jobs, j.tasks...)
	}
	j.setHolds(map[string]string{"set": "u"}[set["h"]])
	s.link(j, set["W"])
	s.next++
	s.schedule()
	return j.id + "\n", nil
}

// shown gives a task that has never started the attributes of its array.
func (j *fakeJob) shown() fakeJob {
	if j.array == nil || j.starts != nil {
		return *j
	}
	task := *j.array
	task.id, task.state, task.array, task.tasks = j.id, j.state, j.array, nil
	return task
}

func (j *fakeJob) canStart() bool {
	if j.array == nil {
		return j.state == "Q" && j.tasks == nil
	}
	running := slices.DeleteFunc(slices.Clone(j.array.tasks), func(task *fakeJob) bool { return task.state != "R" })
	return j.state == "Q" && j.array.holds == "" && len(running) < j.array.atOnce
}

func (s *server) schedule() {
	for _, j := range s.jobs {
		if !j.canStart() {
			continue
		}
		*j = j.shown()
		chunks := cmp.Or(j.array, j).chunks
		chunk := pairs(chunks, ":")
		vnode := "+(n1:ncpus=" + chunk["ncpus"]
		if chunk["mem"] != "" {
			vnode += fmt.Sprintf(":mem=%dkb", size(chunk["mem"])/job.KiB)
		}
		j.state, j.exit, j.start, j.vnodes = "R", "", s.now, strings.Repeat(vnode+")", count(chunks))[1:]
		j.starts = append(j.starts, fmt.Sprintf("%s NCPUS=%s OMP_NUM_THREADS=%[2]s nodefile_lines=%s",
			j.id, cmp.Or(chunk["ompthreads"], chunk["ncpus"]), cmp.Or(chunk["mpiprocs"], "1")))
		if j.endsAtOnce {
			s.finish(j, "0")
		}
	}
}

func (s *server) finish(j *fakeJob, exit string) {
	j.state, j.exit, j.end = "F", cmp.Or(exit, j.exit), s.now
	if j.array != nil {
		j.state, j.endsAtOnce = "X", true
	}
	for _, link := range j.depend {
		kind, id, _ := strings.Cut(link, ":")
		switch dependant := s.find(id); {
		case !strings.HasPrefix(kind, "before") || dependant.state == "F":
		case kind == "beforeany" || (kind == "beforeok") == (exit == "0"):
			dependant.depend = nil
			dependant.setHolds("")
		default:
			dependant.state, dependant.end = "F", s.now
		}
	}
	s.schedule()
}

func (s *server) qselect(args []string) (string, *refusal) {
	set, _ := options(args, "suq")
	if set["x"] != "" && s.noHistory {
		return "", &refusal{1, "qselect: PBS is not configured to maintain job history"}
	}
	var out strings.Builder
	for _, each := range s.jobs {
		j := each.shown()
		isListed := j.tasks == nil && (j.state != "F" || set["x"] != "")
		matches := strings.Contains(cmp.Or(set["s"], j.state), j.state) && cmp.Or(set["u"], j.owner) == j.owner && cmp.Or(set["q"], j.queue) == j.queue
		if isListed && matches {
			fmt.Fprintln(&out, j.id)
		}
	}
	return out.String(), nil
}

func (s *server) qstat(user string, args []string) (out string, no *refusal) {
	set, ids := options(args, "")
	s.connections++
	if set["E"] == "" {
		s.connections += max(len(ids)-1, 0)
	}
	switch {
	case set["Q"] != "":
		return "Queue: limited\n    resources_min.ncpus = 4\n\nQueue: workq\n" + s.more["qstat -Q"], nil
	case set["B"] != "":
		return "Server: n1\n" + s.more["qstat -B"], nil
	case set["x"] != "" && s.noHistory:
		return "", &refusal{1, "qstat: PBS is not configured to maintain job history"}
	case len(ids) == 0:
		for _, j := range s.jobs {
			if j.array == nil && (j.state != "F" || set["x"] != "") {
				ids = append(ids, j.id)
			}
		}
	}
	for _, id := range ids {
		switch j := s.find(id); {
		case j == nil:
			no = &refusal{153, "qstat: Unknown Job Id " + id}
		case j.state == "F" && set["x"] == "":
			no = &refusal{35, "qstat: " + id + " Job has finished, use -x or -H to obtain historical job information"}
		default:
			out += s.print(user, j.shown())
			for _, task := range map[string][]*fakeJob{"set": j.tasks}[set["t"]] {
				out += s.print(user, task.shown())
			}
		}
	}
	return out, no
}

// print keeps qstat's order, and leaves the newlines in a user's text raw.
func (s *server) print(user string, j fakeJob) string {
	only := func(shown bool, value string) string { return map[bool]string{true: value}[shown] }
	stamp := func(t time.Time) string { return only(!t.IsZero(), t.Format(time.ANSIC)) }
	ran := cmp.Or(j.end, s.now).Sub(j.start).Seconds()
	used := func(seconds float64) string {
		return only(j.vnodes != "", time.Unix(int64(seconds), 0).UTC().Format(time.TimeOnly))
	}
	out := "Job Id: " + j.id + "\n"
	for _, a := range []attribute{
		{"Job_Name", j.name}, {"Job_Owner", j.owner + "@n1"},
		{"resources_used.cput", used(ran * j.load)}, {"resources_used.mem", only(j.vnodes != "", "7416kb")}, {"resources_used.walltime", used(ran)},
		{"job_state", j.state}, {"queue", j.queue}, {"Account_Name", j.account}, {"depend", strings.Join(j.depend, ",")},
		{"exec_host", only(j.vnodes != "", "n1/0")}, {"exec_vnode", j.vnodes},
		{"Hold_Types", only(j.array == nil || j.starts == nil, cmp.Or(j.holds, "n"))}, {"mtime", stamp(cmp.Or(j.end, s.now))},
		{"Rerunable", cmp.Or(only(j.noRerun, "False"), "True")},
		{"Resource_List.mem", j.mem}, {"Resource_List.ncpus", j.ncpus}, {"Resource_List.nodes", j.nodes}, {"Resource_List.select", j.asked},
		{"schedselect", only(user == "root", j.chunks)}, {"stime", stamp(j.start)}, {"obittime", stamp(j.end)},
		{"Variable_List", "PBS_O_WORKDIR=/home/" + j.owner + "," + j.variables + ",PBS_O_HOST=n1"},
		{"egroup", only(user == "root", "lab")}, {"run_count", only(j.starts != nil, strconv.Itoa(len(j.starts)))}, {"Exit_status", j.exit},
	} {
		if a.value != "" {
			out += folded("    "+a.name+" = "+a.value, 79) + "\n"
		}
	}
	for _, a := range j.more {
		out += "    " + a.name + " = " + a.value + "\n"
	}
	return out + "\n"
}

func folded(s string, width int) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		for lines[i] = ""; len(line) > width; line = line[width:] {
			lines[i] += line[:width] + "\n\t"
		}
		lines[i] += line
	}
	return strings.Join(lines, "\n")
}
