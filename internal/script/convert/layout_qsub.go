package convert

import (
	"fmt"
	"strings"
)

// eachChunk writes the chunks with + between them. Named hosts make a chunk of each node.
func (l layout) eachChunk(write func(one chunk, host string) string) string {
	var parts []string
	for _, one := range l.chunks {
		if len(l.hosts) == 0 {
			parts = append(parts, write(one, ""))
			continue
		}
		single := one
		single.count = 1
		for range one.count {
			parts = append(parts, write(single, l.hosts[len(parts)]))
		}
	}
	return strings.Join(parts, "+")
}

func (c *converter) writeSelect() {
	l := c.layout
	if l.line == 0 {
		return
	}
	c.write(l.line, "-l select="+l.eachChunk(func(one chunk, host string) string {
		written := fmt.Sprintf("%d:ncpus=%d", one.count, one.cores)
		if l.ranks() > 1 {
			written += fmt.Sprint(":mpiprocs=", one.ranks)
		}
		if l.ranks() > 1 && l.coresPerRank() > 1 {
			written += fmt.Sprint(":ompthreads=", l.coresPerRank())
		}
		if one.gpus > 0 {
			written += fmt.Sprint(":ngpus=", one.gpus)
		}
		if one.mem > 0 {
			written += ":mem=" + c.to.Size(one.mem)
		}
		if host != "" {
			written += ":host=" + host
		}
		return written
	}))
	var place []string
	if l.count() > 1 && l.isFree {
		place = append(place, "free")
	} else if l.count() > 1 {
		place = append(place, "scatter")
	}
	if l.isExclusive {
		place = append(place, "excl")
	}
	if len(place) > 0 {
		c.write(l.placeLine, "-l place="+strings.Join(place, ":"))
	}
}

func (c *converter) writeNodes() {
	l := c.layout
	isPlain := l.coresPerRank() == 1 && l.gpus() == 0 && len(l.features) == 0
	switch {
	case l.isFree && isPlain:
		c.write(l.line, fmt.Sprint("-l procs=", l.cores()))
	case l.isSized || l.gpus() > 0 || len(l.features)+len(l.hosts) > 0:
		c.write(l.line, "-l nodes="+l.eachChunk(func(one chunk, host string) string {
			if host == "" {
				host = fmt.Sprint(one.count)
			}
			fields := []string{host, fmt.Sprint("ppn=", one.cores)}
			if one.gpus > 0 {
				fields = append(fields, fmt.Sprint("gpus=", one.gpus))
			}
			return strings.Join(append(fields, l.features...), ":")
		}))
		if l.isFree {
			c.note(l.line, "each task is now one of Torque's nodes; whether several may share a host is up to the cluster")
		}
	}
	if l.memPerCore > 0 {
		c.write(l.memLine, "-l pmem="+c.to.Size(l.memPerCore))
	} else if l.mem() > 0 {
		c.write(l.memLine, "-l mem="+c.to.Size(l.mem()))
	}
	if l.isExclusive {
		c.write(l.placeLine, "-n")
	}
}
