package rerun

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

// shrinking is a job of 16 cores that is about to get one.
func shrinking(body string) Job {
	return Job{
		ID: "4711_3", Number: "4714", Start: time.Now(), To: job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 1},
		Detail: job.Detail{
			Script: "#!/bin/bash\n" + body + "\n", Scheduler: "slurm", Dir: "/w", Shape: job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 16},
			Env: map[string]string{"HOME": "/home/a", "REF": "/data/ref.fa", "OUT": "in.txt", "SLURM_CPUS_PER_TASK": "99"},
		},
	}
}

func TestScriptsThatAreShownRepeatable(t *testing.T) {
	for _, body := range []string{
		"module load bwa\nbwa mem ref.fa reads.fq > aligned.sam",
		"set -euo pipefail\nsource ~/.bashrc\nconda activate x\ncd $SLURM_SUBMIT_DIR\necho \"began $(date)\"\n/opt/bwa/bwa mem $REF r.fq >x.sam 2>x.log",
		"srun time bwa mem -t $SLURM_CPUS_PER_TASK ref.fa r.fq | samtools sort -o x.bam -\nsamtools index x.bam",
		"mkdir -p out\nfor f in reads/*.fq; do\n  s=$(basename $f .fq)\n  bwa mem ref.fa $f > out/$s.sam\ndone",
		"for s in a b; do bwa mem ref.fa $s.fq > $s.sam; samtools view -bo $s.bam $s.sam; rm $s.sam; done",
		"s=$(sed -n ${SLURM_ARRAY_TASK_ID}p samples.txt)\nbwa mem ref.fa ${s}_1.fq ${s}_2.fq > $s.sam",
		"while read s; do blastn -query $s.fa -db nt -out $s.tsv; done < list.txt",
		"> all.txt\nfor f in *.fq; do wc -l $f >> all.txt; done",
		"rm -f all.txt\nfor i in {1..3}; do wc -l in$i.fq >> all.txt; done",
		"[ -e all.txt ] && rm all.txt\nwc -l in >> all.txt",
		"set -e\n[ -d out ] || mkdir out\nawk '$3 > 5 {print $1}' in > out/x",
		"set -e\nrm -rf out\nmkdir out\ncat in > out/x\ncat in >> out/y",
		"mkdir out\ncat in > out/x",
		"if [ ! -f in ]; then echo missing; exit 1; fi\nsed 's/a/b/' in > tmp.txt\nsed -i 's/^/chr/' tmp.txt\nmv tmp.txt x.txt\n[ -s x.txt ] || exit 1",
		"d=/scratch/$SLURM_JOB_ID\nmkdir -p $d\ncp in.fq $d\ncd $d\nbwa mem $REF in.fq > x.sam\ncp x.sam /w/\nrm -rf $d",
		"cat in > x.txt\ngzip -f x.txt\nzcat in.gz | tee y.txt | gzip -c > y.gz\nls -l",
		"align() { bwa mem ref.fa $1.fq > $1.sam; }\nalign a\nalign b",
		"(cd a; cat ../x.txt > x.txt)",
		"cat /data/in > x.txt\ncp x.txt /data",
		"d=out/$SLURM_ARRAY_TASK_ID\nrm -rf $d\nmkdir -p logs $d\ncd $d\ncat ../../in >> x",
		"rm -rf out final\nmkdir out\ncat in > out/x\nmv out final",
		"rm -f x.gz\ncat in > x\ngzip x",
		"cp -r d /scratch/\ncat /scratch/d/in > x\nrm -r /scratch/d",
		"files=\"reads/*.fq\"\ncat $files > all.fq",
		"p=\"a.*\"\ngrep \"$p\" in > a.txt",
		"echo start >> /dev/stderr\nsleep 600",
	} {
		v := Check(shrinking(body))
		assert.Empty(t, v.Danger+v.Doubt+v.Obstacle, body)
	}
}

