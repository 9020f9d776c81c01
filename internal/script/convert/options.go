package convert

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

var notInName = text.Pattern(`[^A-Za-z0-9_+.-]+`)

// jobName returns the name as the target takes it, or "".
func (c *converter) jobName() string {
	const maxLength = 236
	name := c.Submission.Request.Name
	if c.to == directive.Slurm {
		return name
	}
	name = notInName().ReplaceAllString(name, "_")
	return name[:min(len(name), maxLength)]
}

func (c *converter) convertName() {
	o, ok := c.take("job-name")
	if !ok || o.Value == "" {
		return
	}
	c.writeValue(o.Span.Line, "--job-name", "-N ", c.jobName())
	if c.jobName() != o.Value {
		c.note(o.Span.Line, "the job's name is now %s, since qsub takes only letters, digits and _ + . -", c.jobName())
	}
}

func (c *converter) convertTime() {
	o, ok := c.take("time", "-l walltime")
	limit := int64(c.Submission.Request.Time)
	switch {
	case !ok:
	case limit <= 0:
		c.lose(o, "give a time limit, or the queue's default holds")
	default:
		c.writeValue(o.Span.Line, "--time", "-l walltime=", fmt.Sprintf("%02d:%02d:%02d", limit/3600, limit%3600/60, limit%60))
		if c.to == directive.Slurm && limit%60 != 0 {
			c.note(o.Span.Line, "Slurm rounds the time limit up to %s", job.Seconds(limit+60-limit%60))
		}
	}
}

func (c *converter) convertQueue() {
	if o, ok := c.take("partition"); ok {
		queue, _, _ := strings.Cut(o.Value, "@")
		queue, others, _ := strings.Cut(queue, ",")
		if queue == "" {
			c.drop(o, "it names no queue")
			return
		}
		c.writeValue(o.Span.Line, "--partition", "-q ", queue)
		c.note(o.Span.Line, "queues are each cluster's own: check that the new one has %s", text.Clip(queue, 40))
		if others != "" {
			c.lose(o, "qsub takes one queue, so only the first is kept")
		}
	}
}

func (c *converter) convertAccount() {
	if c.to != directive.PBS {
		if o, ok := c.take("qos", "-l qos"); ok {
			c.writeValue(o.Span.Line, "--qos", "-l qos=", o.Value)
		}
	}
	o, ok := c.take("account")
	if !ok {
		if o, ok = c.take("project"); ok {
			c.note(o.Span.Line, "%s has no projects, so this one is now the job's account", c.to.Title())
		}
	}
	if ok {
		c.writeValue(o.Span.Line, "--account", "-A ", o.Value)
	}
}

// mailTypes pairs each of Slurm's events with qsub's letters.
var mailTypes = [][2]string{
	{"BEGIN", "b"}, {"END", "e"}, {"FAIL", "a"}, {"NONE", "n"}, {"ARRAY_TASKS", "j"}, {"ALL", "abe"},
}

func (c *converter) convertMail() {
	if o, ok := c.take("mail-user"); ok {
		c.writeValue(o.Span.Line, "--mail-user", "-M ", o.Value)
	}
	o, ok := c.take("mail-type")
	if !ok {
		return
	}
	letters := c.mailLetters(o)
	var events []string
	for _, pair := range mailTypes {
		if pair[0] != "ALL" && strings.Contains(letters, pair[1]) {
			events = append(events, pair[0])
		}
	}
	if letters == "" {
		c.keep(o)
	} else {
		c.writeValue(o.Span.Line, "--mail-type", "-m ", c.spelling(strings.Join(events, ","), letters))
	}
}

// mailLetters returns the events as letters that the target has.
func (c *converter) mailLetters(o directive.Option) (letters string) {
	asked := strings.NewReplacer("f", "a", "p", "n").Replace(o.Value)
	if c.from == directive.Slurm {
		asked = ""
		for event := range strings.SplitSeq(strings.ToUpper(o.Value), ",") {
			if at := slices.IndexFunc(mailTypes, func(pair [2]string) bool { return pair[0] == event }); at >= 0 {
				asked += mailTypes[at][1]
			} else {
				c.note(o.Span.Line, "%s sends no mail for %s", c.to.Title(), text.Clip(event, 30))
			}
		}
	}
	for _, letter := range "abe" {
		if strings.ContainsRune(asked, letter) {
			letters += string(letter)
		}
	}
	switch {
	case letters == "" && strings.Contains(asked, "n"):
		return "n"
	case letters != "" && strings.Contains(asked, "j") && c.to != directive.Torque && c.hasArray():
		return letters + "j"
	}
	return letters
}

var (
	dependency = text.Pattern(`^(after(?:any|ok|notok)?)(?:array)?((?::\d+(?:_\d+|\[\d*\])?(?:\.[\w.@-]+)?)+)$`)
	server     = text.Pattern(`\.[\w.@-]+`)
	slurmTask  = text.Pattern(`_(\d+)`)
	qsubTask   = text.Pattern(`\[(\d+)\]`)
)

