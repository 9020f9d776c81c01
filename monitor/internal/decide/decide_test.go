package decide

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/job"
)

// now is a Wednesday.
var now = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

func ago(minutes int) time.Time { return now.Add(-time.Duration(minutes) * time.Minute) }

func siteOf(t *testing.T, settings string) *config.Monitor {
	var site config.Monitor
	require.NoError(t, yamlfile.Parse("test", settings, &site))
	return &site
}

// runningJob has 16 cores.
func runningJob(minutes int, load float64) job.Job {
	elapsed := job.Seconds(minutes * 60)
	return job.Job{
		ID: "1", User: "alice", State: job.Running, Cores: 16, Start: ago(minutes),
		Elapsed: job.Some(elapsed), CPU: job.Some(elapsed * job.Seconds(load)),
	}
}

// steadyWatch has a sample from five minutes ago, at the job's mean load.
func steadyWatch(j job.Job) Watch {
	before := j.Elapsed.Value - 300
	return Watch{Elapsed: before, CPU: before * job.Seconds(meanLoad(&j))}
}

func assess(t *testing.T, settings string, j job.Job, w Watch) *Assessment {
	return new(Assess(j, PolicyFor(siteOf(t, settings), &j), w, now))
}

func TestDecisionsUseOnlyValues(t *testing.T) {
	allowed := []string{
		"cmp", "math", "slices", "time", "jobcoach/internal/config", "jobcoach/internal/job", "jobcoach/internal/script/rerun",
		"jobcoach/internal/advice", "jobcoach/internal/advice/measure", "jobcoach/internal/advice/resize",
	}
	forbidden := []string{"time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.Local", "rerun.Check", "advice.Evaluate"}
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, imported := range file.Imports {
			assert.Contains(t, allowed, strings.Trim(imported.Path.Value, `"`), path)
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if from, ok := selector.X.(*ast.Ident); ok {
					assert.NotContains(t, forbidden, from.Name+"."+selector.Sel.Name, path)
				}
			}
		}
	}
}
