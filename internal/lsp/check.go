package lsp

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"jobcoach/lint"
)

// check lints a script as if submitted from each likely folder, and keeps the report in which the
// fewest files are missing. An editor cannot know the real folder.
func (s *server) check(d *document) (best lint.Report, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: the linter failed: %v", d.path, cause)
		}
	}()
	opts := s.Options
	for i, dir := range s.likelyFolders(d.path) {
		opts.Dir = dir
		report, err := lint.Check(cmp.Or(d.path, "script"), []byte(d.text), opts)
		if err != nil {
			return report, err
		}
		if i == 0 || countOnMachine(report) < countOnMachine(best) {
			best = report
		}
		if countOnMachine(best) == 0 {
			break
		}
	}
	return best, nil
}

// likelyFolders lists the script's own, the one above, and the workspaces that hold it.
func (s *server) likelyFolders(path string) []string {
	if path == "" {
		return []string{""}
	}
	own := filepath.Dir(path)
	folders := []string{own, filepath.Dir(own)}
	for _, root := range s.roots {
		inside, err := filepath.Rel(root, path)
		if err == nil && filepath.IsLocal(inside) && !slices.Contains(folders, root) {
			folders = append(folders, root)
		}
	}
	return folders
}

func countOnMachine(report lint.Report) (count int) {
	onMachine := MachineRules()
	for _, f := range report.Findings {
		if slices.Contains(onMachine, f.Rule) {
			count++
		}
	}
	return count
}

// MachineRules lists the rules that are right only on the cluster itself.
func MachineRules() (ids []string) {
	for _, rule := range lint.Rules() {
		if !rule.Portable {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}
