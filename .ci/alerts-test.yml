# For "promtool test rules".
rule_files: [../conf/prometheus-alerts.yml]
evaluation_interval: 30s
tests:
  - name: a job that is due in 15 minutes and at risk from its fifth is reported by its seventh
    interval: 30s
    input_series:
      - {series: 'deadline_queue_jobs_at_risk{queue="root.etl"}', values: 0x9 1x20}
      - {series: deadline_scheduler_pipelines_at_risk, values: 0x9 2x20}
      - {series: 'deadline_queue_jobs_hopeless{queue="root.bi"}', values: 0x9 1x20}
    alert_rule_test:
      - {eval_time: 5m, alertname: DeadlinesAtRisk}
      - eval_time: 7m
        alertname: DeadlinesAtRisk
        exp_alerts:
          - exp_labels: {severity: warning, queue: root.etl}
            exp_annotations: {summary: "1 job(s) in root.etl will probably miss a deadline. See /deadline."}
      - eval_time: 7m
        alertname: PipelinesAtRisk
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "2 pipeline run(s) will probably miss a deadline. See /deadline#tab=pipelines."}
      - eval_time: 5m
        alertname: DeadlinesHopeless
        exp_alerts:
          - exp_labels: {severity: warning, queue: root.bi}
            exp_annotations: {summary: "1 job(s) in root.bi could not meet a deadline even on an empty cluster."}

  - name: a miss is reported once it has ended, and outcomes only if they pile up
    interval: 1m
    input_series:
      - {series: deadline_scheduler_pipelines_missed, values: 0x5 1x60}
      - {series: 'deadline_scheduler_unsaved_outcomes{instance="saving"}', values: 5 2 7 3 5 2 7 3 5 2 7 3 5 2 7 3 5 2 7 3 5}
      - {series: 'deadline_scheduler_unsaved_outcomes{instance="full"}', values: 1+5x20}
    alert_rule_test:
      - eval_time: 7m
        alertname: PipelinesMissed
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A pipeline run has missed its deadline or failed."}
      - {eval_time: 30m, alertname: PipelinesMissed}
      - eval_time: 20m
        alertname: OutcomesNotSaved
        exp_alerts:
          - exp_labels: {severity: warning, instance: full}
            exp_annotations: {summary: "The record of outcomes cannot be written. See the ResourceManager's log."}

  - name: saves that keep failing are reported, and a single failure is not
    interval: 1m
    input_series:
      - {series: 'deadline_scheduler_failed_saves{instance="once"}', values: 0x3 1x20}
      - {series: 'deadline_scheduler_failed_saves{instance="always"}', values: 0+1x23}
    alert_rule_test:
      - eval_time: 9m
        alertname: HistoryNotSaved
        exp_alerts:
          - exp_labels: {severity: warning, instance: always}
            exp_annotations: {summary: "The history or the outcomes cannot be saved. See the ResourceManager's log."}
