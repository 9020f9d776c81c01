scheduler: slurm
slurm_version: "23.11.4"
routes_jobs: false
queues:
  short:
    default: true
    max_time: 4h
    max_nodes: 4
    max_cores: 128
    max_mem: 500G
    min_cores: 2
    max_mem_per_core: 8G
    default_mem_per_core: 2G
    whole_nodes: false
    node_count: 512
    qos: pool
    nodes:
      - {cores: 64, mem: 250G, count: 500, threads_per_core: 2}
      - {cores: 32, mem: 500G, gpus: 4, gpu_types: [a100]}
qos:
  long: {max_time: 14d, max_cores: 64, min_mem: 4G, lifts_limits: true, lifts_min_nodes: true}
  pool:
    running_core_hours: 4000
    usage_factor: 2
    usage_factor_safe: true
    overrides_queue: false
accounts:
  science: {running_core_hours: 1000}
  physics: {parent: science, default_qos: normal}
