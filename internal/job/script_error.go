package job

// ScriptError is a finding of the linter in a job's script. It is stored, and has no secrets that could be recognised.
type ScriptError struct {
	Rule    string `json:"rule"`
	Line    int    `json:"line"`
	Source  string `json:"source,omitempty"`
	Message string `json:"message"`
	// Fix is left out for a script that an engine wrote.
	Fix string `json:"fix,omitempty"`
}
