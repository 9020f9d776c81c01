package cli

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler/accounting"
	"jobcoach/internal/text"
)

// mostWarnings is how many of a file's bad records are named.
const mostWarnings = 20

// readDump streams the jobs of a saved history; "-" is stdin. It warns of the
// records that it skips, and counts them.
func (a *cli) readDump(path string, visit func(job.Job) error) (skipped int, err error) {
	meter := &progress{in: a.stdin, name: dumpName(path), due: time.Now().Add(time.Second)}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			meter.size = info.Size()
		}
		meter.in = file
	}
	if isTerminal(a.stderr) && !a.listsToTerminal {
		meter.out = a.stderr
	}
	err = accounting.Read(meter, meter.name, visit, func(cause error) {
		skipped++
		if skipped <= mostWarnings {
			meter.erase()
			a.warn(cause)
		}
	})
	meter.erase()
	if skipped > mostWarnings {
		a.warn(fmt.Errorf("%s: skipped %s", meter.name, text.Count(skipped-mostWarnings, "more record")))
	}
	return skipped, err
}

func dumpName(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress shows how much has been read, on one line of out, once it is due.
type progress struct {
	in         io.Reader
	out        io.Writer
	name       string
	read, size int64
	due        time.Time
	shown      bool
}

func (p *progress) Read(buffer []byte) (int, error) {
	n, err := p.in.Read(buffer)
	p.read += int64(n)
	if p.out != nil && time.Now().After(p.due) {
		done := job.Bytes(p.read).String()
		if p.size >= p.read && p.size > 0 {
			done = fmt.Sprintf("%d%% of %s", 100*p.read/p.size, job.Bytes(p.size))
		}
		p.show(fmt.Sprintf("Reading %s: %s", text.Clip(text.Visible(p.name), 40), done))
	}
	return n, err
}

func (p *progress) show(line string) {
	if p.out != nil && time.Now().After(p.due) {
		fmt.Fprint(p.out, "\r\x1b[K", line)
		p.due = time.Now().Add(time.Second / 4)
		p.shown = true
	}
}

func (p *progress) erase() {
	if p.shown {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.shown = false
	}
}

// withoutRepeats passes each record on once. Dumps of adjacent periods both
// hold the jobs that ran across the edge.
func withoutRepeats(visit func(job.Job) error) func(job.Job) error {
	type identity struct {
		cluster, id   string
		state         job.State
		submit, start int64
		elapsed       job.Seconds
	}
	seed := maphash.MakeSeed()
	seen := map[uint64]struct{}{}
	return func(j job.Job) error {
		who := identity{j.Cluster, job.ShortID(j.ID), j.State, j.Submit.Unix(), j.Start.Unix(), j.Elapsed.Value}
		if who.id != j.ID {
			who.cluster = "" // it came from the id, which may be written without it
		}
		hash := maphash.Comparable(seed, who)
		if _, repeated := seen[hash]; repeated {
			return nil
		}
		seen[hash] = struct{}{}
		return visit(j)
	}
}

// listDump prints a file's jobs as they are read, so its size does not matter.
func (a *cli) listDump(path, user string) error {
	list := a.newJobList(true)
	a.listsToTerminal = isTerminal(a.stdout)
	add := withoutRepeats(list.add)
	_, err := a.readDump(path, func(j job.Job) error {
		if user != "" && j.User != user {
			return nil
		}
		return add(j)
	})
	switch {
	case list.count > 0 || err == nil && a.format == "json":
		return errors.Join(err, list.close())
	case err == nil && user != "":
		fmt.Fprintf(a.stderr, "No jobs of %s in %s.\n", text.Visible(user), text.Visible(dumpName(path)))
	case err == nil:
		fmt.Fprintf(a.stderr, "No jobs in %s.\n", text.Visible(dumpName(path)))
	}
	return err
}

// findInDump returns the attempts under an id, of which there is at least one.
func (a *cli) findInDump(path, id string) ([]job.Job, error) {
	var jobs []job.Job
	short := strings.TrimSuffix(job.ShortID(id), "[]")
	serial, _ := strconv.ParseInt(short, 10, 64)
	keep := withoutRepeats(func(j job.Job) error {
		jobs = append(jobs, j)
		return nil
	})
	skipped, err := a.readDump(path, func(j job.Job) error {
		rest, begins := strings.CutPrefix(j.ID, short)
		if begins && (rest == "" || strings.ContainsAny(rest[:1], "._+[")) || serial > 0 && j.Serial == serial {
			return keep(j)
		}
		return nil
	})
	if err == nil && len(jobs) == 0 && skipped > 0 {
		err = fmt.Errorf("%s has no job %s, unless among the records that were skipped", dumpName(path), id)
	} else if err == nil && len(jobs) == 0 {
		err = fmt.Errorf("%s has no job %s; jobcoach jobs --from %s lists those that it has", dumpName(path), id, text.ShellWord(path))
	}
	// Ids are recycled, and joined dumps may be in any order.
	slices.SortStableFunc(jobs, func(a, b job.Job) int { return a.Submit.Compare(b.Submit) })
	return jobs, err
}
