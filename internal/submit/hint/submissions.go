package hint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Submissions is the path of a log of what each submission would run. Most schedulers
// forget a script, or hide it from its owner, so this is how a past job is known by more
// than its name.
type Submissions string

type submission struct {
	At   int64  `json:"at"`
	Name string `json:"name"`
	Work string `json:"work"`
}

// longestLog is a few thousand submissions. The log before it is kept too.
const longestLog = 256 << 10

// Note appends a job that is about to be submitted.
func (s Submissions) Note(j job.Job) error {
	line, err := json.Marshal(submission{j.Submit.Unix(), text.Clip(j.Name, 200), j.Work})
	if err != nil {
		return err
	}
	if info, err := os.Stat(string(s)); err != nil {
		_ = os.MkdirAll(filepath.Dir(string(s)), 0o700)
	} else if info.Size() > longestLog {
		_ = os.Rename(string(s), string(s)+".old")
	}
	file, err := os.OpenFile(string(s), os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%s\n", line)
	return errors.Join(err, file.Close())
}

// AddWork finds each job by its name and the moment of its submission.
func (s Submissions) AddWork(jobs []job.Job) {
	// A slow sbatch submits after the note, and one that runs beside the check may be first.
	secondsAgo := []int64{0, 1, -1, 2, 3, 4, 5}
	works := map[submission]string{}
	for _, path := range []string{string(s) + ".old", string(s)} {
		content, _ := text.ReadFile(path, 2*longestLog)
		for line := range bytes.Lines([]byte(content)) {
			if read := (submission{}); json.Unmarshal(line, &read) == nil {
				works[submission{At: read.At, Name: read.Name}] = read.Work
			}
		}
	}
	for i := range jobs {
		j := &jobs[i]
		for _, ago := range secondsAgo {
			if j.Work == "" {
				j.Work = works[submission{At: j.Submit.Unix() - ago, Name: j.Name}]
			}
		}
	}
}
