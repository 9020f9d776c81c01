package convert

import (
	"path"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// convertLogs allows for the defaults: Slurm writes errors to the output's file, and qsub to one of their own.
func (c *converter) convertLogs() {
	output, hasOutput := c.take("output")
	errors, hasErrors := c.take("error")
	join, hasJoin := c.take("join")
	isJoined := join.Value == "oe" || join.Value == "eo"
	switch {
	case c.from == directive.Slurm && (!hasErrors || errors.Value == output.Value):
		c.write(max(output.Span.Line, errors.Span.Line), "-j oe")
		hasErrors = false
	case c.to != directive.Slurm && hasJoin:
		c.write(join.Span.Line, "-j "+join.Value)
	case c.to == directive.Slurm && isJoined:
		c.note(join.Span.Line, "-j is not needed: Slurm writes errors to the output's file")
		if join.Value == "eo" {
			output, hasOutput, errors, hasErrors = errors, hasErrors, output, hasOutput
		}
		if hasErrors {
			c.drop(errors, "with -j, nothing was written there")
		}
		hasErrors = false
	case c.to == directive.Slurm && hasOutput && !hasErrors:
		c.write(output.Span.Line, "--error="+c.defaultLog("e"))
	}
	switch {
	case hasOutput:
		c.convertLog(output, "--output", "o")
	case c.to == directive.Slurm:
		c.note(0, "the job's output now goes to slurm-ID.out")
	case c.from == directive.Slurm:
		c.note(0, "the job's output now goes to NAME.oID, usually once the job has ended")
	}
	if hasErrors {
		c.convertLog(errors, "--error", "e")
	}
}

// defaultLog is Slurm's pattern for the name that qsub gives a log.
func (c *converter) defaultLog(stream string) string {
	if c.hasArray() {
		return "%x." + stream + "%A.%a"
	}
	return "%x." + stream + "%j"
}

func (c *converter) convertLog(o directive.Option, slurm, stream string) {
	name := o.Value
	if c.from != directive.Slurm {
		name = c.patternOf(o, stream)
	} else if dir := c.Submission.Options["chdir"].Value; dir != "" && !path.IsAbs(name) {
		name = path.Join(dir, name)
	}
	if c.to != directive.Slurm {
		name = c.qsubLog(o, name, stream)
	}
	if name != "" {
		c.writeValue(o.Span.Line, slurm, "-"+stream+" ", name)
	}
}

var (
	hostOfLog     = text.Pattern(`^[\w.-]+:`)
	variableInLog = text.Pattern(`\$\{?(PBS_JOBID|PBS_JOBNAME|PBS_ARRAYID|PBS_ARRAY_INDEX|USER)\b\}?|^\$\{?PBS_O_WORKDIR\}?/|\^array_index\^|%`)
	placeholder   = text.Pattern(`%\d*.`)
)

// patternOf writes the name of one of qsub's logs with Slurm's placeholders.
func (c *converter) patternOf(o directive.Option, stream string) string {
	name := variableInLog().ReplaceAllStringFunc(hostOfLog().ReplaceAllString(o.Value, ""), func(found string) string {
		return map[string]string{
			"PBS_JOBID": "%j", "PBS_JOBNAME": "%x", "PBS_ARRAYID": "%a", "PBS_ARRAY_INDEX": "%a", "^array_index^": "%a", "USER": "%u", "%": "%%",
		}[strings.Trim(found, "${}")]
	})
	isFolder := name == "" || strings.HasSuffix(name, "/") || strings.Trim(path.Base(name), ".") == ""
	mayBeFolder := !strings.ContainsAny(path.Base(name), ".%") && name != "/dev/null"
	if c.to != directive.Torque && directive.HoldsShellSyntax(name) {
		c.differs(o.Span.Line, "%s does not fill in the variable in this name: write it out", c.to.Title())
	}
	// The tasks of an array would overwrite each other in one file.
	if mayBeFolder && !isFolder && c.from == directive.PBS && c.hasArray() {
		c.note(o.Span.Line, "%s is taken for a folder", text.Clip(name, 60))
		name, isFolder = name+"/", true
	}
	switch {
	case isFolder && c.to == directive.Slurm:
		return path.Join(name, c.defaultLog(stream))
	case isFolder || name == "/dev/null":
	case c.from == directive.Torque && c.hasArray() && !strings.Contains(name, "%a"):
		return name + "-%a" // as Torque does by itself
	case c.to == directive.Slurm && mayBeFolder:
		c.note(o.Span.Line, "if %s is a folder, add a file's name such as /%s: Slurm does not", text.Clip(name, 60), c.defaultLog(stream))
	}
	return name
}

// qsubLog fills in Slurm's placeholders. Where it cannot, qsub is left to name the log, which keeps runs apart.
func (c *converter) qsubLog(o directive.Option, pattern, stream string) string {
	known := map[byte]string{'%': "%", 'x': c.jobName(), 'a': "^array_index^"}
	if c.to == directive.Torque {
		known = map[byte]string{'%': "%", 'x': c.jobName(), 'j': "$PBS_JOBID", 'J': "$PBS_JOBID", 'A': "$PBS_JOBID", 'u': "$USER"}
		// Torque ends the name with the index by itself.
		pattern = strings.NewReplacer("_%a", "", "-%a", "", ".%a", "").Replace(pattern)
	}
	fill := func(pattern string) (filled string, complete bool) {
		complete = true
		filled = placeholder().ReplaceAllStringFunc(pattern, func(found string) string {
			value := known[found[len(found)-1]]
			complete = complete && value != ""
			return value
		})
		return filled, complete
	}
	if name, complete := fill(pattern); complete {
		return name
	}
	dir, _ := path.Split(pattern)
	dir, complete := fill(dir)
	if !complete {
		dir = ""
	}
	c.drop(o, c.to.Title()+" cannot fill in this name, so the log is "+dir+"NAME."+stream+"ID")
	return dir
}
