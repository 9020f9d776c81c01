package experiments

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

var saveLogs = flag.String("save-logs", "", "a folder for the failed jobs' logs, such as internal/advice/diagnose/testdata/real")

// realFailure is a job that fails for a known reason.
type realFailure struct {
	name  string
	cause job.Cause
	body  string
}

const (
	lmod   = "source /usr/share/lmod/lmod/init/bash\n"
	mpirun = "mpirun --mca plm isolated --mca ras ^slurm --bind-to none"
	// Under these, a large allocation is refused, as on a cluster that limits virtual memory.
	smallMemory = "ulimit -v 2000000\n"
	// onSmallVolume opens a quote, in which /mnt has 1 MiB.
	onSmallVolume = "unshare -Urm sh -c 'mount -t tmpfs -o size=1m none /mnt && "
)

var realFailures = []realFailure{
	{"lmod", job.CauseMissingModule, lmod + "module load gromacs/2099\ngmx mdrun"},
	{"lmod-then-python", job.CauseMissingModule, lmod + "module load python-data-science-stack/3.11.5-gcc-12.3.0\npython3 -c 'import pandaz'"},
	{"lmod-survived", job.CauseException, lmod + "module load matlab\npython3 -u -c 'for i in range(12): print(\"epoch\", i)\n{}[\"label\"]'"},
	{"no-module-command", job.CauseCommandNotFound, "module load samtools\nsamtools-1.99 view a.bam"},
	{"typo", job.CauseCommandNotFound, "pyhton run.py"},
	{"srun-no-program", job.CauseCommandNotFound, "srun simulate"},
	{"not-executable", job.CausePermissionDenied, "echo true >plain.sh\n./plain.sh"},
	{"python-package", job.CauseMissingPackage, "python3 -c 'import torchh'"},
	{"python-exception", job.CauseException, "echo 'def mean(x): return sum(x)/len(x)\nmean([])' >mean.py\npython3 mean.py"},
	{"python-exit-0", job.CauseException, "python3 -c 'int(\"x\")'\necho Job completed successfully"},
	{"python-file", job.CauseFileNotFound, "python3 -c 'open(\"data/train.csv\")'"},
	{"python-folder", job.CausePermissionDenied, "python3 -c 'import pathlib; pathlib.Path(\"/results/run1\").mkdir(parents=True)'"},
	{"python-memory", job.CauseOutOfMemory, smallMemory + "python3 -c 'bytearray(8<<30)'"},
	{"python-pool", job.CauseFileNotFound, "python3 -c 'import multiprocessing as m; m.Pool(2).map(open, [\"a.fq\"])'"},
	{"python-then-no-input", job.CauseException, "python3 -c '[][0]' && touch step1.txt\nsort step1.txt"},
	{"python-warning", job.CauseUnknown, "python3 -c 'import warnings; warnings.warn(\"CUDA out of memory last time\")'\nexit 3"},
	{"r-package", job.CauseMissingPackage, "Rscript -e 'library(Seurat)'"},
	{"r-error", job.CauseException, "Rscript -e 'f <- function(x) log(x); f(\"a\")'"},
	{"r-file", job.CauseFileNotFound, "Rscript -e 'read.csv(\"counts.csv\")'"},
	{"r-memory", job.CauseOutOfMemory, smallMemory + "Rscript -e 'x <- numeric(4e9)'"},
	{"r-warning-survived", job.CauseException, "Rscript -e 'require(Seurat); stop(\"no cells left\")'"},
	{"perl-package", job.CauseMissingPackage, "perl -e 'use Bio::SeqIO;'"},
	{"java-heap", job.CauseOutOfMemory, "echo 'class H { public static void main(String[] a) { long[] x = new long[1<<28]; } }' >H.java\njava -Xmx64m H.java"},
	{"library", job.CauseMissingLibrary, "echo 'int f(){return 0;}' | gcc -shared -xc - -o libsolver.so\necho 'int f();int main(){return f();}' | gcc -xc - -L. -lsolver -o solver\n./solver"},
	{"segfault", job.CauseCrash, "echo 'int main(){return *(volatile int*)0;}' | gcc -xc - -o segv\n./segv"},
	{"illegal-instruction", job.CauseIllegalInstruction, "echo 'int main(){__asm__(\"vpperm %xmm0,%xmm0,%xmm0,%xmm0; ud2\");}' | gcc -xc - -o ill\nsrun ./ill"},
	{"fortran-file", job.CauseFileNotFound, "echo 'open(9,file=\"input.nml\",status=\"old\"); end' >o.f90\ngfortran o.f90 -o open\n./open"},
	{"fortran-bounds", job.CauseException, "echo 'integer a(3); i=4; a(i)=1; end' >b.f90\ngfortran -fcheck=bounds b.f90 -o bounds\n./bounds"},
	{"mpi-slots", job.CauseLaunchFailure, mpirun + " -np 512 true"},
	{"mpi-segfault", job.CauseCrash, mpiProgram("mpi-segv", "*(volatile int*)0=1")},
	{"mpi-assert", job.CauseCrash, mpiProgram("mpi-assert", "assert(r==0)")},
	{"srun-too-many", job.CauseLaunchFailure, "srun -n 64 hostname"},
	{"full-volume", job.CauseDiskFull, onSmallVolume + "head -c 5M /dev/zero >/mnt/out'"},
	{"python-full-volume", job.CauseDiskFull, onSmallVolume + `python3 -c "open(\"/mnt/model.pt\", \"wb\").write(bytes(5<<20))"'`},
	{"snakemake", job.CauseCommandNotFound, "printf 'rule a:\\n  output: \"a.bam\"\\n  shell: \"bwa-mem9 ref.fa >{output}\"\\n' >Snakefile\nsnakemake -c1"},
	{"time-limit", job.CauseTimeout, "sleep 300"},
	{"cancelled", job.CauseCancelled, "scancel $SLURM_JOB_ID\nsleep 30"},
}