func TestDangersThatAreSeen(t *testing.T) {
	for body, want := range map[string]string{
		"./a >> results.csv":     "line 2 of its script appends to results.csv",
		"./a &>> log":            "appends to log",
		"exec >> log\n./a":       "appends to log",
		"x=1 >> log":             "appends to log",
		"{ ./a; } >> log":        "appends to log",
		"f() { ./a; }\nf >> log": "appends to log",
		"./a | tee -ia log":      "appends to log",
		"if [ $1 = x ]; then > log; fi\n./a >> log":                      "appends to log",
		"(cd a; > log)\n./a >> log":                                      "appends to log",
		"touch log\n./a >> log":                                          "appends to log",
		"[ -e log ] || echo head > log\n./a >> log":                      "chooses what to do by whether log is there",
		"awk '{print >> $1}' in":                                         "has awk append",
		"/usr/bin/time -a -o times ./a":                                  "appends to a file with -a",
		"bash -c './a >> x.txt'":                                         "line 1 of the code on line 2 of its script appends to x.txt",
		"parallel './a {} >> x' ::: 1 2":                                 "appends",
		"./a --append out":                                               "appends",
		"sed -i 's/^/chr/' r.bed":                                        "changes r.bed in place",
		"sed -ni.bak p r.bed":                                            "changes r.bed in place",
		"perl -pi -e 's/a/b/' x":                                         "in place",
		"sort -uo x x":                                                   "overwrites x",
		"awk '{print $1*2}' x.txt > t\nmv t x.txt":                       "overwrites x.txt",
		"./a in.txt > t\ncp t $OUT":                                      "overwrites in.txt",
		"for f in *.bed; do ./a $f > t; mv t $f; done":                   "*.bed",
		"cp x.txt x.bak\ncat x.bak y >&x.txt":                            "overwrites x.txt",
		"n=$(cat count)\necho $((n+1)) > count\n./a $n":                  "overwrites count",
		"cat *.txt > all.txt":                                            "reads *.txt, where a second run would also find all.txt",
		"for f in *.fq; do seqtk trimfq $f > $f.trim.fq; done":           "reads *.fq",
		"tar czf data/all.tgz data":                                      "reads data",
		"cat l*.fq > m.fastq\nrm l*.fq\n./a":                             "removes l*.fq",
		"./a in\nrm -f in":                                               "removes in",
		"cp -r data /scratch/\nrm -r data":                               "removes data",
		"cp in data\nrm -r data":                                         "removes data",
		"set -e\nrm old\n./a":                                            "removes old",
		"mv in.fq run/\n./a":                                             "moves in.fq",
		"mv old.log old.log.1\n./a > old.log":                            "old.log",
		"gunzip in.fq.gz\n./a":                                           "removes in.fq.gz",
		"./a > x\ngzip x\n./b":                                           "x.gz is there already",
		"find . -name '*.fq' -delete":                                    "removes",
		"ls *.fq | xargs rm":                                             "removes",
		"rsync --remove-source-files a b":                                "removes",
		"[[ -s a.out ]] || cat in > a.out":                               "whether a.out is there",
		"for s in a b; do [ -s $s.o ] && continue; ./a >$s.o; done":      "whether *.o is there",
		"[ -f ref.fa.bwt ] || bwa index ref.fa":                          "whether ref.fa.bwt is there",
		"if [ ! -d out ]; then mkdir out; cat in > out/x; fi":            "whether out is there",
		"test -e result || ./a":                                          "whether result is there",
		"ls out/*.bam && exit\n./a":                                      "is there",
		"grep -q done status || { cat in > x; echo done > status; }":     "overwrites status",
		"[ -e lock ] && exit 1\ntouch lock\n./a":                         "lock",
		"mkdir lock || exit\n./a":                                        "lock is there already",
		"mkdir run && cd run\n./a":                                       "run is there already",
		"set -euo pipefail\nmkdir run_$SLURM_JOB_ID":                     "run_4714 is there already",
		"set -e\nln -s /data/ref ref":                                    "ref is there already",
		"cp -r template run\n./a":                                        "run is there already",
		"cp -u big /scratch/\n./a":                                       "has cp take notice",
		"set -C\n./a > x":                                                "forbids overwriting",
		"wget http://example.org/x\n./a":                                 "takes notice",
		"unzip in.zip\n./a":                                              "takes notice",
		"git clone x\n./a":                                               "takes notice",
		"gmx mdrun -cpi state.cpt":                                       "takes notice",
		"cd /w && python3 -m snakemake --force a":                        "takes notice",
		"snakemake -j 1":                                                 "takes notice",
		"sqlite3 a.db < add.sql":                                         "database",
		"python3 - <<E\nopen('x', 'a').write('1')\nE":                    "appends",
		"Rscript -e 'write(x, \"f\", append=TRUE)'":                      "appends",
		"./a\nsbatch next.sh":                                            "submits a job",
		"trap 'rm -rf $tmp' EXIT\n./a":                                   "has a trap",
		"./index\nbwa mem -t $SLURM_CPUS_PER_TASK r x > y":               "line 3 of its script would use the job's cores",
		"cp big /scratch/\n./a --threads $(nproc)":                       "would use the job's cores",
		"./load\n./solve $SLURM_CPUS_PER_TASK":                           "would use the job's cores",
		"./load\nfor i in 1 2 3; do ./a $i & done; wait":                 "would use the job's cores",
		"./a\nOMP_NUM_THREADS=$SLURM_CPUS_PER_TASK ./b":                  "would use the job's cores",
		"files=\"*.txt\"\ncat $files > all.txt":                          "reads *.txt, where",
		"p=\"chr[12].fq\"\ncat $p > chr1.fq":                             "reads chr*.fq, where",
		"files=(*.txt)\necho ${#files[@]} > n.txt":                       "reads *.txt, where",
		"set -- *.txt\necho $# > n.txt":                                  "reads *.txt, where",
		"rm -rf out\nmkdir out\ncat in > out/x\nmv out final":            "final is there already",
		"rm -rf out\nmkdir out\nmv out /archive/":                        "out is there already",
		"rm -f out\ncat in >> out/x":                                     "appends to out/x",
		"rmdir out\ncat in >> out/x":                                     "appends to out/x",
		"set -e\nrm -f out || true\nmkdir out":                           "out is there already",
		"cat data/x > y\ncp -rT new data":                                "may overwrite data/x",
		"cat data/x > y\ncp -r new/. data/":                              "may overwrite data/x",
		"cat data/sub/x > y\ncp -r sub data/":                            "may overwrite data/sub/x",
		"cat v1.2/in > in\ncp in v1.2":                                   "overwrites v1.2/in",
		"cp -r d /scratch/\nls /scratch/d > list\ncat in > /scratch/d/x": "reads /scratch/d, where",
		"trap 'echo failed; exit 1' ERR\nmkdir out":                      "out is there already",
		"shopt -so errexit\nmkdir out":                                   "out is there already",
		"[ -O x.txt ] || cat in > x.txt":                                 "whether x.txt is there",
		"sed --in s/a/aa/ x":                                             "changes x in place",
		"cat in | tee --app x":                                           "appends to x",
		"awk -i inplace '{print $1*2}' x":                                "in place",
		"rm -rf out\nmkdir -p out\ncat in > out/$SLURM_ARRAY_TASK_ID":    "changes out, which the array",
		"rm -f *.sam\nbwa mem r in > $SLURM_ARRAY_TASK_ID.sam":           "changes *.sam, which the array",
		"> all\ncat in$SLURM_ARRAY_TASK_ID >> all":                       "changes all, which the array",
	} {
		assert.Contains(t, Check(shrinking(body)).Danger, want, body)
	}
}

