package pbs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// ErrArrayParent is the record of a whole array, whose tasks have their own.
var ErrArrayParent = errors.New("the record is that of an array")

// savedID also takes 12-3, an array task before Torque 2.5.
var savedID = text.Pattern(`^\d{1,12}(\[\d*\]|-\d+)?(\.[\w.@:-]+)?$`)

// Attributes reads one job's part of the text that qstat -f prints.
func Attributes(record string) (id string, attributes map[string]string) {
	all := blocks(record, "Job Id:")
	if len(all) == 0 {
		return "", nil
	}
	return all[0].heading, all[0].attributes
}

// Saved reads a job from a file as it would be read from the server. The
// attributes have qstat's names, and are changed. Times in words are local.
func Saved(id string, attributes map[string]string) (job.Job, error) {
	switch {
	case !savedID().MatchString(id):
		return job.Job{}, fmt.Errorf("%q is not a PBS job id", text.Clip(id, 40))
	case isArray(id) && attributes["job_state"] != "H":
		return job.Job{}, ErrArrayParent
	case attributes["Job_Owner"] == "" || attributes["job_state"] == "":
		return job.Job{}, fmt.Errorf("job %s has no owner or no state", text.Clip(id, 60))
	}
	zoneAssumed := slices.ContainsFunc([]string{"stime", "start_time", "obittime", "comp_time", "mtime"}, func(name string) bool {
		return strings.Contains(attributes[name], ":")
	})
	if err := normalise(attributes); err != nil {
		return job.Job{}, fmt.Errorf("job %s: %w", text.Clip(id, 60), err)
	}
	reader := Cluster{dialect: dialectOf(attributes), seesGroups: true}
	j := reader.job(block{heading: id, attributes: attributes})
	j.ZoneAssumed = zoneAssumed
	if !j.Elapsed.Known && !j.Start.IsZero() && !j.End.Before(j.Start) {
		j.Elapsed = job.Some(job.Seconds(j.End.Unix() - j.Start.Unix()))
	}
	return j, nil
}

// normalise turns local times into epoch seconds, and refuses damaged figures.
func normalise(a map[string]string) error {
	var invalid error
	check := func(what string, read func(string) (string, bool), names ...string) {
		for _, name := range names {
			// Whatever followed a listing, such as a prompt, is stuck to its last value.
			value, _, _ := strings.Cut(a[name], "\n")
			if value == "" {
				continue
			}
			var ok bool
			if a[name], ok = read(value); !ok && invalid == nil {
				invalid = fmt.Errorf("%s is %q, which is not %s", name, text.Clip(value, 40), what)
			}
		}
	}
	check("a time", epoch, "ctime", "qtime", "stime", "start_time", "obittime", "comp_time", "mtime")
	check("a duration", func(s string) (string, bool) { return s, duration(s).Known },
		"Resource_List.walltime", "Resource_List.cput", "resources_used.walltime", "resources_used.cput")
	check("a whole number", func(s string) (string, bool) {
		_, err := strconv.Atoi(s)
		return s, err == nil
	}, "Exit_status", "exit_status", "Resource_List.ncpus")
	check("a size", func(s string) (string, bool) {
		_, ok := directive.PBSSize(s)
		return s, ok
	}, "Resource_List.mem", "resources_used.mem")
	return invalid
}

func epoch(s string) (string, bool) {
	if _, err := strconv.ParseUint(s, 10, 36); err == nil {
		return s, true
	}
	t, err := time.ParseInLocation(time.ANSIC, s, time.Local)
	return strconv.FormatInt(max(t.Unix(), 0), 10), err == nil
}

// dialectOf relies on attributes that only one of the two has.
func dialectOf(a map[string]string) directive.Dialect {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return a[name] != "" })
	}
	switch {
	case has("exec_vnode", "Resource_List.place", "project"):
		return directive.PBS
	case has("owner", "start_count", "start_time", "Resource_List.nodes", "Resource_List.procs", "Resource_List.neednodes"):
		return directive.Torque
	case has("Resource_List.select", "Resource_List.ncpus"):
		return directive.PBS
	}
	return directive.Torque
}
