package pbs

import (
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
)

// parseVariables reads a Variable_List. Commas separate the variables, and a backslash escapes
// a comma, a quote, a newline or itself.
func parseVariables(list string) map[string]string {
	variables := map[string]string{}
	var entry strings.Builder
	endEntry := func() {
		name, value, hasValue := strings.Cut(entry.String(), "=")
		if hasValue && name != "" {
			variables[name] = value
		}
		entry.Reset()
	}
	for i := 0; i < len(list); i++ {
		switch {
		case list[i] == '\\' && i+1 < len(list) && strings.IndexByte(",\"'\\\n", list[i+1]) >= 0:
			i++
			entry.WriteByte(list[i])
		case list[i] == ',':
			endEntry()
		default:
			entry.WriteByte(list[i])
		}
	}
	endEntry()
	return variables
}

// environment returns the variables that a new run would inherit, and whether those are all.
func (c *Cluster) environment(b block) (variables map[string]string, isWhole bool) {
	variables = parseVariables(b.attributes["Variable_List"])
	if c.dialect == directive.Torque {
		return variables, len(variables) > 0
	}
	// PBS sets these from the request at each start, whatever was submitted.
	delete(variables, "NCPUS")
	delete(variables, script.OpenMPVariable)
	// The server adds this one last, so it is missing where a value looked like the next attribute.
	_, isWhole = variables["PBS_O_HOST"]
	return variables, isWhole
}
