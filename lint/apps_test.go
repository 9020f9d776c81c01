package lint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestEasilyMisreadPrograms holds the entries whose flags or threads are not what they seem.
func TestEasilyMisreadPrograms(t *testing.T) {
	const (
		serial, above, below = "serial-on-many-cores", "threads-exceed-cores", "threads-below-cores"
		memory, noLauncher   = "memory-flag-exceeds-request", "multi-node-without-launcher"
	)
	for _, c := range []struct{ request, commands, want string }{
		{"-c 16", "Genrich -t 32.bam -o peaks", serial},
		{"-c 16", "bracken -t 50 -i report", serial},
		{"-c 16", "esearch -db sra -query q | efetch -format runinfo", serial},
		{"-c 16", "java -jar /opt/picard/MarkDuplicates.jar I=a.bam", serial},
		{"-c 16", "process_radtags -t 90 -p raw", ""},
		{"-c 16", "RepeatMasker -pa 4 genome.fa", ""},
		{"-c 2", "RepeatMasker -pa 16 genome.fa", above},
		{"-c 16", "rclone copy a b: && art_illumina -i ref.fa -o reads", serial},
		{"-c 16", "bismark --parallel 4 genome reads.fq", ""},
		{"-c 16", "rclone sync --transfers 16 a b: | tee log", ""},
		{"-c 16", "kneaddata -t 4 -p 4 -db a -db b -db c -db d", ""},
		{"-c 16", "kneaddata -t 16 -p 16 -db a", ""},
		{"-c 16", "kneaddata -t 32 -db a", above},
		{"-c 16 --mem=8G", "kneaddata -t 16 --max-memory 70000m", memory},
		{"-c 16 --mem=32000", "fmriprep in out participant --nprocs 16 --mem-mb 32000", ""},
		{"-c 16", "fmriprep in out participant --nprocs 4", below},
		{"-c 16", "gatk ApplyBQSR -I a.bam -O b.bam", below},
		{"-c 16", "gatk MarkDuplicatesSpark -I a.bam -O b.bam", ""},
		{"-c 16", "samtools cat -o all.bam a.bam b.bam", serial},
		{"-c 16", "angsd -P 16 -bam list", below},
		{"-c 10", "angsd -P 10 -bam list", ""},
		{"-c 8", "angsd -P 32 -bam list", ""},
		{"-c 4", "angsd -P 32 -bam list", above},
		{"-c 16", "fastqc -t 16 -o out a.fq", below},
		{"-c 16", "fastqc -t 16 -o out *.fq", ""},
		{"-c 8", "fastqc -t 8 a_1.fq a_2.fq", ""},
		{"-c 16", "AdapterRemoval --file1 a.fq", serial},
		{"-c 16", "adapterremoval3 --in-file1 a.fq", below},
		{"-c 8", "parallel -j 32 gzip ::: *.fq", above},
		{"-N 4 -n 32", "parallel -j 32 srun -n 1 ./fit ::: *.in", ""},
		{"-c 2", "snakemake --cores 32", above},
		{"-c 2", "snakemake --cores 32 --profile cluster", ""},
		{"-c 16 --mem=64G", "cellranger count --localcores=16 --localmem=64", ""},
		{"-c 16 --mem=64G", "spades.py -t 16 -m 250", memory},
		{"-N 2 -n 64", "decomposePar\nsimpleFoam -parallel", noLauncher},
		{"-N 2 -n 64", "blockMesh\nsnappyHexMesh\ndecomposePar\nfoamJob -parallel simpleFoam", ""},
		{"-N 2 -n 64", "decomposePar\nsrun simpleFoam -parallel\nreconstructPar", ""},
	} {
		source := "#!/bin/bash\n#SBATCH " + c.request + "\n" + c.commands + "\n"
		for _, id := range []string{serial, above, below, memory, noLauncher} {
			assert.Equal(t, id == c.want, len(findingsOf(t, id, source, Options{})) > 0, "%s in\n%s", id, source)
		}
	}
}

// TestOneUnknownCommandDoesNotBlindTheRest holds serial work on 16 cores beside each kind of small step.
func TestOneUnknownCommandDoesNotBlindTheRest(t *testing.T) {
	for commands, isReported := range map[string]bool{
		"source ~/lib/functions.sh; log_info start; die x": true,
		"command -v bwa; lfs quota .; jq . a.json":         true,
		"aws s3 cp s3://b/a.fq .; b2sum a.fq":              true,
		`find . -name '*.fq' -exec gzip {} \;`:             true,
		"ls | xargs -n 1 md5sum":                           true,
		"$SAMTOOLS view a.bam; java -jar $PICARD SortSam":  true,
		"perl /opt/util/TrinityStats.pl a.fa":              true,
		"gatk --java-options -Xmx4g GenotypeGVCFs -V a":    true,
		"/opt/seqtk-1.3 seq a.fq":                          true,
		"source /opt/site/start.sh":                        true,
		"perl convert.pl a > b":                            true,
		"singularity run qc.sif fastqc a.fq":               true,
		"read a b < list; samtools merge $a $b $1":         true,
		"samtools merge $EXTRA a.bam":                      false,
		`samtools merge "$@"`:                              false,
		"source ./steps.sh":                                false,
		"ls | xargs -P 16 gzip":                            false,
		`find . -exec ./fit {} \;`:                         false,
		"./log_likelihood data":                            false,
		"$SOLVER in":                                       false,
		"mafft --mpi a.fa":                                 false,
		"busco --config a.ini":                             false,
	} {
		source := "#!/bin/bash\n#SBATCH -c 16\n" + commands + "\nbwa mem ref.fa a.fq\n"
		assert.Equal(t, isReported, len(findingsOf(t, "serial-on-many-cores", source, Options{})) > 0, commands)
	}
}

func TestAnUnknownProgramIsJudgedByItsEarlierRuns(t *testing.T) {
	opts := Options{PastUse: func(program string) PastUse {
		return map[string]PastUse{"crunch": {Runs: 4, Cores: 0.98}, "mesh": {Runs: 3, Cores: 3.9}}[program]
	}}
	for command, want := range map[string]string{
		"/opt/crunch in":       "crunch on line 3 uses one, and nothing else here uses more, going by your last 4 runs of crunch",
		"./mesh in":            "nothing here keeps more than 4 of the job's 16 cores busy, going by your last 3 runs of mesh",
		"crunch -t 16 in":      "",
		"crunch --threads 16":  "",
		"srun -n 16 crunch in": "",
		"other in":             "",
	} {
		report, err := Check("job.sh", []byte("#!/bin/bash\n#SBATCH -c 16\n"+command+"\n"), opts)
		require.NoError(t, err)
		if want == "" {
			assert.Empty(t, report.Findings, command)
		} else {
			assert.Contains(t, report.Text(), want)
		}
	}
}