// mpiProgram has one of two ranks fail.
func mpiProgram(name, failure string) string {
	const source = "#include <assert.h>\n#include <mpi.h>\nint main(){int r;MPI_Init(0,0);MPI_Comm_rank(MPI_COMM_WORLD,&r);if(r==1)%s;MPI_Barrier(MPI_COMM_WORLD);MPI_Finalize();}"
	return fmt.Sprintf("echo '"+source+"' | mpicc -xc - -o %s\n%s --oversubscribe -np 2 ./%[2]s", failure, name, mpirun)
}

// BenchmarkFailures has real programs fail on Slurm, and asks why as their owner and as root.
func BenchmarkFailures(b *testing.B) {
	requireTools(b, "/usr/share/lmod/lmod/libexec/lmod", "python3", "Rscript", "perl", "java", "gcc", "gfortran", "mpirun", "snakemake", "unshare")
	c := newCluster(b)
	c.env = append(c.env, "PATH=/usr/bin:/bin", "LANG=C.UTF-8")
	c.write("config.yaml", "{}\n")
	ids := map[string]string{}
	for _, f := range realFailures {
		script := c.write(f.name+".sh", "#!/bin/bash\n#SBATCH --time=1 --mem=500 --output=%x.out\n"+f.body+"\n")
		ids[f.name] = c.must(c.asAlice("sbatch", "--parsable", "--job-name="+f.name, script))
	}
	c.await("all but the longest", func() bool { queued, _ := c.queued(); return len(queued) <= 1 })
	c.await("accounting", func() bool {
		return c.must(c.asAlice("sacct", "-nXP", "-oState", "-j", ids["time-limit"])) == "TIMEOUT"
	})
	for _, f := range realFailures {
		args := []string{"why", ids[f.name], "--format", "json"}
		for _, cmd := range []*exec.Cmd{c.asAlice(filepath.Join(c.admin, "jobcoach"), args...), c.jobcoach(args...)} {
			var why struct {
				Cause    job.Cause
				Evidence []string
			}
			require.NoError(b, json.Unmarshal([]byte(c.must(cmd)), &why))
			assert.Equal(b, f.cause, why.Cause, "%s: %q", f.name, why.Evidence)
			assert.NotEmpty(b, why.Evidence, f.name)
		}
		if *saveLogs != "" {
			log, err := os.ReadFile(filepath.Join(c.home, f.name+".out"))
			require.NoError(b, err)
			neutral := strings.NewReplacer(c.home, "/home/alice", os.Getenv("SANDBOX_DIR"), "/var").Replace(string(log))
			require.NoError(b, os.WriteFile(filepath.Join(*saveLogs, fmt.Sprintf("%s.%s.log", f.name, f.cause)), []byte(neutral), 0o644))
		}
	}
	b.ReportMetric(float64(len(realFailures)), "failures")
	b.ReportMetric(0, "ns/op")
}
