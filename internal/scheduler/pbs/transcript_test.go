package pbs

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestTheStandInRepeatsTheExperiments replays a transcript of real OpenPBS. It
// compares output, exit statuses, records and what scripts saw, but not use,
// times, logs or processes.
func TestTheStandInRepeatsTheExperiments(t *testing.T) {
	transcript := strings.NewReplacer(
		"; TIMEFORMAT=%Rs; time ", " && ", "10.122s\n", "", "'", "",
		"coach$ qrerun 351.n1", "(the job is allowed to finish)\ncoach$ qrerun 351.n1",
	).Replace(capture(t, "right-sizing.txt"))
	experiments := strings.Split(transcript, "## ")[1:]
	require.Len(t, experiments, 20)
	for _, experiment := range experiments {
		title, steps, _ := strings.Cut(experiment, "\n")
		t.Run(title, func(t *testing.T) {
			if strings.HasPrefix(title, "20.") {
				_, earlier, _ := strings.Cut(experiments[12], "\n")
				steps = earlier + steps
			}
			s := newServer()
			s.next = number(regexp.MustCompile(`(?m)^\d+`).FindString(steps))
			replay(t, s, strings.Split(strings.TrimSpace(steps), "\n"))
		})
	}
}

func replay(t *testing.T, s *server, lines []string) {
	first, starts := s.next, map[string][]string{}
	for i, line := range lines {
		switch user, commands, isCommand := strings.Cut(line, "$ "); {
		case isCommand && strings.HasPrefix(commands, "q") && !strings.Contains(commands, "|"):
			recorded := ""
			for _, next := range lines[i+1:] {
				if next == "" || next[0] == ' ' || next[0] == '(' || strings.Contains(next, "$ ") {
					break
				}
				recorded += next + "\n"
			}
			require.Equal(t, recorded, s.shell(user, commands), line)
		case strings.HasPrefix(line, "  > "):
			compareDigest(t, s, line[4:])
		case strings.HasPrefix(line, "  started: "):
			id := strings.Fields(line)[1]
			starts[id] = append(starts[id], strings.TrimPrefix(line, "  started: "))
		case line == "(the job is allowed to finish)":
			s.finish(s.find(fmt.Sprint(first)), "0")
		case line == "(subjob 1 is allowed to finish)":
			s.finish(s.find(fmt.Sprint(first, "[1]")), "0")
		case strings.HasPrefix(line, "(server "):
			s.down = line == "(server stopped)"
		}
	}
	for id, recorded := range starts {
		assert.Equal(t, recorded, s.find(id).starts)
	}
}

func (s *server) shell(user, commands string) (printed string) {
	for each := range strings.SplitSeq(commands, " && ") {
		words := strings.Fields(each)
		out, no := s.run(user, words[0], words[1:]...)
		printed += out
		if no != nil {
			return fmt.Sprintf("%s%s\n[exit %d]\n", printed, no.text, no.exit)
		}
	}
	return printed
}

func compareDigest(t *testing.T, s *server, digest string) {
	id, fields, _ := strings.Cut(digest, " ")
	out, no := s.run("root", "qstat", "-x", "-f", id)
	require.Nil(t, no)
	record, recorded, got := blocks(out, "Job Id:")[0].attributes, pairs(fields, " "), map[string]string{}
	for short, name := range map[string]string{
		"state": "job_state", "holds": "Hold_Types", "runs": "run_count", "select": "Resource_List.select", "nodes": "Resource_List.nodes",
		"ncpus": "Resource_List.ncpus", "mem": "Resource_List.mem", "exec_vnode": "exec_vnode", "depend": "depend", "exit": "Exit_status",
	} {
		got[short] = record[name]
	}
	ignored := func(name, value string) bool {
		return value == "" || strings.HasPrefix(name, "used.") || name == "depend" && record["job_state"] == "F"
	}
	maps.DeleteFunc(recorded, ignored)
	maps.DeleteFunc(got, ignored)
	assert.Equal(t, recorded, got, digest)
}
