apiVersion: 1
providers:
  - name: jobcoach
    folder: jobcoach
    type: file
    options:
      path: /settings/grafana/dashboards
