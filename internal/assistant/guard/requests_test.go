package guard

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

var (
	heading  = regexp.MustCompile(`(?m)^(QUESTION|COMPUTED|FACTS|SCRIPT|DIAGNOSES).*\n`)
	factLine = regexp.MustCompile(`\{\{((?:job(\d+(?:_\d+)?)_)?\w+)\}\} = (.*)`)
)

// evidenceOf reads a request as a model gets it.
func evidenceOf(request string) Evidence {
	parts := map[string]string{}
	bodies := heading.Split(request, -1)[1:]
	for i, m := range heading.FindAllStringSubmatch(request, -1) {
		parts[m[1]] = bodies[i]
	}
	e := Evidence{Question: parts["QUESTION"], Notes: []string{parts["COMPUTED"]}, Lint: func(string) error { return nil }}
	e.Scripts = []string{strings.ReplaceAll("\n"+parts["SCRIPT"], "\n| ", "\n")[1:]}
	for _, m := range factLine.FindAllStringSubmatch(parts["FACTS"], -1) {
		if strings.HasSuffix(m[1], "job") {
			m[2] = m[3]
		}
		e.Facts = append(e.Facts, Fact{m[1], m[3], m[2]})
	}
	for line := range strings.Lines(parts["DIAGNOSES"]) {
		id, cause, _ := strings.Cut(strings.TrimSpace(line), " ")
		e.Diagnoses = append(e.Diagnoses, Diagnosis{id, job.Cause(cause)})
	}
	return e
}

func TestModelWrittenRepliesToRealRequests(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/requests.txtar")
	require.NoError(t, err)
	var e Evidence
	passed, all := map[string]int{}, map[string]int{}
	for _, file := range archive.Files {
		kind := path.Base(file.Name)
		if kind == "request" {
			e = evidenceOf(string(file.Data))
			continue
		}
		for reply := range strings.SplitSeq(string(file.Data), "\n~\n") {
			_, err := e.Check(reply)
			all[kind]++
			if err == nil {
				passed[kind]++
			}
			assert.Equal(t, kind != "false", err == nil, "%s: %v\n%s", file.Name, err, reply)
		}
	}
	t.Logf("passed %v of %v", passed, all)
	assert.Equal(t, 12, all["refused"])
}

func TestEveryProblemGetsItsOwnReason(t *testing.T) {
	_, err := align().Check("It used {{cores_requested}} and {{nothing}}. It peaked at 32 GiB. Job 41207 used 3.5 cores. It waited 9 days. Add --exclusive. It timed out. See job 999.")
	require.Error(t, err)
	assert.Equal(t, []string{
		"there is no fact {{nothing}}",
		"{{cores_requested}} is what was requested, and you give it as what was used, which is {{cores_used}}",
		`"32 GiB" is {{memory_requested}}, what was requested, and your sentence gives it as something else`,
		`"3.5 cores" is of job 41300, and you give it to another`,
		`"9 days" is not what the facts say: nothing that you were given has that figure`,
		"--exclusive is neither in the user's script nor among the computed lines",
		`you say "timed out", but the records show no such failure`,
		"there is no job 999 in what you were given",
	}, strings.Split(err.Error(), "\n"))
}

func TestAScriptsCommentsAreNoFacts(t *testing.T) {
	script := "#!/bin/bash\n#SBATCH --partition=long # 777 cores\n# add --exclusive\n#SBATCH --account=bio\nrm -rf $TMPDIR/x\nbwa mem a\n"
	e := Evidence{Scripts: []string{script}, Notes: []string{"```\n" + strings.ReplaceAll(script, "# add --exclusive", "") + "```"}, Lint: func(string) error { return nil }}
	changed := strings.Replace(script, "bwa mem a", "bwa mem b", 1)
	for reply, passes := range map[string]bool{
		"You use `--partition=long`.": true, "It has 777 cores.": false, "Add --exclusive.": false, "Run rm -rf $HOME.": false, "Try:\n```\n" + changed + "```": true,
		"Try:\n```\n" + strings.Replace(changed, "#SBATCH --account=bio\n", "", 1) + "```": false,
	} {
		_, err := e.Check(reply)
		assert.Equal(t, passes, err == nil, "%s: %v", reply, err)
	}
}
