package job

import "fmt"

// Basis is why a job may start again from the top of its script.
type Basis string

// The bases. A stop that someone asked for needs none.
const (
	// Proof says that its script was shown to be repeatable.
	Proof Basis = "proof"
	// ScriptConsent says that its script allows it, with "# jobcoach restart=yes".
	ScriptConsent Basis = "script"
	// NoDangerSeen is enough under the strict policy.
	NoDangerSeen Basis = "no_danger_seen"
)

// Rerun is what is known of starting a job's script again from the top.
type Rerun struct {
	Basis Basis `json:"basis,omitempty"`
	// Doubt says why the script was not shown to be repeatable. Unsafe says that it names a
	// step which goes wrong a second time.
	Doubt  string `json:"doubt,omitempty"`
	Unsafe bool   `json:"unsafe,omitempty"`
	// Outputs names some of the files that the script writes.
	Outputs []string `json:"outputs,omitempty"`
	// StoppedAfter is how long the stopped run had lasted, in an alert about the new one.
	StoppedAfter Seconds `json:"stopped_after_seconds,omitempty"`
}

// RefusesConsent says why an owner's request for a restart could never be met, or returns nil.
func (j Job) RefusesConsent() error {
	switch {
	case j.GPUs > 0:
		return fmt.Errorf("job %s uses a GPU, and such a job is never restarted: cancel it, and submit it with fewer cores", j.ID)
	case j.NoRerun && j.Answer != Keep:
		return fmt.Errorf("job %s is marked as not rerunnable (--no-requeue or -r n), and such a job is never restarted: "+
			"cancel it, and submit it with fewer cores. "+
			"Under PBS jobcoach keep sets that mark too, and qalter -r y takes it back", j.ID)
	}
	return nil
}
