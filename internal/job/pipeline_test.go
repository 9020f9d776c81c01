package job

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/testutil/property"
)

const uuid = "0b9e6a52-7c1d-4f3a-9e2b-5d8c7a6f4e31"

func TestAJobsNameTellsItsRule(t *testing.T) {
	for name, want := range map[string]string{
		"snakejob.bwa_map.12.sh":      "snakemake rule bwa_map",
		"snakejob.v1.2.7.sh":          "snakemake rule v1.2",
		"smk-bwa_map-sample=a,lane=1": "snakemake rule bwa_map",
		"smk-merge-":                  "snakemake rule merge",
		"nf-NFCORE_RNASEQ_RNASEQ_ALIGN_STAR_STAR_ALIGN_(liver_(2))": "nextflow process NFCORE_RNASEQ_RNASEQ_ALIGN_STAR_STAR_ALIGN",
		"nf-sayHello_(3)":          "nextflow process sayHello",
		"nf-NFCORE_RNASEQ_MULTIQC": "nextflow process NFCORE_RNASEQ_MULTIQC",
		"nf-core":                  "",
		"nf-rnaseq_head":           "",
		"nf-2":                     "",
		"smk-main":                 "",
		"smk-my-run":               "",
		"snakejob.x';y.1.sh":       "",
		"nf-A'}_(b)":               "",
		uuid:                       "",
	} {
		assert.Equal(t, want, (&Job{ID: "1", Name: name}).WorkKey(), name)
	}
	assert.Equal(t, Pipeline{Engine: Nextflow}, (&Job{ID: "1.server", Name: "nf-FASTQC_liver"}).Pipeline(), "PBS's name is cut")
	assert.Zero(t, (&Job{Name: "nf-RNASEQ", Work: "nextflow"}).Pipeline(), "this one runs the engine itself")
}

func TestACommentTellsTheRuleOfTheSlurmPlugin(t *testing.T) {
	for _, c := range []struct{ name, comment, want string }{
		{uuid, "rule_bwa_map_wildcards_a_1", "bwa_map"},
		{"mine_" + uuid, "rule_merge", "merge"},
		{uuid, "rule_merge jobcoach:keep:1", "merge"},
		{uuid, "merge", "merge"},
		{uuid, "(null)", ""},
		{uuid, "", ""},
		{"align", "rule_of_thumb", ""},
	} {
		assert.Equal(t, c.want, PipelineInComment(c.name, c.comment).Rule, c.comment)
	}
}

var generatedScripts = map[string]string{
	"#!/bin/sh\n# properties = {\"type\": \"single\", \"rule\": \"sort\", \"local\": false}\ncd /w && python3 -m snakemake --mode 2":        "snakemake rule sort",
	"#!/bin/sh\n# properties = {\"type\": \"single\", \"rule\": \"sort\"}\npython -m snakemake --mode 'remote'":                             "snakemake 8 rule sort",
	"#!/bin/sh\n# properties = {\"type\": \"group\", \"groupid\": \"qc\"}\npython -m snakemake --mode 2":                                    "snakemake group qc",
	"#!/bin/sh\npython -m snakemake --target-jobs 'sort:a=b' --allowed-rules 'sort' --cores 'all' --executor slurm-jobstep --mode 'remote'": "snakemake 8 rule sort",
	"sbatch --job-name " + uuid + " -o .snakemake/slurm_logs/rule_sort/%j.log --wrap=python -m snakemake --slurm-jobstep --mode 2":          "snakemake rule sort",
	"#!/bin/bash\n#SBATCH -J x\n# NEXTFLOW TASK: A:B_C (s 1)\nNXF_ENTRY=${1:-nxf_main}":                                                     "nextflow process A_B_C",
	"#!/bin/bash\n### ---\n### name: 'A:B (s)'\n### ...\nNXF_ENTRY=${1:-nxf_main}":                                                          "nextflow process A_B",
	"#!/bin/bash\nsnakemake --allowed-rules sort --cores 8":                                                                                 "",
	"#!/bin/bash\nsnakemake --executor slurm\ntail .snakemake/slurm_logs/rule_sort/1.log":                                                   "",
	"#!/bin/bash\n### name: 'mine'\nnextflow run nf-core/rnaseq":                                                                            "",
}

func TestAGeneratedScriptTellsItsRule(t *testing.T) {
	for source, want := range generatedScripts {
		assert.Equal(t, want, PipelineInScript(source).Work(), source)
	}
}

// checkRule holds for any input, since a rule's name is written into files that engines run as code.
func checkRule(t require.TestingT, written string) {
	for _, p := range []Pipeline{(&Job{Name: written}).Pipeline(), PipelineInComment(uuid, written), PipelineInScript(written), PipelineOfWork(written)} {
		require.False(t, strings.ContainsAny(p.Rule, "'\"\n {}$\\#:"), p.Rule)
		if p.Work() != "" {
			require.Equal(t, p.Rule, PipelineOfWork(p.Work()).Rule)
		}
	}
}

func TestARulesNameIsSafeWhateverTheInput(t *testing.T) {
	starts := []string{"nf-", "nf-A_(", "snakejob.", "smk-", "rule_", "snakemake rule ", "nxf_main\n### name: '"}
	property.Check(t, func(t *rapid.T) {
		checkRule(t, rapid.SampledFrom(starts).Draw(t, "start")+rapid.StringMatching(`[aA1_.()'" \n{$=-]{0,12}`).Draw(t, "rest"))
	})
}

func FuzzPipeline(f *testing.F) {
	for source := range generatedScripts {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, written string) { checkRule(t, written) })
}
