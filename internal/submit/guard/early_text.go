package guard

import "strings"

// ShortScript is how much of a script CallsJobcoach reads.
const ShortScript = 4096

// CallsJobcoach reports whether the start of a script hands a submission to one of our programs.
func CallsJobcoach(script string) bool {
	for rest := script[:min(len(script), ShortScript)]; rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		code, _, _ := strings.Cut(line, "#")
		if lineCallsJobcoach(code) {
			return true
		}
	}
	return false
}

func lineCallsJobcoach(code string) bool {
	for {
		_, after, found := strings.Cut(code, "jobcoach")
		if !found {
			return false
		}
		next := strings.TrimLeft(after, "'\" \t")
		hasCommand := next != after && (strings.HasPrefix(next, "sbatch") || strings.HasPrefix(next, "qsub"))
		if hasCommand || strings.HasPrefix(after, "-submit") {
			return true
		}
		code = after
	}
}

// mentions reports whether YAML may have a word outside its comments.
func mentions(settings, word string) bool {
	for {
		before, after, found := strings.Cut(settings, word)
		if !found {
			return false
		}
		line := before[strings.LastIndexByte(before, '\n')+1:]
		isComment := strings.HasPrefix(line, "#") || strings.Contains(line, " #") && strings.IndexByte(line, '{') < 0
		if !isComment {
			return true
		}
		_, settings, _ = strings.Cut(after, "\n")
	}
}

// wrapperSetting finds a key of the section wrapper, in block or flow style. It knows no escapes or aliases.
func wrapperSetting(settings, key string) string {
	inSection := false
	for rest := strings.TrimPrefix(settings, "\ufeff"); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		line, _, _ = strings.Cut(line, " #")
		if line == "" || line[0] == '#' || line[0] == '\r' {
			continue
		}
		if line[0] != ' ' {
			inSection = false
		}
		if after, found := afterKey(line, "wrapper"); found {
			inSection = true
			line = after
		}
		if value, found := afterKey(line, key); found && inSection {
			return scalar(value)
		}
	}
	return ""
}

func afterKey(line, key string) (string, bool) {
	for {
		before, after, found := strings.Cut(line, key)
		if !found {
			return "", false
		}
		startsWord := before == "" || strings.IndexByte(" {,\"'", before[len(before)-1]) >= 0
		if value, isKey := strings.CutPrefix(strings.TrimLeft(after, "\"' "), ":"); isKey && startsWord {
			return value, true
		}
		line = after
	}
}

func scalar(written string) string {
	written = strings.TrimLeft(written, " \t")
	if strings.HasPrefix(written, `"`) || strings.HasPrefix(written, "'") {
		value, _, _ := strings.Cut(written[1:], written[:1])
		return value
	}
	written, _, _ = strings.Cut(written, ",")
	return strings.TrimRight(written, "} \t\r")
}
