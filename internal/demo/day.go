package demo

import _ "embed" // for the files

// The script and the recording of one made-up day.
var (
	//go:embed align.sh
	Script string
	//go:embed day.jsonl
	Recording string
)
