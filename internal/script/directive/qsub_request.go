package directive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// applyResource follows PBS, where the first directive for a resource wins,
// or Torque, where the last does.
func (s *Submission) applyResource(o Option) {
	if !s.knownResource(o) {
		return
	}
	if earlier, repeated := s.Options["-l "+o.Name]; repeated && s.Dialect == PBS && o.Origin == Directive {
		if earlier.Value != o.Value {
			s.Overridden = append(s.Overridden, o)
		}
		return
	}
	s.checkValue(o, resourceCheck(s.Dialect, o))
	s.Options["-l "+o.Name] = o
}

func (s *Submission) knownResource(o Option) bool {
	p := Problem{Origin: o.Origin, Span: o.Span, Message: fmt.Sprintf("qsub refuses this: there is no resource %q", text.Clip(o.Written, 40))}
	switch meant := meantResource(o.Name); {
	case o.Name == "procs" && s.Dialect == PBS:
		p.Fix = "procs is Torque's; write select=" + text.Clip(o.Value, 10) + ":ncpus=1:mpiprocs=1"
	case meant != "":
		p.Fix = "write " + meant
		if o.ValueSpan.Line > 0 {
			p.Repair = &Repair{text.Span{Line: o.Span.Line, Start: o.Span.Start, End: o.Span.Start + len(o.Written)}, meant}
		}
	default:
		return true
	}
	s.Problems = append(s.Problems, p)
	return false
}

// chunk is some number of equal shares of a node.
type chunk struct {
	count, cores, ranks, threads, gpus int
	mem                                job.Bytes
	// sized says that the cores were given, and not left to the site.
	sized   bool
	memSpan text.Span
}

// Chunk is one part of a select or of a list of nodes. Its sizes are for each of Count.
type Chunk struct {
	Count, Cores, GPUs int
	// Ranks and Threads are 0 where they are left to the site.
	Ranks, Threads int
	Mem            job.Bytes
	// MemSpan covers the value of its mem.
	MemSpan text.Span
}

func (s *Submission) resource(name string) Option { return s.Options["-l "+name] }

// show makes an option that decides the request visible under its plain name.
// Of several chunks, the first is the one shown.
func (s *Submission) show(o Option) {
	if _, shown := s.Options[o.Name]; !shown && o.Name != "" {
		s.Options[o.Name] = o
	}
}

// countOf takes the number that leads a chunk, and leaves the rest.
func (s *Submission) countOf(whole Option, parts []Option) (int, []Option) {
	lead := parts[0]
	if strings.Contains(lead.Value, "=") {
		return 1, parts
	}
	lead.Name, lead.Written = whole.Name, whole.Written
	s.show(lead)
	if n := count(lead.Value); n > 0 {
		return n, parts[1:]
	}
	// A node list may name a host.
	if whole.Name == "select" || strings.Trim(lead.Value, "0") == "" || strings.ContainsAny(lead.Value, "$<{") {
		s.checkValue(lead, "start with a number from 1 up, as in "+whole.Name+"=2")
	}
	return 1, parts[1:]
}

func (s *Submission) selectChunks(spec Option) []chunk {
	var chunks []chunk
	for _, one := range cut(spec, "+") {
		c := chunk{cores: 1}
		var parts []Option
		c.count, parts = s.countOf(spec, cut(one, ":"))
		seen := map[string]bool{}
		for _, part := range parts {
			o := named(part, "")
			if fix := misplacedInChunk(o, part.Value, seen[o.Name]); fix != "" {
				s.Problems = append(s.Problems, Problem{
					Origin: o.Origin, Span: o.Span, Fix: fix,
					Message: fmt.Sprintf("qsub refuses this: %q cannot stand here in select", text.Clip(part.Value, 40)),
				})
				break
			}
			seen[o.Name] = true
			if s.knownResource(o) {
				s.checkValue(o, resourceCheck(PBS, o))
				s.add(&c, o)
			}
		}
		chunks = append(chunks, c)
	}
	return chunks
}

