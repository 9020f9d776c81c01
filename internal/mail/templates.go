package mail

import (
	"embed"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

//go:embed templates
var builtInFiles embed.FS

const maxTemplateSize = 256 << 10

// templates are the wording of each kind, and the layouts around it.
type templates struct {
	kinds        map[job.Kind]*template.Template
	digest, text *template.Template
	html, report *htmltemplate.Template
}

// readTemplates lays the files of a folder, if one is named, over the built-in
// ones. A kind's file need define only the parts that it changes.
func readTemplates(folder string) (*templates, error) {
	site, err := readFolder(folder)
	if err != nil {
		return nil, err
	}
	var errs []error
	sources := func(name string) []string {
		builtIn, err := builtInFiles.ReadFile("templates/" + name)
		errs = append(errs, err)
		return []string{string(builtIn), site[name]}
	}
	parse := func(name string) *template.Template {
		t := template.New(name).Funcs(template.FuncMap{"wrap": wrap, "indent": indent})
		for _, source := range append(sources("common.txt"), sources(name)...) {
			_, err := t.Parse(source)
			errs = append(errs, err)
		}
		return t
	}
	t := &templates{kinds: map[job.Kind]*template.Template{}, digest: parse("digest.txt"), text: parse("mail.txt")}
	for _, kind := range job.Kinds {
		t.kinds[kind] = parse(string(kind) + ".txt")
	}
	parseHTML := func(name string) *htmltemplate.Template {
		t := htmltemplate.New(name)
		for _, source := range slices.Concat(sources("edits.html"), sources("personal.html"), sources(name)) {
			_, err := t.Parse(source)
			errs = append(errs, err)
		}
		return t
	}
	t.html, t.report = parseHTML("mail.html"), parseHTML("report.html")
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

func readFolder(folder string) (map[string]string, error) {
	if folder == "" {
		return nil, nil
	}
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	known, _ := fs.Glob(builtInFiles, "templates/*")
	sources := map[string]string{}
	for _, file := range files {
		name := file.Name()
		if extension := filepath.Ext(name); name[0] == '.' || extension != ".txt" && extension != ".html" && extension != ".tmpl" {
			continue
		}
		if _, err := fs.Stat(builtInFiles, "templates/"+name); err != nil {
			return nil, fmt.Errorf("%s is not one of %s", filepath.Join(folder, name), strings.ReplaceAll(strings.Join(known, ", "), "templates/", ""))
		}
		if sources[name], err = text.ReadFile(filepath.Join(folder, name), maxTemplateSize); err != nil {
			return nil, err
		}
		if name != "mail.txt" && name != "mail.html" && name != "report.html" && !strings.Contains(sources[name], "define") {
			return nil, fmt.Errorf(`%s defines no part; write {{define "lesson"}}…{{end}}`, filepath.Join(folder, name))
		}
	}
	return sources, nil
}

var blankLine = text.Pattern(`\n\s*\n`)

// Paragraphs splits a text at blank lines, and puts each paragraph on one line.
func Paragraphs(s string) (list []string) {
	for _, paragraph := range blankLine().Split(s, -1) {
		paragraph = oneLine(paragraph)
		if paragraph != "" {
			list = append(list, paragraph)
		}
	}
	return list
}

// fill sets an entry's subject and paragraphs.
func (t *templates) fill(e *Entry) error {
	var errs []error
	render := func(part string) []string {
		rendered, err := execute(t.kinds[e.Kind], part, e)
		errs = append(errs, err)
		return Paragraphs(rendered)
	}
	e.Subject, e.Summary, e.Lesson = strings.Join(render("subject"), " "), render("summary"), render("lesson")
	return errors.Join(errs...)
}

type executor interface {
	ExecuteTemplate(w io.Writer, name string, data any) error
}

func execute(t executor, name string, data any) (string, error) {
	var b strings.Builder
	err := t.ExecuteTemplate(&b, name, data)
	return b.String(), err
}

func wrap(paragraph string) string { return text.Wrap(paragraph, 72) }

// indent wraps a paragraph under a digest's heading.
func indent(paragraph string) string {
	return "   " + strings.ReplaceAll(text.Wrap(paragraph, 72), "\n", "\n   ")
}
