package job

// Rerun is what is known of starting a job's script again from the top.
type Rerun struct {
	// Doubt says why the script was not shown to be repeatable.
	Doubt string `json:"doubt,omitempty"`
}
