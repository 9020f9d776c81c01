package pbs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
)

func TestFindLogs(t *testing.T) {
	const home = "/home/alice/"
	for _, c := range []struct{ old, new, stdout, stderr string }{
		{"", "", home + "busy_then_idle.o0", home + "busy_then_idle.e0"},
		{"Join_Path = n", "Join_Path = oe", home + "busy_then_idle.o0", home + "busy_then_idle.o0"},
		{"Join_Path = n", "Join_Path = eo", home + "busy_then_idle.e0", home + "busy_then_idle.e0"},
		{home + "busy_then_idle.o0", "/logs/", "/logs/0.n1.OU", home + "busy_then_idle.e0"},
		{"Job_Owner = alice", "Job_Owner = bob", "", ""},
	} {
		record := capture(t, "finished.txt")
		j := status(t, "0", record).Job
		cluster, _ := recorded(directive.PBS, map[string]string{"qstat -f -t -x -E 0.n1": strings.Replace(record, c.old, c.new, 1)})
		files := cluster.FindLogs(t.Context(), []*job.Job{&j}, nil)
		assert.Equal(t, []string{c.stdout, c.stderr}, []string{files[0].Stdout, files[0].Stderr}, c.new)
	}
}

func TestExitStatusGivesCodeAndSignal(t *testing.T) {
	for status, want := range map[string][2]int{"0": {0, 0}, "1": {1, 0}, "139": {139, 11}, "255": {255, 0}, "267": {0, 11}, "395": {0, 11}, "-29": {0, 0}} {
		j := job.Job{State: job.Failed}
		addExit(&j, map[string]string{"Exit_status": status})
		assert.Equal(t, want, [2]int{j.ExitCode, j.Signal}, status)
	}
}
