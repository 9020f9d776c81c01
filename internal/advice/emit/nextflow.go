package emit

import (
	"fmt"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
)

const nextflowHeader = `// Nextflow settings from jobcoach. Save them as jobcoach.config, and run:
//   nextflow run ... -c jobcoach.config
process {
    // A task that was killed is tried again, with more memory and time.
    // Remove these two lines if your pipeline has a strategy of its own.
    errorStrategy = { task.exitStatus in ((130..145) + [104, Integer.MAX_VALUE]) ? 'retry' : 'finish' }
    maxRetries = %d
`

func writeNextflow(b *strings.Builder, rules []Rule) {
	fmt.Fprintf(b, nextflowHeader, attempts-1)
	for _, r := range rules {
		fmt.Fprintf(b, "\n    // %s\n    withName: '%s' {\n", r.Name, selector(r.Name))
		if r.Cores > 0 {
			fmt.Fprintf(b, "        cpus = %d\n", r.Cores)
		}
		if r.Mem > 0 {
			fmt.Fprintf(b, "        memory = %s\n", growingClosure(r.Mem, r.MaxMem, advice.NextflowMemory))
		}
		if r.Time > 0 {
			fmt.Fprintf(b, "        time = %s\n", growingClosure(r.Time, r.MaxTime, advice.NextflowTime))
		}
		b.WriteString("    }\n")
	}
	b.WriteString("}\n")
}

// selector is a regular expression, since a job's name has _ for each colon of the process's full name.
func selector(process string) string {
	return strings.NewReplacer("_", "[_:]", ".", "[.]").Replace(process)
}

func growingClosure[T job.Bytes | job.Seconds](first, most T, write func(T) string) string {
	if most > 0 && first*attempts > most {
		return fmt.Sprintf("{ [%s * task.attempt, %s].min() }", write(first), write(max(most, first)))
	}
	return fmt.Sprintf("{ %s * task.attempt }", write(first))
}