func misplacedInChunk(o Option, written string, repeated bool) string {
	switch {
	case !strings.Contains(written, "="):
		return "write each part as NAME=VALUE, with one colon between them"
	case repeated:
		return "give " + text.Clip(o.Name, 20) + " once in each chunk"
	case o.Name == "ppn":
		return "write ncpus=" + text.Clip(o.Value, 10) + ", and mpiprocs for MPI ranks"
	case slices.Contains([]string{"walltime", "cput", "place", "pmem", "nodes"}, o.Name):
		return "it is for the whole job: put a comma before it, or give it an -l of its own"
	}
	return ""
}

func (s *Submission) add(c *chunk, o Option) {
	switch o.Name {
	case "ncpus":
		c.cores = count(o.Value)
		c.sized = true
	case "ppn":
		c.cores = count(o.Value)
		c.ranks = c.cores
		c.sized = true
	case "mpiprocs":
		c.ranks = count(o.Value)
	case "ompthreads":
		c.threads = count(o.Value)
	case "ngpus", "gpus":
		c.gpus = count(o.Value)
	case "mem":
		c.mem, _ = PBSSize(o.Value)
		c.memSpan = o.ValueSpan
	default:
		return
	}
	s.show(o)
}

func (s *Submission) nodeChunks(spec Option) []chunk {
	var chunks []chunk
	for _, one := range cut(spec, "+") {
		c := chunk{cores: 1}
		var parts []Option
		c.count, parts = s.countOf(spec, cut(one, ":"))
		for _, part := range parts {
			o := named(part, "")
			if fix := s.misplacedInNodes(o); fix != "" {
				s.Problems = append(s.Problems, Problem{
					Origin: o.Origin, Span: o.Span, Fix: fix,
					Message: fmt.Sprintf("qsub refuses this: %s cannot stand in a list of nodes", text.Clip(o.Written, 40)),
				})
				break
			}
			// A word without a value is one of the site's node properties.
			if strings.Contains(part.Value, "=") && s.knownResource(o) {
				s.checkValue(o, resourceCheck(s.Dialect, o))
				s.add(&c, o)
			}
		}
		chunks = append(chunks, c)
	}
	return chunks
}

func (s *Submission) misplacedInNodes(o Option) string {
	switch {
	case o.Name == "gpus" && s.Dialect == PBS:
		return "that is Torque's; write select=1:ncpus=N:ngpus=" + text.Clip(o.Value, 10)
	case o.Name == "walltime" || o.Name == "mem" || o.Name == "pmem" || o.Name == "vmem":
		return "put a comma before it, not a colon"
	}
	return ""
}

func (s *Submission) chunks() []chunk {
	if spec := s.resource("select"); spec.Name != "" && s.Dialect == PBS {
		return s.selectChunks(spec)
	}
	if spec := s.resource("nodes"); spec.Name != "" {
		return s.nodeChunks(spec)
	}
	return nil
}

func (s *Submission) qsubRequest() Request {
	r := Request{Queue: s.value("partition"), Name: s.value("job-name")}
	r.Time, _ = PBSTime(s.Dialect, s.resource("walltime").Value)
	s.show(s.resource("walltime"))
	chunks := s.chunks()
	for _, c := range chunks {
		r.Nodes = min(r.Nodes+c.count, maxCount)
		r.Cores = min(r.Cores+c.count*c.cores, maxCores)
		r.Tasks = min(r.Tasks+c.count*c.ranks, maxCount)
		r.GPUs = min(r.GPUs+c.count*c.gpus, maxCount)
		r.Mem = min(r.Mem+times(c.mem, c.count), 1<<62)
		r.CoresOpen = r.CoresOpen || !c.sized
		s.Chunks = append(s.Chunks, Chunk{
			Count: c.count, Cores: c.cores, GPUs: c.gpus, Ranks: c.ranks, Threads: c.threads, Mem: c.mem, MemSpan: c.memSpan,
		})
	}
	if len(chunks) > 0 {
		r.FirstNodeCores = chunks[0].cores
		r.CoresPerTask = chunks[0].threads
	}
	if len(chunks) == 1 {
		r.TasksPerNode = chunks[0].ranks
		r.MemPerNode = chunks[0].mem
	}
	s.addJobWide(&r)
	place := s.resource("place").Value
	r.Packed = strings.Contains(place, "pack")
	wholeNodes := strings.Contains(place, "excl") || s.Has("exclusive", "numa", "-l mppwidth", "-l size") ||
		s.resource("naccesspolicy").Value == "singlejob"
	queueDecides := r.Cores == 0 && r.Queue != ""
	threadsMayDiffer := len(chunks) > 1 && r.CoresPerTask > 0
	r.CoresOpen = r.CoresOpen || wholeNodes || queueDecides || threadsMayDiffer
	return r
}