func TestWhatCannotBeFollowedIsADoubtAndNoDanger(t *testing.T) {
	for body, want := range map[string]string{
		"analyse in.txt > result.txt":                              "line 2 of its script runs analyse",
		"python3 run.py":                                           "runs python3",
		"./sort in > out":                                          "runs ./sort",
		"echo done > /dev/tcp/db/9000":                             "talks to a server",
		"source steps.sh":                                          "runs source",
		"$TOOL in > out":                                           "runs a program",
		"samtools merge all.bam a.bam b.bam":                       "runs samtools",
		"until [ -e finish ]; do ./a; done":                        "runs ./a",
		"[ -f in ] || exit 1\n./a in":                              "runs ./a",
		"./a > t\nmv t b\n./c -o d\nmv d e":                        "runs ./a",
		"bwa mem $1 $2 > $3":                                       "only running it would show",
		"cat \"$1\" > \"$2\"":                                      "cannot be told apart",
		"sed $OPTIONS x":                                           "only running it would show",
		"cat in > out_$(date +%s).txt":                             "a new name in each run",
		"t=$RANDOM\ncat in > $t.txt":                               "a new name in each run",
		"echo ${SLURM_RESTART_COUNT:-0}":                           "has run before",
		"sed -n 's/a/b/w out' in":                                  "may have sed write files",
		"awk '{print > $1}' in":                                    "may have awk write files",
		"awk -f code in":                                           "the option -f",
		"srun -o step.out cat in":                                  "the option -o",
		"tar xf in.tar":                                            "runs tar",
		"cat in > x\nsort x > y":                                   "can use more cores",
		"bwa mem -t 2 r x > y\ncat y > z":                          "can use more cores",
		"for f in $(ls); do cat $f > $f.out; done":                 "cannot be told apart",
		"cd out || mkdir out\ncat in > x":                          "enters out before it is made",
		"gzip -kfr data":                                           "go through a directory",
		`awk '{printf "%s;", $1 > "in"}' in`:                       "may have awk write files",
		`awk '@include "inplace"; 1' in`:                           "may have awk write files",
		`sed "$FLAG" s/a/aa/ x`:                                    "only running it would show",
		"printf -v n '%(%s)T' -1\ncat in > out.$n":                 "a new name in each run",
		"cp /data/ref.fa .\ncat ref.fa > $SLURM_ARRAY_TASK_ID.out": "other tasks may be using",
		"cat in > out.$((RANDOM % 100))":                           "a new name in each run",
		"a=($(date))\ncat in > out.${a[0]}":                        "a new name in each run",
		"cat in > x\nif then":                                      "could not be followed",
	} {
		v := Check(shrinking(body))
		assert.Contains(t, v.Doubt, want, body)
		assert.Empty(t, v.Danger, body)
	}
}

