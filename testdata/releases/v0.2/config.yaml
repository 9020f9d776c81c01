scheduler: slurm
cluster: elm
store: redis://127.0.0.1:6379/0
monitor:
  schedule: "*/5 * * * *"
  mode: enforce
  policy: standard
  min_runtime: 30m
  strike_gap: 30m
  idle_cores: 3
  idle_below: 0.5
  warn_first: true
  unused_mem: 8G
  gpu_cancel: false
  queues:
    long: {restart_until: 1d}
  interactive:
    queues: [ood]
    min_runtime: 4h
  exempt: {users: [backup], accounts: [staff], queues: [debug], reservations: [course], qos: [urgent]}
  require_consent: yes
  admin_commands: true
  resize_waiting: true
  read_logs: true
  digest_at: "08:00"
  monthly_reports: true
  measure_for: 1m
  keep_log: 90d
  keep_history: 730d
mail:
  url: smtps://coach@mail.example.edu:465
  password_file: smtp.password
  from: HPC <hpc@example.edu>
  helo: coach.example.edu
  timeout: 10s
  reply_to: help@example.edu
  domain: example.edu
  addresses: {alice: a@example.org}
  ldap: {url: "ldaps://ldap.example.edu", base: "dc=example,dc=edu", filter: "(uid={user})", attribute: mail}
  admins: [hpc@example.edu]
  templates: templates
  monitor_url: https://hpc.example.edu/jobs/{id}
lint:
  site: site.yaml
  disable: [array-shared-log]
  reject: crlf
  options: [vnc, project=]
  node_paths: [/local]
  applications:
    - {names: [crunch], kind: threaded, thread_flags: [-w], memory_flags: [--ram], memory_unit: 1G}
wrapper: {deadline: 500ms, sbatch: /opt/slurm/bin/sbatch, history: false}
predict: {risk: 5%}
server:
  listen: 127.0.0.1:8080
  url: https://hpc.example.edu/jobcoach
  admins: [alice]
  proxy_header: X-Remote-User
  proxy_addresses: [10.0.0.5, 10.0.1.0/28]
  metrics_token_file: metrics.token
agent: {token_file: agent.token, interval: 30s, disk: /tmp}
prometheus: {url: "http://127.0.0.1:9090", exporters: [jobstats]}
llm:
  base_url: http://127.0.0.1:8000/v1
  model: NAME
  timeout: 1m
  daily_tokens: 200000
  language: de
  withhold_scripts: true
  docs: pages
  docs_url: https://docs.example.edu
