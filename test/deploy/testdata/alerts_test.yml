rule_files: [../../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a sound service with one replica down raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="jobcoach", instance="a"}', values: 1x420}
      - {series: 'up{job="jobcoach", instance="b"}', values: 0x420}
      - {series: 'jobcoach_last_pass_age_seconds{job="jobcoach", instance="a"}', values: 290x420}
      - {series: 'jobcoach_scheduler_up{job="jobcoach", instance="a"}', values: 1x400 0x5 1x13}
      - {series: 'jobcoach_restarts_underway{job="jobcoach", instance="a"}', values: 0x409 1x10}
      - {series: 'jobcoach_restarts_total{job="jobcoach", instance="a", outcome="resized"}', values: 0+1x420}
      - {series: 'jobcoach_restarts_total{job="jobcoach", instance="a", outcome="same_size"}', values: 3x420}
      - {series: 'jobcoach_mail_server_up{job="jobcoach", instance="a"}', values: 1x420}
      - {series: 'jobcoach_mail_outbox_messages{job="jobcoach", instance="a"}', values: 0x399 900x20}
      - {series: 'jobcoach_mail_refused_total{job="jobcoach", instance="a"}', values: 7x399 8x20}
      - {series: 'jobcoach_running_used_cores{job="jobcoach", instance="a", queue="long"}', values: 150x420}
      - {series: 'jobcoach_running_requested_cores{job="jobcoach", instance="a", queue="long", measured="true"}', values: 200x420}
      - {series: 'jobcoach_running_requested_cores{job="jobcoach", instance="a", queue="long", measured="false"}', values: 9000x420}
      - {series: 'jobcoach_running_used_cores{job="jobcoach", instance="a", queue="small"}', values: 1x420}
      - {series: 'jobcoach_running_requested_cores{job="jobcoach", instance="a", queue="small", measured="true"}', values: 16x420}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[7h])', eval_time: 7h, exp_samples: []}

  - name: each fault raises its alert, once for two replicas
    interval: 1m
    input_series:
      - {series: 'jobcoach_last_pass_age_seconds{job="jobcoach", instance="a"}', values: 0+60x420}
      - {series: 'jobcoach_last_pass_age_seconds{job="jobcoach", instance="b"}', values: 0+60x420}
      - {series: 'up{job="jobcoach", instance="a"}', values: 0x420}
      - {series: 'jobcoach_scheduler_up{job="jobcoach", instance="a"}', values: 0x420}
      - {series: 'jobcoach_restarts_underway{job="jobcoach", instance="a"}', values: 1x420}
      - {series: 'jobcoach_restarts_total{job="jobcoach", instance="a", outcome="same_size"}', values: 0x399 1x20}
      - {series: 'jobcoach_mail_server_up{job="jobcoach", instance="a"}', values: 0x420}
      - {series: 'jobcoach_mail_outbox_messages{job="jobcoach", instance="a"}', values: 2x420}
      - {series: 'jobcoach_mail_refused_total{job="jobcoach", instance="a"}', values: 0+1x420}
      - {series: 'jobcoach_running_used_cores{job="jobcoach", instance="a", queue="long"}', values: 20x420}
      - {series: 'jobcoach_running_requested_cores{job="jobcoach", instance="a", queue="long", measured="true"}', values: 200x420}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 7h
        exp_samples:
          - {labels: '{alertname="JobcoachDown"}', value: 1}
          - {labels: '{alertname="JobcoachPassesStopped"}', value: 1}
          - {labels: '{alertname="JobcoachSchedulerDown"}', value: 1}
          - {labels: '{alertname="JobcoachRestartStuck"}', value: 1}
          - {labels: '{alertname="JobcoachRestartsGainNothing"}', value: 1}
          - {labels: '{alertname="JobcoachMailServerDown"}', value: 1}
          - {labels: '{alertname="JobcoachOutboxStuck"}', value: 1}
          - {labels: '{alertname="JobcoachMailRefused"}', value: 1}
          - {labels: '{alertname="JobcoachCoresIdle"}', value: 1}
    alert_rule_test:
      - alertname: JobcoachCoresIdle
        eval_time: 7h
        exp_alerts:
          - exp_labels: {job: jobcoach, queue: long, severity: info}
            exp_annotations: {summary: Jobs in long use 10% of their cores.}

  - name: a server without a monitor
    interval: 1m
    input_series:
      - {series: 'up{job="jobcoach", instance="a"}', values: 1x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="JobcoachNeverPassed"}', value: 1}