func TestAScriptInAnotherLanguageIsSearched(t *testing.T) {
	j := shrinking("")
	j.Detail.Script = "#!/usr/bin/env python3\n# os.remove(x) would be bad\nprint(1)\n"
	assert.Equal(t, Verdict{Doubt: "line 1 of its script names an interpreter other than bash, which is not followed"}, Check(j))
	j.Detail.Script += "os.remove(x)\n"
	assert.Contains(t, Check(j).Danger, "line 4 of its script removes")
}

func TestADocstringIsNoDanger(t *testing.T) {
	j := shrinking("")
	j.Detail.Script = "#!/usr/bin/env python3\n'''Afterwards, call\nos.remove(x)\n'''\nprint(1)\n"
	assert.Empty(t, Check(j).Danger)
}

func TestALogThatIsKeptTakesNoResult(t *testing.T) {
	for body, isDanger := range map[string]bool{
		"bwa mem r x 2> log": true, "bwa mem r x | grep y": true, "bwa mem r x > y": false, "bwa mem r x | samtools view -o y": false,
	} {
		j := shrinking(body)
		assert.Empty(t, Check(j).Danger, body)
		j.Detail.AppendsLog = true
		assert.Equal(t, isDanger, Check(j).Danger != "", body)
		j.Detail.AppendsLog, j.Detail.Scheduler = false, "pbs"
		assert.Equal(t, isDanger, Check(j).Danger != "", body)
	}
}

func TestALaterStepIsNoDangerWhereMostCoresStay(t *testing.T) {
	j := shrinking("cp in /scratch/\n./solve --threads $SLURM_CPUS_PER_TASK")
	j.To.CoresPerTask = 13
	assert.Empty(t, Check(j).Danger)
}

