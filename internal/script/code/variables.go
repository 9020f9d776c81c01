package code

import (
	"strings"

	"jobcoach/internal/script/shell"
)

// variable returns a variable of the environment, and whether it is surely unset.
func (e *evaluator) variable(name value) (v value, isUnset bool) {
	if !name.isKnownText() {
		e.model.Variables[""] = true
		e.model.MayShareWork = true
		return value{}, false
	}
	e.model.Variables[name.text] = true
	if strings.Contains(name.text, "RANK") || isOneOf(name.text, "SLURM_PROCID SLURM_LOCALID SLURM_NODEID ALPS_APP_PE PBS_VNODENUM") {
		e.model.MayShareWork = true
	}
	content, isKnown := e.Env[name.text]
	if !isKnown || e.stored[name.text] {
		return value{}, false
	}
	return value{kind: textValue, text: content, fromJob: true, at: name.at}, content == ""
}

// optionalVariable is os.environ.get and Sys.getenv, whose second argument is the default.
func (e *evaluator) optionalVariable(c *call, otherwise value) value {
	v, isUnset := e.variable(c.first())
	if !isUnset {
		return v
	}
	if given, _, ok := c.argument(1, "default", "unset"); ok {
		otherwise = given
	}
	otherwise.isChosen = true
	return otherwise
}

// requiredVariable is os.environ[name], which fails if it is unset.
func (e *evaluator) requiredVariable(name value, n *node) value {
	v, isUnset := e.variable(name)
	if e.doubts > 0 {
		return v
	}
	at := Evidence{What: name.text, At: n.kids[1].at}
	const maxRequired = 20
	if name.isKnownText() && !e.stored[name.text] && len(e.model.Required) < maxRequired {
		e.model.Required = append(e.model.Required, at)
	}
	switch {
	case !isUnset:
	case isOneOf(name.text, "RANK LOCAL_RANK WORLD_SIZE") && !e.model.NeedsLauncher.Found():
		e.model.NeedsLauncher = at
	case strings.HasPrefix(name.text, "SLURM_") && !e.model.UnsetVariable.Found():
		e.model.UnsetVariable = at
	}
	return v
}

// hasVariable is "name in os.environ".
func (e *evaluator) hasVariable(name value) value {
	v, isUnset := e.variable(name)
	if v.kind != textValue {
		return value{}
	}
	return truthOf(!isUnset).derived(v)
}

func (e *evaluator) setVariable(name, v value, n *node) {
	c := &call{name: name.text, at: n.kids[len(n.kids)-1].at}
	switch {
	case !name.isKnownText() || isOneOf(name.text, "RANK LOCAL_RANK WORLD_SIZE"):
		e.facts.setsRank = true
	case strings.HasSuffix(name.text, "_NUM_THREADS"):
		e.addWorkers(Threads, e.countOf(c, v, ""))
	case name.text == "CUDA_VISIBLE_DEVICES":
		e.setVisibleGPUs(c, v)
	}
}

func (e *evaluator) setVisibleGPUs(c *call, v value) {
	ids := v.asText()
	e.GPUs = -1
	if strings.Contains(ids, shell.Unknown) {
		e.model.MayUseManyGPUs = true // It may give each of its workers another.
		return
	}
	if ids == "" || strings.Trim(ids, "0123456789, ") != "" || e.doubts > 0 {
		return
	}
	fixed := Count{Evidence: Evidence{What: ids, At: v.at}, N: strings.Count(strings.Trim(ids, ", "), ",") + 1, Known: true, Use: c.at}
	e.model.FixedGPUs = fixed
}
