package resize

import (
	"fmt"

	"jobcoach/internal/script"
)

// stepsNeedItsCores finds steps that would wait for each other, or get less memory, on fewer cores.
func stepsNeedItsCores(s *script.Script) error {
	inBackground := 0
	for _, run := range s.Runs {
		if run.Launch == nil || run.Launch.Name != "srun" {
			continue
		}
		if _, perCore := script.Flag(run.Launch.Args, "--mem-per-cpu"); perCore {
			return fmt.Errorf("the step on line %d of its script would get less memory with fewer cores", run.Program.Span.Line)
		}
		if run.Job != 0 {
			inBackground++
		}
		if inBackground > 1 || run.Job != 0 && run.Rounds != 0 {
			return fmt.Errorf("the steps that line %d of its script starts side by side would run in turn", run.Program.Span.Line)
		}
	}
	return nil
}