func TestARecordingLacksNothingThatCounts(t *testing.T) {
	j := shrinking("cd $SLURM_SUBMIT_DIR\nbwa mem $REF $READS > $OUT")
	j.Detail.Env, j.Detail.Dir = nil, ""
	assert.Empty(t, Check(j).Doubt)
	j.Detail.Unchecked = "its environment could not be read"
	assert.NotEmpty(t, Check(j).Doubt)
	j.Detail.Script, j.Detail.Unchecked = "", ""
	assert.Zero(t, Check(j))
}

func TestTheOwnersWordInTheScript(t *testing.T) {
	for body, want := range map[string][]bool{
		"# jobcoach restart=yes":                         {true, false},
		"  #jobcoach: Restart = YES  # it checkpoints\r": {true, false},
		"# jobcoach restart=no":                          {false, true},
		"# jobcoach restart=yes\n# jobcoach restart=no":  {false, true},
		"# jobcoach restart=yesterday":                   {false, true},
		"## jobcoach restart=yes":                        {false, false},
		"echo '# jobcoach restart=yes'":                  {false, false},
		"cat > b.sh <<E\n# jobcoach restart=yes\nE":      {false, false},
	} {
		v := Check(shrinking(body))
		assert.Equal(t, want, []bool{v.Consent, v.Refusal}, body)
	}
}

func TestOutputsAreThoseThatStay(t *testing.T) {
	v := Check(shrinking("for s in a b; do bwa mem r $s.fq > $s.sam 2>/dev/null; samtools view -o $s.bam $s.sam; rm $s.sam; done\necho > done"))
	assert.Equal(t, []string{"*.bam", "done"}, v.Outputs)
}

// onDisk gives a job a folder with files that are older than its start.
func onDisk(t *testing.T, body string, files map[string]string) Job {
	j := shrinking(body)
	j.OnDisk, j.Detail.Dir = true, t.TempDir()
	j.Detail.Env["PATH"] = j.Detail.Dir + "/bin:/usr/bin"
	for name, content := range files {
		name = filepath.Join(j.Detail.Dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o755))
	}
	return j
}

func TestCalledCodeIsSearched(t *testing.T) {
	files := map[string]string{
		"step.sh": "cat in >> $1\n", "bin/tidy": "#!/bin/sh\nbash step.sh x.csv\n", "loop.sh": "bash loop.sh\n",
		"main.py": "import numpy\nfrom lib.save import save\n", "lib/save.py": "df.to_csv(name, mode='a')\n",
		"fit.R": "source('util.R')\n", "util.R": "if (!file.exists(out)) fit()\n",
		"clean.py": "df = df.rename(columns=c)\ndf.drop(x, inplace=True)\nopen(name, 'w')\nos.makedirs(d, exist_ok=True)\nrm = x >> 2\n",
	}
	for body, want := range map[string]string{
		"bash step.sh all.csv":         "line 1 of step.sh appends to all.csv",
		"> all.csv\n. step.sh all.csv": "",
		"srun tidy":                    "line 1 of step.sh appends to x.csv",
		"python -u main.py":            "line 1 of lib/save.py appends",
		"python -m lib.save":           "line 1 of lib/save.py appends",
		"Rscript --vanilla fit.R":      "line 1 of util.R takes notice",
		"R --no-save < fit.R":          "line 1 of util.R takes notice",
		"python clean.py":              "",
		"./loop.sh":                    "",
	} {
		v := Check(onDisk(t, body, files))
		assert.NotEmpty(t, v.Doubt, body)
		assert.Equal(t, want, v.Danger[:min(len(want), len(v.Danger))], body)
		assert.Equal(t, want == "", v.Danger == "", "%s: %s", body, v.Danger)
	}
}