func (c *converter) convertDependencies() {
	o, ok := c.take("dependency")
	if !ok {
		return
	}
	var clauses []string
	for clause := range strings.SplitSeq(strings.ToLower(o.Value), ",") {
		m := dependency().FindStringSubmatch(clause)
		if m == nil {
			c.lose(o, "only after, afterany, afterok and afternotok, with plain ids, mean the same to each scheduler")
			return
		}
		kind, ids := m[1], server().ReplaceAllString(m[2], "")
		if c.to == directive.Slurm {
			ids = qsubTask().ReplaceAllString(strings.ReplaceAll(ids, "[]", ""), "_$1")
		} else {
			ids = slurmTask().ReplaceAllString(ids, "[$1]")
		}
		if c.to == directive.Torque && strings.Contains(ids, "[]") {
			kind = strings.Replace(kind+"array", "afterarray", "afterstartarray", 1)
		}
		clauses = append(clauses, kind+ids)
	}
	c.writeValue(o.Span.Line, "--dependency", "-W depend=", strings.Join(clauses, ","))
	c.note(o.Span.Line, "these ids are of jobs on the old cluster: put in the new ones")
}

// convertExport allows for the defaults: sbatch hands the job the whole environment, and qsub none of it.
func (c *converter) convertExport() {
	if c.from == directive.Slurm {
		c.exportFromSlurm()
		return
	}
	all, hasAll := c.take("export-all")
	named, hasNamed := c.take("variables")
	if hasAll && c.to == directive.Slurm {
		c.note(all.Span.Line, "-V is not needed: sbatch hands the job your whole environment")
	} else if hasAll {
		c.write(all.Span.Line, "-V")
	}
	// Without ALL, srun would lose even the variables that the script sets.
	if hasNamed {
		c.writeValue(named.Span.Line, "--export", "-v ", c.spelling("ALL,", "")+strings.ReplaceAll(named.Value, ", ", ","))
	}
}

func (c *converter) exportFromSlurm() {
	o, given := c.take("export")
	first, rest, _ := strings.Cut(o.Value, ",")
	first = strings.ToUpper(first)
	switch {
	case !given || first == "ALL":
		c.write(o.Span.Line, "-V")
	case first != "NONE" && first != "NIL":
		rest = o.Value
	}
	if rest != "" {
		c.write(o.Span.Line, "-v "+c.quote(rest))
	}
}

func (c *converter) convertSwitches() {
	if o, ok := c.take("hold"); ok {
		c.write(o.Span.Line, c.spelling("--hold", "-h"))
	}
	if c.to != directive.Torque {
		if o, ok := c.take("wait", "-W block"); ok && !strings.EqualFold(o.Value, "false") {
			c.write(o.Span.Line, c.spelling("--wait", "-W block=true"))
		}
	}
	names := []string{"rerun", "no-requeue", "requeue"}
	if c.options["requeue"].Span.Line > c.options["no-requeue"].Span.Line {
		slices.Reverse(names)
	}
	o, ok := c.take(names...)
	switch {
	case !ok:
	case o.Name == "requeue" || o.Value == "y":
		c.write(o.Span.Line, c.spelling("--requeue", "-r y"))
	case c.to == directive.PBS && c.hasArray():
		c.lose(o, "PBS takes only arrays that may be rerun")
	default:
		c.write(o.Span.Line, c.spelling("--no-requeue", "-r n"))
	}
}

var (
	slurmBegin = text.Pattern(`^(?:(\d{4})-(\d\d)-(\d\d)T)?(\d\d):(\d\d)(?::(\d\d))?$`)
	qsubBegin  = text.Pattern(`^(?:(\d{4})(\d\d)(\d\d))?(\d\d)(\d\d)(?:\.(\d\d))?$`)
)

func (c *converter) convertBegin() {
	o, ok := c.take("begin")
	if !ok {
		return
	}
	m := qsubBegin().FindStringSubmatch(o.Value)
	if c.from == directive.Slurm {
		m = slurmBegin().FindStringSubmatch(o.Value)
	}
	switch {
	case c.from != directive.Slurm && c.to != directive.Slurm:
		c.write(o.Span.Line, "-a "+o.Value)
	case o.Value == "now":
		c.drop(o, "a job may start at once anyway")
	case m == nil:
		c.lose(o, "only a time of day, alone or with a full date, can be carried over")
	case c.to == directive.Slurm:
		written := fmt.Sprintf("%s-%s-%sT%s:%s:%s", m[1], m[2], m[3], m[4], m[5], m[6])
		c.write(o.Span.Line, "--begin="+strings.TrimSuffix(strings.TrimPrefix(written, "--T"), ":"))
	default:
		c.write(o.Span.Line, "-a "+strings.TrimSuffix(strings.Join(m[1:6], "")+"."+m[6], "."))
	}
}
