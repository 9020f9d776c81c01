package index

import (
	"encoding/binary"
	"strings"
	"sync"

	"jobcoach/internal/job"
)

// kind is what many jobs share. A search tests each kind once.
type kind struct {
	cluster, account, queue string
	state                   job.State
}

// dictionary numbers the kinds and the nodes, which are few. It only grows.
type dictionary struct {
	mu          sync.Mutex
	kinds       []kind
	kindNumbers map[kind]uint32
	nodes       []string
	nodeNumbers map[string]uint64
}

func newDictionary() *dictionary {
	return &dictionary{kindNumbers: map[kind]uint32{}, nodeNumbers: map[string]uint64{}}
}

// encode returns a job's kind, and its nodes as varints. New texts are cloned, since each is cut from a whole record.
func (d *dictionary) encode(j *job.Job) (kindNumber uint32, nodes string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	kindNumber, isKnown := d.kindNumbers[kind{j.Cluster, j.Account, j.Queue, j.State}]
	if !isKnown {
		k := kind{strings.Clone(j.Cluster), strings.Clone(j.Account), strings.Clone(j.Queue), job.State(strings.Clone(string(j.State)))}
		kindNumber = uint32(len(d.kinds))
		d.kinds = append(d.kinds, k)
		d.kindNumbers[k] = kindNumber
	}
	var encoded []byte
	for _, node := range j.Nodes {
		number, isKnown := d.nodeNumbers[node]
		if !isKnown {
			node = strings.Clone(node)
			number = uint64(len(d.nodes))
			d.nodes = append(d.nodes, node)
			d.nodeNumbers[node] = number
		}
		encoded = binary.AppendUvarint(encoded, number)
	}
	return kindNumber, string(encoded)
}

// lists returns all that the blocks made so far refer to.
func (d *dictionary) lists() (kinds []kind, nodes []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.kinds, d.nodes
}

// hasNode reports whether one of the encoded nodes is wanted.
func hasNode(encoded string, wanted []bool) bool {
	var number, shift uint
	for i := range len(encoded) {
		number |= uint(encoded[i]&0x7f) << shift
		shift += 7
		if encoded[i] >= 0x80 {
			continue
		}
		if wanted[number] {
			return true
		}
		number, shift = 0, 0
	}
	return false
}