// addJobWide adds the resources that are given for the job as a whole.
func (s *Submission) addJobWide(r *Request) {
	whole := chunk{}
	for _, name := range []string{"ncpus", "mem", "ngpus", "gpus", "mpiprocs"} {
		s.add(&whole, s.resource(name))
	}
	if whole.sized {
		r.Cores = whole.cores
		r.CoresOpen = false
		r.FirstNodeCores = 0
	}
	if procs := s.resource("procs"); procs.Name != "" && r.Nodes == 0 {
		r.Cores = count(procs.Value)
		r.Tasks = count(procs.Value)
		s.show(procs)
	}
	r.GPUs = cmp.Or(whole.gpus, r.GPUs)
	r.Mem = cmp.Or(whole.mem, r.Mem)
	r.Tasks = cmp.Or(r.Tasks, whole.ranks)
	// Under PBS, pmem is only a limit on each process, and reserves nothing.
	s.show(s.resource("pmem"))
	if s.Dialect == Torque {
		r.MemPerCore, _ = PBSSize(s.resource("pmem").Value)
		r.Mem = cmp.Or(r.Mem, times(r.MemPerCore, max(r.Cores, 1)))
	}
}

func (s *Submission) checkQsubConflicts() {
	exclude := func(a, b Option, fix string) {
		if a.Name != "" && b.Name != "" {
			s.conflict(later(a, b), fmt.Sprintf("qsub refuses %s together with %s", a, b), fix)
		}
	}
	if s.Dialect == Torque {
		exclude(s.resource("nodes"), s.resource("ncpus"), "give the cores as ppn, as in nodes=1:ppn=8")
		exclude(s.resource("nodes"), cmp.Or(s.resource("size"), s.resource("mppwidth"), s.Options["numa"]), "keep one of them")
		if o := s.resource("select"); o.Name != "" {
			s.Problems = append(s.Problems, Problem{
				Origin: o.Origin, Span: o.Span, Message: "Torque takes no cores from select, which is for PBS Professional",
				Fix: "write nodes=N:ppn=CORES",
			})
		}
		return
	}
	for _, name := range []string{"nodes", "ncpus", "mem", "vmem", "ngpus", "mpiprocs", "ompthreads", "host", "arch"} {
		exclude(cmp.Or(s.resource("select"), s.resource("place")), s.resource(name),
			"put it all in select, with colons between, as in select=1:ncpus=4:mem=8gb")
	}
	if place := s.resource("place"); place.Name != "" && !s.Has("-l select", "-l nodes", "-l ncpus", "-l mem") {
		s.conflict(place, "qsub refuses place without select", "add select, as in -l select=2:ncpus=4")
	}
	if s.value("rerun") == "n" {
		exclude(s.Options["array"], s.Options["rerun"], "drop -r n: an array must be rerunnable")
	}
	exclude(s.Options["array"], s.Options["interactive"], "keep one of them")
	if mail := s.Options["mail-type"]; strings.Contains(mail.Value, "j") && !s.Has("array") {
		s.conflict(mail, "qsub refuses -m j in a job that is not an array", "drop the j")
	}
}

// later picks the option to point at: the one further down the script.
func later(a, b Option) Option {
	if a.Span.Line > b.Span.Line {
		return a
	}
	return b
}

// CPUTime returns the limit that cput sets on the CPU time of all of a job's cores, or 0.
func (s *Submission) CPUTime() job.Seconds {
	limit, _ := PBSTime(s.Dialect, s.resource("cput").Value)
	return limit
}
