# Sample alert rules for the ResourceManager's /prom, which needs
# hadoop.prometheus.endpoint.enabled=true. docs/reference.md describes each metric.
groups:
  - name: yarn-deadline-scheduler
    rules:
      - alert: DeadlinesAtRisk
        expr: sum by (queue) (deadline_queue_jobs_at_risk) > 0
        # Short enough to leave time to act on a deadline of 15 minutes, if /prom is scraped each 30 s.
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} job(s) in {{ $labels.queue }} will probably miss a deadline. See /deadline."

      - alert: DeadlinesMissed
        expr: sum by (queue) (deadline_queue_jobs_late) > 0 or sum by (queue) (increase(deadline_queue_deadlines_missed[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A job in {{ $labels.queue }} has missed its deadline."

      - alert: DeadlinesHopeless
        expr: sum by (queue) (deadline_queue_jobs_hopeless) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} job(s) in {{ $labels.queue }} could not meet a deadline even on an empty cluster."

      - alert: PipelinesAtRisk
        expr: sum(deadline_scheduler_pipelines_at_risk) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} pipeline run(s) will probably miss a deadline. See /deadline#tab=pipelines."

      - alert: PipelinesMissed
        expr: sum(deadline_scheduler_pipelines_late) > 0 or sum(increase(deadline_scheduler_pipelines_missed[15m])) > 0 or sum(increase(deadline_scheduler_pipelines_failed[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A pipeline run has missed its deadline or failed."

      - alert: OutcomesNotSaved
        expr: min_over_time(deadline_scheduler_unsaved_outcomes[15m]) > 0 and resets(deadline_scheduler_unsaved_outcomes[15m]) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The record of outcomes cannot be written. See the ResourceManager's log."

      - alert: HistoryNotSaved
        expr: increase(deadline_scheduler_failed_saves[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The history or the outcomes cannot be saved. See the ResourceManager's log."

      - alert: JobsStuck
        expr: sum by (queue) (deadline_queue_jobs_stuck) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "A job in {{ $labels.queue }} asks for a container that no node or queue can hold."

      - alert: SchedulerStalled
        expr: deadline_scheduler_outlook_age_millis > 120000
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No scheduling round has ended for two minutes. See the ResourceManager's log."

      - alert: SchedulerFaults
        expr: increase(deadline_scheduler_faults[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The scheduler is working around exceptions. See the ResourceManager's log."

      - alert: GreedyPlacement
        expr: increase(deadline_scheduler_fallbacks[10m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "OR-Tools is failing or did not load. Run the check command on this machine."

      - alert: CommitsRefused
        expr: rate(deadline_scheduler_refused_commits[10m]) > 0.2 * rate(deadline_scheduler_grants[10m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Many planned containers are refused when they are committed."

      - alert: SlowRounds
        expr: rate(deadline_scheduler_round_micros[5m]) / rate(deadline_scheduler_rounds[5m]) > 1000000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Scheduling rounds take over a second."

      - alert: TasksNameUnknownHosts
        expr: rate(deadline_scheduler_unknown_host_grants[1h]) > 0.5 * rate(deadline_scheduler_grants[1h])
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "Most tasks name hosts with no NodeManager. Unless the data is in object storage, host names differ."
