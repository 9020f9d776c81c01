// Package pbs works with OpenPBS, PBS Professional and Torque through their own
// commands. It reads their text output: one odd job name spoils a whole listing
// in JSON.
package pbs

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// Cluster is the server that the commands on PATH talk to.
type Cluster struct {
	dialect directive.Dialect
	runner  proc.Runner
	// seesGroups says that the server shows us egroup. Where it does not, a line
	// of that name is a user's text.
	seesGroups bool
	now        func() time.Time
	cache      cache
}

var _ scheduler.Cluster = (*Cluster)(nil)

// New returns the cluster without contacting it.
func New(dialect directive.Dialect) *Cluster {
	return &Cluster{dialect: dialect, runner: rateLimited(commandLimit, proc.Run), seesGroups: os.Geteuid() == 0, now: time.Now}
}

func (c *Cluster) run(ctx context.Context, name string, args ...string) (proc.Output, error) {
	return c.runner(ctx, proc.Command{Name: name, Args: args, Env: []string{"LC_ALL=C", "TZ=UTC"}})
}

var jobID = text.Pattern(`^\d{1,12}(\[\d*\])?(\.[\w.-]+)?$`)

// checkIDs keeps options and queue names from reaching a command as an id.
func checkIDs(ids ...string) error {
	for _, id := range ids {
		if !jobID().MatchString(id) {
			return fmt.Errorf("%q is not a PBS job id; those look like 1234, 1234.server or 1234[7]", text.Clip(id, 40))
		}
	}
	return nil
}

// block is one job, queue or node: a heading, and attributes indented below it.
type block struct {
	heading string
	// attributes has the first value of each name, and repeated has the others.
	attributes map[string]string
	repeated   []attribute
	// split says that a job's own record held a second heading.
	split bool
}

type attribute struct{ name, value string }

// isForged reports whether a user's text poses as part of a job's record.
func (b block) isForged() bool { return b.split || len(b.repeated) > 0 }

func (b *block) add(name, value string) {
	if _, seen := b.attributes[name]; seen {
		b.repeated = append(b.repeated, attribute{name, value})
	} else {
		b.attributes[name] = value
	}
}

// blocks reads "name = value" listings under headings that start with a prefix.
// A newline and a tab fold a value, even in mid-word. Any other line, such as
// one of an exported shell function, is part of the value before it.
func blocks(output, prefix string) []block {
	output = strings.ReplaceAll(output, "\n\t", "")
	var all []block
	open := ""
	from := 0
	to := 0
	offset := 0
	closeValue := func() {
		if open != "" && len(all) > 0 {
			all[len(all)-1].add(open, output[from:to])
		}
		open = ""
	}
	for whole := range strings.Lines(output) {
		line := strings.TrimRight(whole, "\r\n")
		name, value, isAttribute := strings.Cut(line, " = ")
		name = strings.TrimLeft(name, " ")
		end := offset + len(line)
		offset += len(whole)
		switch {
		case strings.TrimSpace(line) == "":
			continue
		case line[0] != ' ' && strings.HasPrefix(line, prefix):
			closeValue()
			all = append(all, block{heading: strings.TrimSpace(line[len(prefix):]), attributes: map[string]string{}})
		case isAttribute && line[0] == ' ' && isName(name):
			closeValue()
			open = name
			from = end - len(value)
		}
		to = end
	}
	closeValue()
	return all
}

// isName reports whether s can name an attribute, a queue or a user, and is
// neither an option nor the address of another server.
func isName(s string) bool {
	return s != "" && s[0] != '-' && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	})
}

func number(s string) int {
	n, err := strconv.ParseUint(s, 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}
