package code

import (
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/script/shell"
)

// isGPU is true of a device that surely is one, and of one that may be.
func isGPU(v value) bool {
	return v.kind == textValue && strings.HasPrefix(strings.TrimPrefix(v.text, shell.Unknown), "cuda")
}

func isSurelyGPU(v value) bool {
	return v.kind == textValue && (v.text == "cuda" || strings.HasPrefix(v.text, "cuda:"))
}

func namesGPU(arg shell.Word) bool {
	lower := strings.ToLower(arg.Text)
	return strings.Contains(lower, "gpu") || strings.Contains(lower, "cuda")
}

// noteDevice takes a text that code has put together, and notes the GPU that it numbers.
func (e *evaluator) noteDevice(v value) {
	written, isNumbered := strings.CutPrefix(v.text, "cuda:")
	if v.kind != textValue || !isNumbered {
		return
	}
	index, err := strconv.Atoi(written)
	if err != nil {
		index = -1
	}
	const enough = 3
	if !slices.Contains(e.facts.devices, index) && len(e.facts.devices) < enough {
		e.facts.devices = append(e.facts.devices, index)
	}
}

// useDevice notes that a call puts work on a device.
func (e *evaluator) useDevice(c *call, device value) {
	if index, isNumber := device.asInt(); isNumber && index >= 0 {
		device = textOf("cuda:" + device.asText()).derived(device)
	}
	isNumberType := device.kind == libraryValue && strings.HasPrefix(device.text, "torch.") && !strings.HasSuffix(device.text, ")")
	if isNumberType || device.isScalar() && !isGPU(device) {
		return
	}
	if !isGPU(device) {
		e.facts.usesUnknownDevice = true
		return
	}
	m := e.model
	m.MayUseGPU = true
	if !m.UsesGPU.Found() {
		m.UsesGPU = c.evidence()
	}
	e.noteDevice(device)
	if !isSurelyGPU(device) || e.doubts > 0 || device.mayChange {
		return
	}
	e.needGPU(c)
	if index, err := strconv.Atoi(strings.TrimPrefix(device.text, "cuda:")); err == nil && index > m.HighestGPU.N {
		m.HighestGPU = e.countOf(c, number(float64(index), device.at), "")
	}
}

func (e *evaluator) needGPU(c *call) {
	e.model.MayUseGPU = true
	if e.doubts == 0 && !e.model.NeedsGPU.Found() {
		e.model.NeedsGPU = c.evidence()
	}
}

// assertion finds "assert torch.cuda.is_available()".
func (e *evaluator) assertion(n *node) {
	for _, kid := range n.kids {
		e.eval(kid)
	}
	if len(n.kids) > 0 && n.kids[0].kind == callNode {
		if check := n.kids[0].kids[0]; check.text == "is_available" && len(check.kids) > 0 && check.kids[0].text == "cuda" {
			e.needGPU(&call{name: "assert", at: n.at})
		}
	}
}

// deviceCall handles the calls that ask about devices or choose one.
func (e *evaluator) deviceCall(c *call) (value, bool) {
	e.model.AsksAboutGPU = e.model.AsksAboutGPU || strings.HasPrefix(c.path, "torch.cuda.")
	switch {
	case c.path == "torch.cuda.is_available" && e.GPUs >= 0:
		return truthOf(e.GPUs > 0).derived(value{fromJob: true}), true
	case c.path == "torch.cuda.device_count" && e.GPUs >= 0:
		return number(float64(e.GPUs), c.at).derived(value{fromJob: true}), true
	case c.path == "torch.device":
		device := e.resolved(c.first())
		if index, _, ok := c.argument(1, "index"); ok && device.text == "cuda" {
			device = textOf("cuda:" + index.asText()).derived(index)
		} else if _, isNumber := device.asInt(); isNumber {
			device = textOf("cuda:" + device.asText()).derived(device)
		}
		// A CPU that is named outright may be only where results are kept.
		isChosen := len(c.positional) > 0 && c.node.kids[1].kind != stringNode && e.doubts == 0 && !device.mayChange
		e.facts.makesCPUDevice = e.facts.makesCPUDevice || device.text == "cpu" && isChosen
		e.facts.makesOtherDevice = e.facts.makesOtherDevice || device.text != "cpu"
		return device, true
	case c.name == "cuda" || isOneOf(c.path, "torch.cuda.set_device torch.cuda.device"):
		device, _, isGiven := c.argument(0, "device")
		if !isGiven || device.kind == noneValue {
			device = textOf("cuda")
		} else if device.kind != textValue {
			device = textOf("cuda:" + device.asText()).derived(device)
		}
		e.useDevice(c, device)
		return c.receiver, true
	case isOneOf(c.name, "to set_default_device") && len(c.positional) > 0:
		e.useDevice(c, c.first())
		return c.receiver, true
	}
	e.otherDeviceUse(c)
	return value{}, false
}

