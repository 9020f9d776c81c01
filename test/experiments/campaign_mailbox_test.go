package experiments

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"
)

var web = &http.Client{Timeout: 20 * time.Second}

// mailbox is the address of mailpit's API.
type mailbox string

// mailMessage's Created is when it arrived, by the machine's clock.
type mailMessage struct {
	ID, Subject, Text string
	Created           time.Time
}

func (m mailbox) get(path string, into any) error {
	reply, err := web.Get(string(m) + "/api/v1/" + path)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("mailpit: %s: %s", path, reply.Status)
	}
	return json.NewDecoder(reply.Body).Decode(into)
}

var subjectJob = regexp.MustCompile(`\(job (\d+)\S*\)$`)

// latest returns alice's newest mails, without their texts, by the job or array that they are about.
func (m mailbox) latest(limit int) (map[string][]mailMessage, error) {
	var found struct{ Messages []mailMessage }
	err := m.get(fmt.Sprint("search?query=to:alice&limit=", limit), &found)
	about := map[string][]mailMessage{}
	for _, l := range found.Messages {
		if match := subjectJob.FindStringSubmatch(l.Subject); match != nil {
			about[match[1]] = append(about[match[1]], l)
		}
	}
	return about, err
}

func (l mailMessage) isWarning() bool { return strings.Contains(l.Subject, "will be restarted soon") }
func (l mailMessage) isStop() bool    { return strings.Contains(l.Subject, "was stopped") }
func (l mailMessage) isHeld() bool    { return strings.Contains(l.Subject, "release or remove it") }
func (l mailMessage) isMemory() bool  { return lessMemory.MatchString(l.Subject) }

var lessMemory = regexp.MustCompile(`ask for \d.* of memory`)

// isHeldAbout tells the tasks of an array apart.
func (l mailMessage) isHeldAbout(id string) bool {
	return l.isHeld() && strings.HasSuffix(l.Subject, "(job "+id+")")
}

var namedDeadline = regexp.MustCompile(`still this idle at (\d\d:\d\d UTC on \w+ \d+ \w+),`)

// deadline is the minute that a warning names. That has no year, so it gets the nearest.
func (l mailMessage) deadline() (named time.Time, found bool) {
	match := namedDeadline.FindStringSubmatch(strings.Join(strings.Fields(l.Text), " "))
	if match == nil {
		return named, false
	}
	for year := l.Created.Year() - 1; year <= l.Created.Year()+1; year++ {
		t, err := time.Parse("15:04 MST on Monday 2 January 2006", fmt.Sprint(match[1], " ", year))
		if err == nil && t.Sub(l.Created).Abs() < named.Sub(l.Created).Abs() {
			named, found = t, true
		}
	}
	return named, found
}
