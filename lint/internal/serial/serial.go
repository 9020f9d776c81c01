// Package serial reports whether Python or R code uses only one core. That needs every
// library it loads to be known as serial, and no word in it to suggest parallel work.
package serial

import (
	"slices"
	"strings"
	"unicode"
)

// MaxCodeSize bounds the code that is read, to keep the submit wrapper fast.
const MaxCodeSize = 128 << 10

const (
	// hints are parts of words, as in use_threads and read_parquet.
	hints = "parallel thread cores cpus n_jobs workers arrow parquet feather"

	pythonModules = `__future__ abc argparse array ast base64 bisect bz2 calendar cmath codecs collections configparser contextlib copy csv
		dataclasses datetime decimal difflib enum errno fileinput fnmatch fractions functools gc getopt glob gzip hashlib heapq io
		itertools json logging lzma math operator optparse os pathlib platform pprint random re shutil socket sqlite3 statistics string
		struct sys tarfile tempfile textwrap time timeit traceback typing urllib uuid warnings xml zipfile zlib
		matplotlib numpy pandas requests tqdm yaml`
	// pythonWords run other code, or reach the threads of BLAS and numexpr.
	pythonWords = `__import__ eval exec execfile execl execlp execv execve execvp fork forkpty popen posix_spawn read_pickle allow_pickle spawnl spawnv system
		convolve corr corrcoef correlate cov dot einsum inner linalg matmul matrix multivariate_normal polyfit polynomial query tensordot vdot`

	rPackages = `base graphics grDevices grid methods stats tools utils argparse cowplot dplyr forcats getopt ggplot2 ggpubr ggrepel
		gridExtra lubridate magrittr optparse patchwork plyr purrr RColorBrewer reshape2 scales stringr tibble tidyr viridis`
	// rWords run other code, or reach the threads of BLAS.
	rWords = `attachNamespace autoload eval load loadNamespace packages pipe readRDS source system system2
		aov backsolve cancor chol chol2inv cmdscale crossprod det eigen factanal glm lm manova nls outer prcomp princomp qr solve svd tcrossprod`
)

// Python reports whether Python code keeps to one core.
func Python(code string) bool {
	modules := strings.Fields(pythonModules)
	return isPlain(code, pythonWords, func(line string) bool {
		// An @ that starts no decorator multiplies matrices.
		if strings.Contains(line[1:], "@") {
			return false
		}
		for statement := range strings.SplitSeq(line, ";") {
			if slices.ContainsFunc(pythonImports(statement), func(module string) bool { return !slices.Contains(modules, module) }) {
				return false
			}
		}
		return true
	})
}

// pythonImports returns the top packages that a statement imports, with "" for one that it cannot tell.
func pythonImports(statement string) (modules []string) {
	if !slices.Contains(wordsOf(statement), "import") {
		return nil
	}
	statement, _, _ = strings.Cut(statement, "#")
	keyword, rest, _ := strings.Cut(strings.TrimSpace(statement), " ")
	names := []string{""}
	switch keyword {
	case "from":
		names[0] = rest
	case "import":
		names = strings.Split(rest, ",")
	}
	for _, name := range names {
		name, _, _ = strings.Cut(strings.TrimSpace(name), " ")
		name, _, _ = strings.Cut(name, ".")
		modules = append(modules, name)
	}
	return modules
}

// R reports whether R code keeps to one core.
func R(code string) bool {
	packages := strings.Fields(rPackages)
	return isPlain(code, rWords, func(line string) bool {
		words := wordsOf(strings.ReplaceAll(line, "::", " _of_ "))
		for i, word := range words {
			isLoaded := word == "library" || word == "require" || word == "requireNamespace"
			loadsUnknown := isLoaded && (i+1 == len(words) || !slices.Contains(packages, words[i+1]))
			callsUnknown := word == "_of_" && (i == 0 || !slices.Contains(packages, words[i-1]))
			if loadsUnknown || callsUnknown {
				return false
			}
		}
		return !strings.Contains(line, "%*%")
	})
}

// isPlain reports whether there is code, and each line of it passes a check and has none of the given words.
func isPlain(code, parallelWords string, check func(line string) bool) bool {
	// A NUL is a sign of UTF-16 or of compiled code, in which no word would be seen.
	if len(code) > MaxCodeSize || strings.Contains(code, "\x00") {
		return false
	}
	isParallelWord := map[string]bool{}
	for word := range strings.FieldsSeq(parallelWords) {
		isParallelWord[word] = true
	}
	parts := strings.Fields(hints)
	hasCode := false
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(code, "\ufeff"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		lower := strings.ToLower(line)
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(lower, part) }) ||
			slices.ContainsFunc(wordsOf(line), func(word string) bool { return isParallelWord[word] }) || !check(line) {
			return false
		}
		hasCode = true
	}
	return hasCode
}

func wordsOf(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
