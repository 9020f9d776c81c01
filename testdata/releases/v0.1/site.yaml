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
    node_count: 512
    qos: pool
    nodes:
      - {cores: 64, mem: 250G}
      - {cores: 32, mem: 500G, gpus: 4, gpu_types: [a100]}
qos:
  long: {max_time: 14d, max_cores: 64, lifts_limits: true}
  pool:
    running_core_hours: 4000
    usage_factor: 2
    usage_factor_safe: true
    overrides_queue: false
accounts:
  science: {running_core_hours: 1000}
  physics: {parent: science, default_qos: normal}
