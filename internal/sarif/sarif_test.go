package sarif

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	standard "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xeipuuv/gojsonschema"

	"jobcoach/lint"
)

// standardSchema is OASIS's. go-sarif holds it in its source, but applies it only to its own output.
func standardSchema(t *testing.T) gojsonschema.JSONLoader {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", reflect.TypeFor[standard.Report]().PkgPath()).Output()
	require.NoError(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	require.NoError(t, err)
	return gojsonschema.NewStringLoader(strings.Split(string(source), "`")[1])
}

func TestEveryRulesExampleGivesValidSARIF(t *testing.T) {
	r := Run{Version: "1.0", Dir: "/my project", Failures: []error{errors.New("gone.sh: no such file")}}
	for _, rule := range lint.Rules() {
		report, err := lint.Check("jobs/"+rule.ID+" 1.sh", []byte(rule.Bad), lint.Options{})
		require.NoError(t, err)
		r.Reports = append(r.Reports, report)
	}
	r.Reports[0].LimitsReached = []string{"too many commands"}
	written, err := json.Marshal(r.Log())
	require.NoError(t, err)

	var read standard.Report
	decoder := json.NewDecoder(bytes.NewReader(written))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&read))
	verdict, err := gojsonschema.Validate(standardSchema(t), gojsonschema.NewBytesLoader(written))
	require.NoError(t, err)
	assert.Empty(t, verdict.Errors())

	run := r.Log().Runs[0]
	assert.Greater(t, len(run.Results), 30)
	for _, result := range run.Results {
		assert.Equal(t, result.RuleID, run.Tool.Driver.Rules[result.RuleIndex].ID)
	}
	assert.False(t, run.Invocations[0].ExecutionSuccessful)
	assert.Len(t, run.Invocations[0].Notifications, 2)
}

func TestAResultHasItsRegionAndItsFix(t *testing.T) {
	report, err := lint.Check("a b.sh", []byte("#!/bin/bash\n#SBATCH -J é --cpu-per-task=1\n./run\n"), lint.Options{})
	require.NoError(t, err)
	results := Run{Dir: "/p", Reports: []lint.Report{report}}.Log().Runs[0].Results
	require.Len(t, results, 1)
	file := artifactLocation{"a%20b.sh", rootID}
	assert.Equal(t, physicalLocation{file, region{2, 14, 2, 30}}, results[0].Locations[0].Physical)
	assert.Equal(t, []artifactChange{{file, []replacement{{region{2, 14, 2, 28}, content{"--cpus-per-task"}}}}}, results[0].Fixes[0].Changes)
}

func TestPlacesOutsideTheScript(t *testing.T) {
	results := Run{Dir: "/p", Reports: []lint.Report{{Path: "job.sh", Findings: []lint.Finding{
		{Rule: "crlf", Path: "/p/src/fit.py", Line: 3},
		{Rule: "crlf", Path: "/other/fit.py", Line: 3},
		{Rule: "crlf", Message: "${1} is empty", Fix: "set it"},
	}}}}.Log().Runs[0].Results
	assert.Equal(t, artifactLocation{"src/fit.py", rootID}, results[0].Locations[0].Physical.Artifact)
	assert.Equal(t, "job.sh", results[0].RelatedLocations[0].Physical.Artifact.URI)
	assert.Equal(t, artifactLocation{URI: "file:///other/fit.py"}, results[1].Locations[0].Physical.Artifact)
	assert.Equal(t, region{StartLine: 1}, results[2].Locations[0].Physical.Region)
	assert.Equal(t, "${{1}} is empty\nFix: set it", results[2].Message.Text)
}
