package site

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"jobcoach/internal/job"
)

// YAML writes the limits as a site file.
func (l Limits) YAML() string {
	l.Cluster = ""
	out, err := yaml.MarshalWithOptions(l, yaml.OmitEmpty(), yaml.IndentSequence(true),
		yaml.CustomMarshaler(marshalDuration), yaml.CustomMarshaler(marshalBytes), yaml.CustomMarshaler(marshalFloat), yaml.CustomMarshaler(marshalNode),
		yaml.CustomMarshaler(marshalGPUTypes))
	if err != nil {
		panic(err) // Limits holds only types that can be encoded.
	}
	if strings.TrimSpace(string(out)) == "{}" {
		return "# The scheduler sets no limits.\n"
	}
	return string(out)
}

// marshalDuration writes 4h, where String gives 4h0m0s.
func marshalDuration(d time.Duration) ([]byte, error) {
	short := strings.Replace(d.String(), "m0s", "m", 1)
	return []byte(strings.Replace(short, "h0m", "h", 1)), nil
}

// marshalBytes keeps the KiB in which PBS counts, since a limit that is rounded is another limit.
func marshalBytes(size job.Bytes) ([]byte, error) {
	const maxKiB = 999_999_999 // What ParseBytes reads.
	if size%job.MiB != 0 && size/job.KiB <= maxKiB {
		return fmt.Appendf(nil, "%dK", size/job.KiB), nil
	}
	return fmt.Appendf(nil, "%dM", size/job.MiB), nil
}

// marshalFloat avoids an exponent, with which not every YAML reader sees a number.
func marshalFloat(n float64) ([]byte, error) { return strconv.AppendFloat(nil, n, 'f', -1, 64), nil }

// marshalNode writes each kind of node on one line.
func marshalNode(n Node) ([]byte, error) {
	fields := yaml.MapSlice{{Key: "cores", Value: n.Cores}, {Key: "mem", Value: n.Mem}}
	if n.ThreadsPerCore > 1 {
		fields = append(fields, yaml.MapItem{Key: "threads_per_core", Value: n.ThreadsPerCore})
	}
	if n.GPUs > 0 {
		fields = append(fields, yaml.MapItem{Key: "gpus", Value: n.GPUs}, yaml.MapItem{Key: "gpu_types", Value: n.GPUTypes})
	}
	if n.Count > 0 {
		fields = append(fields, yaml.MapItem{Key: "count", Value: n.Count})
	}
	return yaml.MarshalWithOptions(fields, yaml.Flow(true), yaml.CustomMarshaler(marshalBytes))
}

// marshalGPUTypes also lists a type whose memory is not known, for an admin to fill in.
func marshalGPUTypes(types map[string]GPUType) ([]byte, error) {
	var lines []byte
	for _, name := range slices.Sorted(maps.Keys(types)) {
		fields, err := yaml.MarshalWithOptions(types[name], yaml.OmitEmpty(), yaml.Flow(true), yaml.CustomMarshaler(marshalBytes), yaml.CustomMarshaler(marshalFloat))
		if err != nil {
			return nil, err
		}
		lines = fmt.Appendf(lines, "%q: %s", name, fields)
	}
	return lines, nil
}
