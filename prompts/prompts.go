// Package prompts holds what a model is told, as text/template files that a site can replace.
//
// It is part of the jobcoach command, not a library.
package prompts

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"unicode/utf8"

	"jobcoach/internal/text"
)

const maxFileBytes = 32 << 10

//go:embed *.txt
var builtIn embed.FS

// Set is the prompts in force.
type Set struct{ byName map[string]*template.Template }

// Load reads the built-in prompts, and in their place those of the same name in dir,
// which may be "".
func Load(dir string) (*Set, error) {
	s := &Set{byName: map[string]*template.Template{}}
	names, _ := fs.Glob(builtIn, "*.txt")
	for _, name := range names {
		content, _ := builtIn.ReadFile(name)
		if err := s.add(name, string(content)); err != nil {
			return nil, err
		}
	}
	if dir != "" {
		if err := s.override(dir, names); err != nil {
			return nil, fmt.Errorf("llm.prompts: %w", err)
		}
	}
	return s, nil
}

func (s *Set) override(dir string, names []string) error {
	files, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("%s: %w", dir, errors.Unwrap(err))
	}
	for _, file := range files {
		name := file.Name()
		path := filepath.Join(dir, file.Name())
		if strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") {
			continue // Editors and mounted volumes leave these.
		}
		if !slices.Contains(names, name) {
			return fmt.Errorf("%s: there is no such prompt; the names are %s", text.Visible(path), strings.Join(names, ", "))
		}
		content, err := text.ReadFile(path, maxFileBytes)
		switch {
		case err != nil:
			return err
		case strings.ContainsRune(content, utf8.RuneError):
			return fmt.Errorf("%s: the file is not UTF-8; save it as that", path)
		case strings.TrimSpace(content) == "":
			return fmt.Errorf("%s: the file is empty; remove it to use the built-in prompt", path)
		}
		if err := s.add(path, content); err != nil {
			return err
		}
	}
	return nil
}

// add names the template by its path, which errors then quote with the line.
func (s *Set) add(path, content string) error {
	// A prompt has to show the model braces, which are the template's own syntax too.
	fact := func(name string) string { return "{{" + name + "}}" }
	parsed, err := template.New(path).Option("missingkey=error").Funcs(template.FuncMap{"fact": fact}).Parse(content)
	s.byName[strings.TrimSuffix(filepath.Base(path), ".txt")] = parsed
	return err
}

// Text fills in a prompt, which is named with or without its .txt.
func (s *Set) Text(name string, data any) (string, error) {
	prompt := s.byName[strings.TrimSuffix(name, ".txt")]
	if prompt == nil {
		return "", fmt.Errorf("there is no prompt %q", name)
	}
	var b strings.Builder
	if err := prompt.Execute(&b, data); err != nil {
		return "", fmt.Errorf("llm.prompts: %w", err)
	}
	return strings.TrimSpace(b.String()), nil
}
