package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// OwnPath stands in a word for the path of the job's own script, and OwnFolder for a folder that is found from it.
const (
	OwnPath   = Unknown + "\x07" + Unknown
	OwnFolder = Unknown + "\x08" + Unknown
)

// ownPath returns what stands for $0 or $BASH_SOURCE in the job's own script, or "" for any other expansion.
func (w *walker) ownPath(p *syntax.ParamExp) string {
	isOwnCode := w.frame.called == nil && w.callDepth == 0 && !w.isSymbolic()
	namesScript := p.Param != nil && (p.Param.Value == "0" || p.Param.Value == "BASH_SOURCE")
	if !isOwnCode || !namesScript || p.Length || p.Repl != nil {
		return ""
	}
	switch {
	case p.Exp == nil || p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull:
		return OwnPath
	case p.Exp.Op == syntax.RemSmallSuffix && p.Exp.Word != nil && p.Exp.Word.Lit() == "/*":
		return OwnFolder
	}
	return ""
}

// ownPathFrom returns what calls print that only tidy the script's own path or take its folder, or else "".
func ownPathFrom(calls []Call) (printed string) {
	for _, call := range calls {
		has := func(mark string) bool {
			return slices.ContainsFunc(call.Args[1:], func(arg Word) bool { return strings.HasPrefix(arg.Text, mark) })
		}
		switch name := call.Args[0].Base(); {
		case !slices.Contains([]string{"dirname", "readlink", "realpath", "cd", "pwd"}, name) && !has("--show-toplevel"):
			return ""
		case has(OwnFolder), has(OwnPath) && name == "dirname":
			printed = OwnFolder
		case has(OwnPath):
			printed = OwnPath
		}
	}
	return printed
}