func TestFilesAsTheyAreNow(t *testing.T) {
	files := map[string]string{"in.fq": "", "run.py": "print(1)", "y.bam.tmp.0000.bam": ""}
	for body, want := range map[string]string{"bwa mem ref in.fq > x": "in.fq", "cat *.fq > x": "in.fq", "python run.py": "run.py"} {
		j := onDisk(t, body, files)
		assert.Empty(t, Check(j).Danger, body)
		j.Start = j.Start.Add(-time.Minute)
		assert.Contains(t, Check(j).Danger, "reads "+want+", which has changed since the job started")
	}
	j := onDisk(t, "cat ref > in.fq\nwc in.fq\ncat *.fq", files)
	j.Start = j.Start.Add(-time.Minute)
	assert.Empty(t, Check(j).Danger, "the job has written it")

	assert.Empty(t, Check(onDisk(t, "samtools sort -o x.bam in.fq", files)).Danger)
	assert.Contains(t, Check(onDisk(t, "samtools sort -o y.bam in.fq", files)).Danger, "temporary files")

	assert.Empty(t, Check(onDisk(t, "bowtie2 -x ./y.bam -U in.fq > x", files)).Doubt)
	assert.Contains(t, Check(onDisk(t, "bwa mem /local/staged/ref.fa in.fq > x", files)).Doubt, "cannot be seen")

	j = onDisk(t, "cp in.fq /scratch/", files)
	require.NoError(t, os.Chmod(filepath.Join(j.Detail.Dir, "in.fq"), 0o444))
	assert.Contains(t, Check(j).Danger, "read-only copy of in.fq")
	j.Detail.Script = "#!/bin/bash\ncp -f in.fq /scratch/\n"
	assert.Empty(t, Check(j).Danger)

	const copiesTree = "cp -r tree run/"
	assert.Contains(t, Check(onDisk(t, copiesTree, map[string]string{"tree/x": "", "run/x": ""})).Doubt, "inside the first")
	assert.Empty(t, Check(onDisk(t, copiesTree, map[string]string{"tree/x": "", "run/tree/x": ""})).Doubt)

	const consumes = "cat *.fq > merged\nrm *.fq\n./a merged"
	assert.Empty(t, Check(onDisk(t, consumes, files)).Obstacle)
	assert.Equal(t, "line 2 of its script needs *.fq, which the job has already moved or removed", Check(onDisk(t, consumes, nil)).Obstacle)
}

func TestJobsThatARestartRuined(t *testing.T) {
	folder, err := filepath.Abs("../../../testdata/restarts")
	require.NoError(t, err)
	for name, want := range map[string]string{
		"append.sh": "appends", "lock.sh": "whether run.lock is there", "phases-python.sh": "in parallel", "rm-glob.sh": "removes lane*.fq",
		"sed-in-place.sh": "in place", "skip-if-exists.sh": "whether *.out is there", "sqlite.sh": "database", "overwrite.sh": "",
	} {
		source, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		j := shrinking("")
		j.OnDisk, j.Detail.Script, j.Detail.Dir, j.Detail.Env["PATH"] = true, string(source), folder, folder+"/bin"
		v := Check(j)
		assert.NotEmpty(t, v.Doubt, name)
		assert.Contains(t, v.Danger, want, name)
		assert.Equal(t, want == "", v.Danger == "", name)
	}
}

func TestTooManyFilesAreADoubt(t *testing.T) {
	assert.Contains(t, Check(shrinking(strings.Repeat("cat in > out\n", maxEffects))).Doubt, "more files than can be followed")
}

func FuzzCheck(f *testing.F) {
	f.Add("for f in *.fq; do [[ -s $f.o ]] || sed -ni.b p $f >> ${f%.fq}; done\ncd ..\nmv a{1,2} -t $x\ntar cf")
	f.Add("bash -c 'rm -f $1' x\npython - <<E\nopen(f,'a')\nE\ngzip -d $(ls)\ntrap '' TERM")
	f.Fuzz(func(t *testing.T, body string) {
		v := Check(shrinking(body))
		assert.NotContains(t, v.Danger+v.Doubt+strings.Join(v.Outputs, ""), "\x00")
		assert.NotEmpty(t, Check(shrinking("./own\n"+body)).Doubt)
	})
}
