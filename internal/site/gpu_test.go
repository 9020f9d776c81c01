package site

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/job"
)

func TestWhatTheNameOfAGPUTypeTells(t *testing.T) {
	for name, gib := range map[string]job.Bytes{
		"1g.10gb": 10, "nvidia_a100_80gb_pcie_3g.40gb": 40, "a100_1g_5gb": 5, "a100-80g": 80, "nvidia_a100-sxm4-40gb": 40, "V100_32GB": 32,
		"tesla_t4": 16, "nvidia_l40s": 48, "rtx3090": 24, "a10g": 24, "nvidia_a10g": 24,
		"a100": 0, "h100": 0, "v100": 0, "a30_mig": 0, "gpu": 0, "mi250": 0,
	} {
		assert.Equal(t, gib*job.GiB, GPUTypeNamed(name).Mem, name)
	}
}

func TestGPUTypesAreWrittenAndReadBack(t *testing.T) {
	limits := Limits{Queues: map[string]Queue{"gpu": {Nodes: []Node{{Cores: 8, GPUs: 4, GPUTypes: []string{"a100", "1g.10gb", "3090"}}}}}}
	limits.ListGPUTypes()
	var read Site
	require.NoError(t, yamlfile.Parse("site.yaml", limits.YAML(), &read), limits.YAML())
	assert.Equal(t, map[string]GPUType{"a100": {}, "1g.10gb": {Mem: 10 * job.GiB}, "3090": {Mem: 24 * job.GiB}}, read.Limits.GPUTypes)

	written := limits.WithGPUTypes(map[string]GPUType{"a100": {Mem: 80 * job.GiB}})
	assert.Equal(t, 80*job.GiB, written.GPUType("a100").Mem)
	assert.Equal(t, 10*job.GiB, written.GPUType("1g.10gb").Mem)
	assert.Error(t, yamlfile.Parse("site.yaml", "gpu_types: {a100: {mem: 80}}", &Site{}))
}
