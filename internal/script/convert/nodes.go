package convert

import (
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

var (
	plainWord  = text.Pattern(`^[\w.-]+$`)
	onlyDigits = text.Pattern(`^\d+$`)
)

// readNodeChoice finds the hosts, features and site's own resources in a select or a list of nodes.
func (c *converter) readNodeChoice() {
	const sizes = " ncpus mpiprocs ompthreads ngpus gpus ppn mem "
	l := &c.layout
	o := c.Submission.First("-l select", "-l nodes")
	var lost []string
	parts := strings.Split(o.Value, "+")
	for _, part := range parts {
		for i, field := range strings.Split(part, ":") {
			name, value, hasValue := strings.Cut(field, "=")
			isBare := !hasValue && plainWord().MatchString(field)
			switch {
			case field == "" || onlyDigits().MatchString(field) || hasValue && text.InList(strings.ToLower(name), sizes):
			case name == "host" && plainWord().MatchString(value):
				l.hosts = append(l.hosts, value)
			case isBare && i == 0:
				l.hosts = append(l.hosts, field)
			case isBare && len(parts) == 1 && c.to != directive.PBS && !isGPUMode(field):
				l.features = append(l.features, field)
			default:
				lost = append(lost, field)
			}
		}
	}
	if len(l.hosts) > 0 && len(l.hosts) != l.count() {
		lost, l.hosts = append(lost, l.hosts...), nil
	}
	if len(lost) > 0 {
		c.keep(o)
		c.differs(o.Span.Line, "%s is not converted: look in the cluster's documentation for how %s asks for it",
			text.Clip(strings.Join(slices.Compact(lost), ", "), 80), c.to.Title())
	}
	c.readFeatures("-l feature", ":")
}

// noteOpenCores is for chunks or nodes without a number of cores, for which many clusters give whole nodes.
func (c *converter) noteOpenCores() {
	s, l := c.Submission, c.layout
	if len(s.Chunks) == 0 || s.Has("ncpus", "ppn") || l.isExclusive {
		return
	}
	const message = "the number of cores was left to the old cluster, and is now one on each node"
	usesMore := slices.ContainsFunc(c.Runs, func(run script.Run) bool { return run.Launch != nil || run.Threads.N > 1 })
	if usesMore {
		c.differs(l.line, message+": ask for as many as the job uses")
	} else {
		c.note(l.line, message)
	}
}

func isGPUMode(word string) bool {
	return text.InList(word, " shared default exclusive exclusive_thread exclusive_process ")
}

// readFeatures takes an option that lists features which a node must all have. PBS has no features.
func (c *converter) readFeatures(name, separator string) {
	o, ok := c.options[name]
	features := strings.Split(o.Value, separator)
	if ok && c.to != directive.PBS && !slices.ContainsFunc(features, isNotPlain) {
		c.take(name)
		c.layout.features = append(c.layout.features, features...)
	}
	if len(c.layout.features) > 0 {
		c.note(max(o.Span.Line, c.Submission.Options["-l nodes"].Span.Line),
			"features are each cluster's own: check that the new one has %s", text.Clip(strings.Join(c.layout.features, " and "), 60))
	}
}

func isNotPlain(word string) bool { return !plainWord().MatchString(word) }

// readHosts takes a --nodelist that spells out every node of the job.
func (c *converter) readHosts() {
	hosts := strings.Split(c.options["nodelist"].Value, ",")
	if len(hosts) == c.layout.count() && !c.layout.isFree && !slices.ContainsFunc(hosts, isNotPlain) {
		c.layout.placeLine = max(c.takeLine("nodelist"), c.layout.placeLine)
		c.layout.hosts = hosts
	}
}
