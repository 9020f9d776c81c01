package site

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// GPUType is a model of GPU or a MIG slice, under the name that a job asks for.
type GPUType struct {
	Mem job.Bytes `yaml:"mem"`
	// Speed is relative to that of the other types, in any unit. It is 0 where it is not known.
	Speed float64 `yaml:"speed"`
}

// Check refuses a size that lacks its unit.
func (t *GPUType) Check() error {
	if t.Mem > 0 && t.Mem < job.GiB {
		return errors.New("mem is that of one device; write its unit, as in 40G")
	}
	return nil
}

var (
	sliceName  = text.Pattern(`(?:^|[^0-9])([1-7])g[._](\d{1,3})gb`)
	sizeInName = text.Pattern(`(?:[-_.]|[a-z]{2})(\d{2,3})gb?(?:$|[-_.])`)
	nameParts  = text.Pattern(`[a-z0-9]+`)
)

// modelMemory has, in GiB, the models that come in one size only. An A100, H100, V100 or P100 comes in several.
var modelMemory = map[string]job.Bytes{
	"t4": 16, "l4": 24, "a2": 16, "a10": 24, "a10g": 24, "a30": 24, "a40": 48, "l40": 48, "l40s": 48, "p40": 24, "h200": 141,
	"a4000": 16, "a5000": 24, "a6000": 48, "1080ti": 11, "2080ti": 11, "3090": 24, "4090": 24,
}

// GPUTypeNamed returns what a name tells, as 1g.10gb, a100_80gb and tesla_t4 do.
func GPUTypeNamed(name string) GPUType {
	name = strings.ToLower(name)
	written := ""
	if m := sliceName().FindStringSubmatch(name); m != nil {
		written = m[2]
	} else if m := sizeInName().FindStringSubmatch(name); m != nil {
		written = m[1]
	}
	if size, err := strconv.Atoi(written); err == nil {
		return GPUType{Mem: job.Bytes(size) * job.GiB}
	}
	if strings.Contains(name, "mig") {
		return GPUType{}
	}
	for _, part := range nameParts().FindAllString(name, -1) {
		if size := modelMemory[strings.TrimPrefix(strings.TrimPrefix(part, "rtx"), "gtx")]; size > 0 {
			return GPUType{Mem: size * job.GiB}
		}
	}
	return GPUType{}
}

// SliceShare returns the part of its GPU's processors that a MIG slice has, or 0 for any other type.
func SliceShare(name string) float64 {
	m := sliceName().FindStringSubmatch(strings.ToLower(name))
	if m == nil {
		return 0
	}
	const slicesInGPU = 7
	return float64(m[1][0]-'0') / slicesInGPU
}

// GPUType returns what the site says of a type, or else what its name tells.
func (l Limits) GPUType(name string) GPUType {
	t := l.GPUTypes[name]
	t.Mem = cmp.Or(t.Mem, GPUTypeNamed(name).Mem)
	return t
}

// WithGPUTypes puts what a site file says of its types before what the scheduler's names tell.
func (l Limits) WithGPUTypes(written map[string]GPUType) Limits {
	if len(written) > 0 {
		l.GPUTypes = written
	}
	return l
}

// ListGPUTypes adds the types that the queues' nodes have.
func (l *Limits) ListGPUTypes() {
	for _, q := range l.Queues {
		for _, n := range q.Nodes {
			for _, name := range n.GPUTypes {
				if l.GPUTypes == nil {
					l.GPUTypes = map[string]GPUType{}
				}
				l.GPUTypes[name] = l.GPUType(name)
			}
		}
	}
}

// Stranding is a job's hold on the cores or memory that a node's other GPUs need.
type Stranding struct {
	// GPUs counts those that are left without their share.
	GPUs          int
	ByCores       bool
	ByMem         bool
	Node          Node
	CoresOfOneGPU int
	MemOfOneGPU   job.Bytes
}

// strandsAbove is the multiple of its GPUs' share that a job may take without remark.
const strandsAbove = 1.5

// stranding is zero unless a need takes well over its GPUs' share of the node.
func (n Node) stranding(need Node) Stranding {
	s := Stranding{Node: n, CoresOfOneGPU: n.Cores / n.GPUs, MemOfOneGPU: n.Mem / job.Bytes(n.GPUs)}
	others := n.GPUs - need.GPUs
	served := others
	s.ByCores = s.CoresOfOneGPU > 0 && float64(need.Cores*n.GPUs) > strandsAbove*float64(n.Cores*need.GPUs)
	if s.ByCores {
		served = min(served, (n.Cores-need.Cores)/s.CoresOfOneGPU)
	}
	s.ByMem = s.MemOfOneGPU > 0 && float64(need.Mem) > strandsAbove*float64(s.MemOfOneGPU)*float64(need.GPUs)
	if s.ByMem {
		served = min(served, int((n.Mem-need.Mem)/s.MemOfOneGPU))
	}
	s.GPUs = others - served
	return s
}

// Stranded returns the least stranding on the kinds of node that could take a need, which may name a type of GPU.
func (q Queue) Stranded(need Node, gpuType string) (least Stranding) {
	if need.GPUs == 0 || q.WholeNodes {
		return least
	}
	for _, n := range q.Nodes {
		if !n.Holds(need) || !n.MayHaveGPUType(gpuType) {
			continue
		}
		s := n.stranding(need)
		if s.GPUs == 0 {
			return Stranding{}
		}
		if least.GPUs == 0 || s.GPUs < least.GPUs {
			least = s
		}
	}
	return least
}

// MayHaveGPUType is true for "", and of a kind whose types are not known.
func (n Node) MayHaveGPUType(name string) bool {
	return name == "" || len(n.GPUTypes) == 0 || slices.Contains(n.GPUTypes, name)
}
