package llmtest

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
)

// GGUF's types of value.
const (
	ggufUint32  uint32 = 4
	ggufInt32   uint32 = 5
	ggufFloat32 uint32 = 6
	ggufBool    uint32 = 7
	ggufString  uint32 = 8
	ggufArray   uint32 = 9
)

// tensor's first dimension varies fastest.
type tensor struct {
	name   string
	shape  []int
	values []float32
}

// gguf writes a model in version 3 of llama.cpp's format.
func gguf(metadata map[string]any, tensors []tensor) []byte {
	var head, data ggufWriter
	head.put([]byte("GGUF"), uint32(3), uint64(len(tensors)), uint64(len(metadata)))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		head.put(key)
		head.typed(metadata[key])
	}
	for _, t := range tensors {
		head.put(t.name+".weight", uint32(len(t.shape)))
		for _, size := range t.shape {
			head.put(uint64(size))
		}
		const unquantised uint32 = 0
		head.put(unquantised, uint64(data.Len()))
		data.put(t.values)
		data.align()
	}
	head.align()
	return append(head.Bytes(), data.Bytes()...)
}

type ggufWriter struct{ bytes.Buffer }

func (w *ggufWriter) put(values ...any) {
	for _, value := range values {
		if s, ok := value.(string); ok {
			w.put(uint64(len(s)), []byte(s))
		} else if err := binary.Write(w, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func (w *ggufWriter) typed(value any) {
	switch v := value.(type) {
	case uint32:
		w.put(ggufUint32, v)
	case float32:
		w.put(ggufFloat32, v)
	case bool:
		w.put(ggufBool, v)
	case string:
		w.put(ggufString, v)
	case []int32:
		w.put(ggufArray, ggufInt32, uint64(len(v)), v)
	case []float32:
		w.put(ggufArray, ggufFloat32, uint64(len(v)), v)
	case []string:
		w.put(ggufArray, ggufString, uint64(len(v)))
		for _, s := range v {
			w.put(s)
		}
	}
}

func (w *ggufWriter) align() { w.put(make([]byte, -w.Len()&31)) }
