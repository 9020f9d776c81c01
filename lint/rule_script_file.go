package lint

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"jobcoach/internal/text"
	"jobcoach/lint/internal/disk"
)

var missingShebang = rule{
	id: "missing-shebang",
	why: `sbatch takes a script only if #! are its very first two bytes. A blank line, a space or the
		invisible byte-order mark that some editors add is enough to have it refused. PBS needs no #! line.`,
	bad:   "#SBATCH --time=1:00:00\n./run",
	good:  "#!/bin/bash\n#SBATCH --time=1:00:00\n./run",
	check: checkShebang,
}

func checkShebang(s *analysis) []Finding {
	refuses := func(cause, fix string) Finding {
		return newFinding(Error, s.wholeLine(1), "sbatch refuses this script: "+cause, fix)
	}
	shebang := slices.IndexFunc(s.Lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#!/") })
	switch {
	case s.HasBOM:
		return []Finding{newFinding(Error, s.wholeLine(1),
			"the script starts with an invisible byte-order mark (BOM), which hides its first line from "+s.Dialect.Command(),
			`save it as "UTF-8 without BOM", or run jobcoach lint --fix`)}
	case s.Wrapped || !s.isSlurm() || strings.HasPrefix(s.Lines[0], "#!"):
		return nil
	case shebang >= 0 && !s.Trace.Quoted[shebang+1]:
		line := s.Lines[shebang]
		f := refuses("#! must be its very first two characters", "make "+strings.TrimSpace(line)+" the first line, with nothing before it")
		if s.FirstCommand == 0 || s.FirstCommand > shebang {
			f = f.repairedBy(text.Span{Line: 1}, strings.TrimSpace(line)+"\n").repairedBy(text.Span{Line: shebang + 1, End: len(line) + 1}, "")
		}
		return []Finding{f}
	}
	f := refuses("its first line does not name an interpreter", "make #!/bin/bash the first line")
	if s.Interpreter == "" && s.Trace.Complete && !containsAny(s.Lines[0], "/bin/") {
		f = f.repairedBy(text.Span{Line: 1}, "#!/bin/bash\n")
	}
	return []Finding{f}
}

var badInterpreter = rule{
	id: "bad-interpreter",
	why: `The scheduler does not check the path after #!. If it is wrong, the job waits its turn and
		then fails at once, with only "bad interpreter" in its log.`,
	bad:   "#!bin/bash\n#SBATCH --time=1:00:00\n./run",
	good:  "#!/bin/bash\n#SBATCH --time=1:00:00\n./run",
	check: checkInterpreter,
}

var shellPaths = []string{"/bin/bash", "/usr/bin/bash", "/usr/bin/env"}

func checkInterpreter(s *analysis) []Finding {
	rest, ok := strings.CutPrefix(s.Lines[0], "#!")
	words := strings.Fields(rest)
	if !ok || s.Wrapped || len(words) == 0 {
		return nil
	}
	if strings.EqualFold(words[0], "SBATCH") || strings.EqualFold(words[0], "PBS") {
		return nil
	}
	program := words[0]
	at := strings.Index(s.Lines[0], program)
	span := text.Span{Line: 1, Start: at, End: at + len(program)}
	// Some PBS sites feed the script to a shell, which takes the line for a comment.
	f := newFinding(noteIf(!s.isSlurm(), Error), span, "the job cannot start: there is no interpreter "+text.Clip(program, 60), "write #!/bin/bash")
	isShell := slices.Contains([]string{"bash", "sh", "csh", "tcsh", "ksh", "zsh", "dash", "ash", "rbash", "fish", "env"}, path.Base(program))
	standard := slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin", "/sbin", "/usr/sbin"}, path.Dir(program))
	meant, near := text.Nearest(program, shellPaths)
	switch {
	case isShell && standard:
		return nil
	case near:
		f.Fix = "write #!" + meant
		return []Finding{f.repairedBy(span, meant)}
	case !path.IsAbs(program) || isShell && path.Dir(program) == "/":
		return []Finding{f}
	case s.opts.Dir != "" && !standard && s.disk.Stat(program).State == disk.Missing && !s.isNodeOnly(program):
		return []Finding{f}
	}
	return nil
}

var crlf = rule{
	id: "crlf",
	why: `Windows ends each line with a carriage return before the newline. Schedulers refuse such a script,
		or else the shell takes the invisible character for part of each command. Below it is shown as ␍.`,
	bad:   "#!/bin/bash\r\n./run\r",
	good:  "./run",
	check: checkLineEndings,
}

func checkLineEndings(s *analysis) (findings []Finding) {
	const (
		message = "lines end in a carriage return (CRLF, as Windows saves them), so the script cannot run"
		fix     = "dos2unix on it, and set your editor to Unix (LF) line endings"
	)
	if s.CarriageReturn.Line > 0 {
		findings = append(findings, newFinding(Error, s.CarriageReturn, message, "run jobcoach lint --fix or "+fix))
	}
	for _, file := range s.Called.ShellFiles() {
		if s.disk.HasCRLF(file.Path) && !s.Mentions("dos2unix", `\r`) {
			findings = append(findings, newFinding(Error, s.wholeLine(file.FirstLine), message, "run "+fix))
		}
	}
	return findings
}

var nulByte = rule{
	id:   "nul-byte",
	why:  "A NUL byte, shown below as ␀, comes from a damaged file or pasted binary data. Slurm refuses it, and shells drop it.",
	bad:  "./run\x00",
	good: "./run",
	check: func(s *analysis) []Finding {
		if s.NUL.Line == 0 {
			return nil
		}
		return []Finding{newFinding(Error, s.NUL, "the script holds a NUL byte, which belongs in binary files",
			"delete the byte, and keep binary data in a file of its own")}
	},
}

var bashSyntaxInSh = rule{
	id: "bash-syntax-in-sh",
	why: `On Debian and Ubuntu, /bin/sh is a smaller shell that lacks arrays, [[ ]] and more. It also runs
		the text of --wrap. Where /bin/sh is bash, or is not known, this is only a note.`,
	bad:  "#!/bin/sh\nfiles=(*.dat)\n./run \"${files[0]}\"",
	good: "#!/bin/bash\nfiles=(*.dat)\n./run \"${files[0]}\"",
	check: func(s *analysis) []Finding {
		b := s.Trace.Bashism
		if b.What == "" || s.Interpreter != "sh" && s.Interpreter != "dash" {
			return nil
		}
		fails := s.Interpreter == "dash"
		if s.opts.Dir != "" && !fails {
			target, _ := os.Readlink("/bin/sh")
			fails = path.Base(target) == "dash"
			if path.Base(target) == "bash" {
				return nil
			}
		}
		f := newFinding(noteIf(!fails, Warning), b.Span, fmt.Sprintf("%s needs bash, but %s runs this script", b.What, s.Interpreter),
			"put the code in a script that starts with #!/bin/bash")
		if s.Line(1) == "#!/bin/sh" && !s.Wrapped {
			f = f.repairedBy(s.wholeLine(1), "#!/bin/bash")
		}
		return []Finding{f}
	},
}
