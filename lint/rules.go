package lint

import (
	"fmt"
	"strings"

	"jobcoach/internal/text"
)

// rule is one kind of mistake. It reads the model of a script, never its bytes.
type rule struct {
	id string
	// why, bad and good are its documentation. An example gets a #! line unless
	// it is about that, and both are run as tests.
	why, bad, good string
	// onMachine marks a rule that looks at files, and so is not portable.
	onMachine bool
	check     func(*analysis) []Finding
}

var rules []*rule

// The list is set here because one rule refers to it.
func init() {
	rules = []*rule{
		&missingShebang, &badInterpreter, &missingInterpreter, &crlf, &nulByte, &shellSyntaxError, &shellTypo, &brokenContinuation, &bashSyntaxInSh,
		&directiveAfterCommand, &directiveMisspelt, &wrongSchedulerDirective,
		&directiveBadOption, &directiveVariable, &conflictingOptions,
		&memoryWithoutUnit, &memoryTooSmall, &memoryScope, &memoryFlagExceedsRequest, &timeTooShort,
		&serialOnManyCores, &threadsBelowCores, &threadsExceedCores, &countsWholeNode,
		&multiNodeWithoutLauncher, &ranksMismatch, &duplicateTasks, &launcherMisuse, &srunCoresNotInherited, &applicationMisuse, &badArgument,
		&gpuUnused, &gpuNotRequested, &gpusExceedRequest, &gpuIDsFixed, &gpusStranded,
		&wrongSchedulerVariable, &unsetSchedulerVariable, &cpusPerNodeNotNumber, &variableNotExported,
		&arrayIndexUnused, &arrayIndexOffByOne, &arrayRangeMismatch, &arraySharedLog, &arrayMailFlood,
		&backgroundWithoutWait, &idleForever, &schedulerFlood,
		&condaWithoutHook, &moduleLost, &moduleUnknown,
		&missingWorkdir, &pathFromScript, &unsafeRemove, &resultsLeftOnNode,
		&missingProgram, &missingFile, &permissionDenied, &logFolder, &dependencyUnknown,
		&siteLimit, &runningTimeCap, &wideAndShort, &unknownRule,
	}
}

// Rule is the documentation of one rule.
type Rule struct {
	ID  string `json:"id"`
	Why string `json:"why"`
	// Bad is a script that the rule reports, and Good the same one fixed.
	Bad  string `json:"bad"`
	Good string `json:"good"`
	// Portable is false for a rule that looks at this machine's files.
	Portable bool `json:"portable"`
}

// Rules returns every rule, with related ones together.
func Rules() []Rule {
	all := make([]Rule, len(rules))
	for i, r := range rules {
		example := func(body string) string {
			if !strings.HasPrefix(body, "#!") && r != &missingShebang {
				body = "#!/bin/bash\n" + body
			}
			return body + "\n"
		}
		all[i] = Rule{r.id, strings.Join(strings.Fields(r.why), " "), example(r.bad), example(r.good), !r.onMachine}
	}
	return all
}

// Explain returns one rule, or an error that names the nearest.
func Explain(id string) (Rule, error) {
	var ids []string
	for i, r := range rules {
		ids = append(ids, r.id)
		if r.id == id {
			return Rules()[i], nil
		}
	}
	if near, ok := text.Nearest(strings.ReplaceAll(id, "_", "-"), ids); ok {
		return Rule{}, fmt.Errorf("there is no rule %q; did you mean %s?", text.Clip(id, 60), near)
	}
	return Rule{}, fmt.Errorf("there is no rule %q", text.Clip(id, 60))
}
