package rerun

import (
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/code"
	"jobcoach/internal/script/shell"
)

func languageOfInterpreter(name string) code.Language {
	switch {
	case strings.Contains(name, "py"):
		return code.Python
	case isOneOf(name, "R Rscript"):
		return code.R
	case name == "julia":
		return code.Julia
	case isOneOf(name, "matlab octave"):
		return code.MATLAB
	}
	return ""
}

// followProgram searches code, and all that it imports, for dangers. Code in a language without a reader is searched alone.
func (c *checker) followProgram(cmd command, language code.Language, main code.File, name string, args []shell.Word) {
	if language == "" {
		c.searchCode(strings.Split(main.Text, "\n"), name)
		return
	}
	files := &importedFiles{checker: c, cmd: cmd, names: map[int]string{main.FirstLine: name}, nextLine: lineAfter(main)}
	model := code.Read(code.Program{Language: language, Main: main, Args: args, ImportPath: []string{cmd.Dir}, Files: files, GPUs: -1})
	// Code that was too long to follow is still searched.
	read := model.Files
	if len(read) == 0 {
		read = []code.File{main}
	}
	for _, file := range read {
		c.searchCode(code.WithoutComments(language, file.Text), files.names[file.FirstLine])
	}
	for _, w := range model.Workers {
		for _, file := range slices.Backward(read) {
			if w.Use.Line < file.FirstLine {
				continue
			}
			if c.To.CoresPerTask == 1 && (!w.Known || w.N > 1) {
				c.danger(place{files.names[file.FirstLine], w.Use.Line - file.FirstLine + 1}, startsParallelWork)
			}
			break
		}
	}
}

func lineAfter(file code.File) int { return file.FirstLine + strings.Count(file.Text, "\n") + 1 }

// importedFiles reads what code imports, and notes each file as an input of the job's.
type importedFiles struct {
	checker *checker
	cmd     command
	opened  []code.File
	// names holds what each file is called, by the number of its first line.
	names    map[int]string
	nextLine int
}

func (f *importedFiles) Open(name string) (code.File, bool) {
	if at := slices.IndexFunc(f.opened, func(file code.File) bool { return file.Path == name }); at >= 0 {
		return f.opened[at], true
	}
	c := f.checker
	if !c.OnDisk || !path.IsAbs(name) || len(c.read) >= maxCodeFiles {
		return code.File{}, false
	}
	source, err := script.ReadRegularFile(name)
	if err != nil {
		return code.File{}, false
	}
	imported := file{path: name, written: strings.TrimPrefix(name, f.cmd.Dir+"/")}
	c.read[name] = true
	c.add(f.cmd, reads, imported)
	opened := code.File{Path: name, Text: string(source), FirstLine: f.nextLine}
	f.names[opened.FirstLine] = imported.String()
	f.opened = append(f.opened, opened)
	f.nextLine = lineAfter(opened)
	return opened, true
}

func (f *importedFiles) Find(name string) (code.File, bool) {
	return f.Open(shell.Resolve(f.cmd.Dir, name))
}
