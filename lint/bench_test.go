package lint

import (
	"strings"
	"testing"

	"jobcoach/internal/testutil/bench"
)

// BenchmarkLargeScript shows that cost grows linearly, up to the limit of 4 MiB.
func BenchmarkLargeScript(b *testing.B) {
	for name, part := range map[string]string{
		"commands":   "n=$((SLURM_CPUS_PER_TASK / 2))\nfor f in *.fq; do\n  bwa mem -t $n ref.fa \"$f\" | samtools sort -o \"${f%.fq}.bam\"\ndone\n",
		"tiny":       "a\n",
		"directives": "#SBATCH --job-name=fit --mem=4G\n",
		"modules":    "module load gcc\nsrun python a.py $X &\n",
	} {
		b.Run(name, func(b *testing.B) {
			bench.SizesWithPeak(b, 400, func(b *testing.B, kibibytes int) {
				source := []byte("#!/bin/bash\n#SBATCH -N 2 -n 4 -c 8\n" + strings.Repeat(part, kibibytes<<10/len(part)))
				for b.Loop() {
					if _, err := Check("job.sh", source, Options{Dir: "/"}); err != nil {
						b.Fatal(err)
					}
				}
			})
		})
	}
}