func (e *evaluator) otherDeviceUse(c *call) {
	m := e.model
	device, _, _ := c.argument(-1, "device", "map_location")
	_, hasDevice := c.keywords["device"]
	_, hasLocation := c.keywords["map_location"]
	if hasDevice || hasLocation {
		e.useDevice(c, device)
	}
	const onlyAsks = "is_available device_count get_device_name manual_seed manual_seed_all empty_cache"
	switch {
	case c.path == "torch.load" && !hasLocation:
		e.facts.usesUnknownDevice = true
	case c.name == "set_default_tensor_type", slices.ContainsFunc(c.positional, isGPU):
		m.MayUseGPU = true
	case strings.HasPrefix(c.path, "torch.cuda.") && !isOneOf(c.name, onlyAsks):
		m.MayUseGPU = true
	case c.library == "cupy" && c.name == "Device", c.library == "tensorflow" && c.name == "device":
		m.MayUseManyGPUs = true
	case isOneOf(c.library, "cupy cudf cuml"):
		e.needGPU(c)
	}
	if spread, ok := c.keywords["device_map"]; ok && spread.kind != noneValue {
		m.MayUseGPU = true
		m.MayUseManyGPUs = m.MayUseManyGPUs || !spread.isKnownText() || !isGPU(spread) && spread.text != "cpu"
	}
	mayBeSpread := c.hasRest && isOneOf(c.name, "from_pretrained pipeline")
	if mayBeSpread || isOneOf(c.name, manyGPUCalls) || strings.HasSuffix(c.name, "Trainer") && !isLightning(c) {
		m.MayUseGPU, m.MayUseManyGPUs = true, true
	}
}

// manyGPUCalls spread work over the GPUs that one process sees.
const manyGPUCalls = `DataParallel data_parallel parallel_apply parallelize MirroredStrategy MultiWorkerMirroredStrategy CentralStorageStrategy
	multi_gpu_model dispatch_model load_checkpoint_and_dispatch notebook_launcher start_multi_process_pool index_cpu_to_all_gpus
	pmap xmap shard_map Mesh make_mesh NamedSharding PositionalSharding device_put_replicated device_put_sharded pjit elastic_launch`

func isLightning(c *call) bool {
	return isOneOf(c.library, "lightning pytorch_lightning lightning_fabric")
}

// rankCall handles the calls by which processes start or find each other.
func (e *evaluator) rankCall(c *call) {
	m := e.model
	switch {
	case c.name == "init_process_group":
		e.joinRanks(c)
	case isOneOf(c.name, "spawn start_processes") && c.library == "torch":
		e.spawn(c)
	case isLightning(c) && isOneOf(c.name, "Trainer Fabric"):
		e.lightningTrainer(c)
	case isLightning(c) && isOneOf(c.name, "LightningCLI from_argparse_args"):
		m.MayUseManyGPUs, m.MayShareWork = true, true
	case c.library == "vllm" && c.name == "LLM":
		e.needGPU(c)
		size, setting, isGiven := c.argument(-1, "tensor_parallel_size")
		_, _, hasOtherSplit := c.argument(-1, "pipeline_parallel_size", "data_parallel_size")
		if !isGiven {
			size, setting = number(1, c.at), "tensor_parallel_size"
		}
		e.takeGPUs(e.countOf(c, size, setting), hasOtherSplit)
	case c.path == "ray.init":
		// Without an address, Ray starts a cluster of one node.
		_, _, hasAddress := c.argument(0, "address")
		m.MayReachNodes = m.MayReachNodes || hasAddress
	case c.library == "vllm" && strings.Contains(c.name, "Engine"):
		m.MayUseManyGPUs = true
	case c.path == "jax.distributed.initialize", isOneOf(c.name, joiningCalls), strings.HasSuffix(c.name, "Trainer"):
		e.facts.joinsRanks = true
	}
}

