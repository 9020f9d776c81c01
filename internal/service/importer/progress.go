package importer

import (
	"fmt"
	"io"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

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
