package accounting

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"jobcoach/internal/scheduler/pbs"
	"jobcoach/internal/text"
)

var logRecord = text.Pattern(`^\d\d/\d\d/\d{4} \d\d:\d\d:\d\d(\.\d+)?;[A-Za-z];`)

// qstatNames has qstat's names for what the log calls otherwise.
var qstatNames = map[string]string{"user": "Job_Owner", "group": "egroup", "jobname": "Job_Name", "start": "stime", "end": "obittime"}

// readPBSLog reads an accounting log of PBS or Torque. An attempt ends in an E
// record, or in an R record if the job is to run again.
func readPBSLog(s *source) {
	attributes := map[string]string{}
	for line := range s.lines() {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		parts := strings.SplitN(line, ";", 4)
		if len(parts) < 4 || !logRecord().MatchString(line) {
			s.skip(s.line, errors.New("the line is not of the form TIME;TYPE;ID;ATTRIBUTES"))
			continue
		}
		// Older servers note a rerun without saying anything of it.
		kind := parts[1]
		id := parts[2]
		message := parts[3]
		if kind != "E" && (kind != "R" || message == "") {
			continue
		}
		lastWord := message[strings.LastIndexByte(message, ' ')+1:]
		if name, value, _ := strings.Cut(lastWord, "="); s.isUnterminated && mayBeCut(name, value) {
			s.skip(s.line, fmt.Errorf("job %s: %w", text.Clip(id, 60), errCutRecord))
			continue
		}
		readLogged(attributes, message)
		if err := s.deliverLogged(kind, id, attributes); err != nil && !errors.Is(err, pbs.ErrArrayParent) {
			s.skip(s.line, err)
		}
	}
}

func (s *source) deliverLogged(kind, id string, a map[string]string) error {
	a["job_state"] = "F"
	a["Rerunable"] = "True"
	j, err := pbs.Saved(id, a)
	switch {
	case err != nil:
		return err
	case kind == "R":
		j.State = "requeued"
	case a["obittime"] == "" || a["Exit_status"] == "" && !j.Start.IsZero():
		return fmt.Errorf("job %s has no end or no Exit_status, so its record is cut short", text.Clip(id, 60))
	}
	s.deliver(j)
	return nil
}

var errCutRecord = errors.New("the file ends in this record, which may be cut short")

var wholeFigure = text.Pattern(`^(\d+:\d\d:\d\d|\d+[kmgtp]?[bw])$`)

// mayBeCut judges the attribute that a file ends in, where no line ending follows it.
func mayBeCut(name, value string) bool {
	switch strings.ToLower(name) {
	case "run_count":
		return value == ""
	case "exit_status":
		return value != "0" && len(value) < len("271")
	}
	return !wholeFigure().MatchString(value)
}

// readLogged expects the server's order, in which only the name stands between jobname
// and queue. If that loses what every record has, the fields were put in another order.
func readLogged(attributes map[string]string, message string) {
	addLogged(attributes, message, true)
	for _, name := range []string{"user", "start", "end", "Exit_status"} {
		isLost := attributes[cmp.Or(qstatNames[name], name)] == ""
		if isLost && strings.Contains(attributes["Job_Name"], " "+name+"=") {
			addLogged(attributes, message, false)
			return
		}
	}
}

// addLogged reads "name=value" words. Values may hold blanks, quoted or not. In the
// server's order, a job's name may hold anything up to the queue that follows it.
func addLogged(attributes map[string]string, message string, inServersOrder bool) {
	clear(attributes)
	for message != "" {
		name, rest, _ := strings.Cut(message, "=")
		end := valueEnd(rest)
		if _, named := attributes["Job_Name"]; name == "jobname" && !named && inServersOrder {
			end = max(end, nameEnd(rest))
		}
		value := strings.TrimSpace(rest[:end])
		if len(value) > 1 && isQuote(value[0]) && value[len(value)-1] == value[0] {
			value = value[1 : len(value)-1]
		}
		if other, ok := qstatNames[name]; ok {
			name = other
		}
		if _, seen := attributes[name]; !seen {
			attributes[name] = value
		}
		message = strings.TrimLeft(rest[end:], " ")
	}
}

// nameEnd finds the real queue, which the server follows with ctime.
func nameEnd(s string) int {
	return strings.LastIndex(s[:max(strings.LastIndex(s, " ctime="), 0)], " queue=")
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }

// valueEnd finds the blank before the next "name=".
func valueEnd(s string) int {
	from := 0
	if s != "" && s[0] == '"' {
		from = strings.Index(s[1:], `" `) + 1
	}
	for {
		blank := strings.IndexByte(s[from:], ' ')
		if blank < 0 {
			return len(s)
		}
		from += blank + 1
		if word, _, _ := strings.Cut(s[from:], " "); strings.IndexByte(word, '=') > 0 {
			return from - 1
		}
	}
}