const joiningCalls = "Accelerator PartialState DistributedDataParallel FullyShardedDataParallel init_device_mesh MultiWorkerMirroredStrategy"

// takeGPUs notes a call that says how many GPUs it fills.
func (e *evaluator) takeGPUs(count Count, mayTakeMore bool) {
	m := e.model
	m.MayUseGPU = true
	if !count.Known || mayTakeMore || m.GPUs.Found() && m.GPUs.N != count.N {
		m.MayUseManyGPUs = true
	}
	if count.Known && count.N > m.GPUs.N {
		m.GPUs = count
	}
}

func (e *evaluator) joinRanks(c *call) {
	e.facts.joinsRanks = true
	if backend, _, _ := c.argument(0, "backend"); backend.text == "nccl" && !backend.mayChange {
		e.needGPU(c)
	}
	_, _, hasRank := c.argument(4, "rank", "store")
	method, _, hasMethod := c.argument(1, "init_method")
	_, isKnown := e.Env["RANK"]
	readsEnvironment := !hasRank && (!hasMethod || method.text == "env://") && c.first().text != "mpi"
	if readsEnvironment && isKnown && e.doubts == 0 && !e.model.NeedsLauncher.Found() {
		e.model.NeedsLauncher = c.evidence()
	}
}

// spawn follows torch.multiprocessing.spawn, which calls a function with a rank and then its arguments.
func (e *evaluator) spawn(c *call) {
	if e.doubts == 0 {
		e.model.Spawns = c.evidence()
	}
	e.model.MayUseManyGPUs = true
	e.facts.setsRank = true
	function, _, _ := c.argument(0, "fn")
	arguments, _, _ := c.argument(1, "args")
	if function.kind == functionValue && arguments.kind == listValue && !arguments.object.isOpen {
		e.perhaps(func() { e.invoke(function.object, &call{positional: append([]value{{}}, arguments.object.items...)}) })
	}
}

func (e *evaluator) lightningTrainer(c *call) {
	m := e.model
	e.facts.joinsRanks = true
	accelerator, _, _ := c.argument(-1, "accelerator")
	accelerator = e.resolved(accelerator)
	if accelerator.text == "cpu" {
		return
	}
	if isOneOf(accelerator.text, "gpu cuda") {
		e.needGPU(c)
	}
	trainer := Trainer{Evidence: c.evidence(), Nodes: Count{Evidence: c.evidence(), N: 1, Known: true}}
	if v, setting, isGiven := c.argument(-1, "num_nodes"); isGiven {
		trainer.Nodes = e.countOf(c, v, setting)
	}
	devices, setting, isGiven := c.argument(-1, "devices", "gpus")
	devices = e.resolved(devices)
	if devices.kind == listValue && !devices.object.isOpen {
		devices = number(float64(len(devices.object.items)), c.at)
	}
	takesAll := !isGiven || devices.text == "auto" || devices.number == -1
	if !takesAll {
		trainer.Devices = e.countOf(c, devices, setting)
		trainer.Devices.Known = trainer.Devices.Known && trainer.Devices.N > 0
	}
	e.takeGPUs(trainer.Devices, false)
	if _, _, hasPlugins := c.argument(-1, "plugins"); hasPlugins || m.Trainer.Found() && m.Trainer.Devices.N != trainer.Devices.N {
		e.facts.hasOtherTrainer = true
	}
	m.Trainer = trainer
	if e.facts.hasOtherTrainer {
		m.Trainer = Trainer{}
	}
}
