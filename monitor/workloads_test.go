package monitor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
)

// nextDigest returns the one mail that the owner has had a day later.
func (s *site) nextDigest() mail.Email {
	s.runFor(5)
	s.now = s.now.Add(day - 2*interval)
	s.runFor(5)
	require.Len(s.t, s.mails, 1)
	renderer, err := mail.NewRenderer(config.Mail{})
	require.NoError(s.t, err)
	email, err := renderer.Write(s.mails[0], s.now)
	require.NoError(s.t, err)
	return email
}

func TestAPipelinesDigestHasOneEntryForEachProcessAndFitsAScreen(t *testing.T) {
	s := newSite(t, "mode: notify")
	processes := map[string]float64{"FASTQC": 0.6, "MARKDUP": 3, "TRIM": 1, "INDEX": 1.1, "COUNT": 1.2, "SORT": 1.3, "QC": 1.4}
	for process, hours := range processes {
		for sample := range 24 {
			j := s.finished(fmt.Sprint(len(s.jobs)+1), 6, 1, hours)
			j.Name = fmt.Sprintf("nf-RNASEQ_%s_(%c)", process, 'a'+sample)
			j.Mem, j.MemPeak, j.End = 36*job.GiB, 2*job.GiB, s.now
		}
	}
	email := s.nextDigest()
	assert.Regexp(t, `^RNASEQ_MARKDUP: ask for 1 core, not 6 \(job \d+\), and 6 more$`, email.Subject)
	for process := range processes {
		assert.Equal(t, 1, strings.Count(email.Text, ". RNASEQ_"+process+": "), process)
	}
	assert.Contains(t, email.Text, "7. RNASEQ_FASTQC")
	assert.Contains(t, email.Text, "jobcoach workloads --emit nextflow")
	assert.NotRegexp(t, `SBATCH|your script`, email.Text+email.HTML)
	assert.LessOrEqual(t, strings.Count(email.Text, "\n"), 50)
	t.Log(email.Text)
}

func TestTasksOfSecondsGetOneMailOnBundling(t *testing.T) {
	s := newSite(t, "mode: notify")
	for i := range 250 {
		j := s.finished(fmt.Sprint("7_", i), 1, 0.9, 6.0/3600)
		j.Name, j.End = "tiny", s.now
	}
	email := s.nextDigest()
	assert.Regexp(t, `^tiny: bundle its jobs of 6 s, 100 to a job`, email.Subject)
	assert.Len(t, s.story(), 1)
	t.Log(email.Text)
}
