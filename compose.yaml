# A demo of the whole service. See docs/admins/compose.md.
name: jobcoach

services:
  secrets:
    build: .
    user: root
    # Each file's owner is the user of the images that read it.
    entrypoint: [make-secrets, /secrets, "metrics-token:65534", "grafana-password:472", "grafana-key:472"]
    network_mode: none
    volumes: ["secrets:/secrets"]

  # The images' users may not be able to read the checkout, so they get a copy.
  settings:
    build: .
    user: root
    entrypoint: [copy-settings, /deploy, /settings]
    network_mode: none
    volumes: ["./deploy:/deploy:ro", "settings:/settings"]

  jobcoach:
    build: .
    command: [demo, --serve, --config, /settings/jobcoach.yaml]
    restart: unless-stopped
    # A restart of a job is finished before the monitor stops.
    stop_grace_period: 2m
    depends_on:
      secrets: {condition: service_completed_successfully}
      settings: {condition: service_completed_successfully}
      redis: {condition: service_healthy}
      mailpit: {condition: service_started}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]
      interval: 10s
      start_period: 1m
    networks: [default, store]
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - settings:/settings:ro
      - secrets:/secrets:ro

  redis:
    image: redis:7.4-alpine
    command: [redis-server, /settings/redis.conf]
    restart: unless-stopped
    depends_on:
      settings: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 30
    networks: [store]
    volumes:
      - settings:/settings:ro
      - redis:/data

  mailpit:
    image: axllent/mailpit:v1.27
    restart: unless-stopped
    environment:
      MP_DISABLE_VERSION_CHECK: "true"
      MP_SMTP_DISABLE_RDNS: "true"
    ports: ["127.0.0.1:8025:8025"]

  prometheus:
    image: prom/prometheus:v3.5.0
    command: [--config.file=/settings/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus]
    restart: unless-stopped
    depends_on:
      secrets: {condition: service_completed_successfully}
      settings: {condition: service_completed_successfully}
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - settings:/settings:ro
      - secrets:/secrets:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    depends_on:
      secrets: {condition: service_completed_successfully}
      settings: {condition: service_completed_successfully}
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/grafana-password
      GF_SECURITY_SECRET_KEY__FILE: /secrets/grafana-key
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_PATHS_PROVISIONING: /settings/grafana/provisioning
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /settings/grafana/dashboards/cpu.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - settings:/settings:ro
      - secrets:/secrets:ro
      - grafana:/var/lib/grafana

  model:
    image: ollama/ollama:0.11.4
    profiles: [model]
    restart: unless-stopped
    # Its default of 4,096 tokens would cut our prompts without a word.
    environment: {OLLAMA_CONTEXT_LENGTH: "16384"}
    volumes: ["models:/root/.ollama"]

networks:
  # Redis has no password, so only jobcoach may reach it.
  store: {internal: true}

volumes:
  secrets:
  settings:
  redis:
  prometheus:
  grafana:
  models:
