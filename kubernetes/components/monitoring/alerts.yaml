apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: tailrace
  labels:
    app.kubernetes.io/name: tailrace
spec:
  groups:
    # The series of a source and its groups move with it from pod to pod. Each rule aggregates the
    # pod away, so that a takeover does not start an alert's wait again.
    - name: tailrace
      rules:
        - alert: TailraceDown
          expr: absent(tailrace_replicas)
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "No replica of Tailrace is being scraped."
        - alert: TailraceNoStandby
          expr: max by (namespace) (tailrace_replicas) < 2
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "Tailrace has no replica to take over."
        - alert: TailraceSourceUnowned
          expr: min by (namespace) (tailrace_sources_unowned) > 0
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "An enabled source is run by no replica."
        - alert: TailraceSourceStopped
          expr: max by (namespace, source) (tailrace_source_up) == 0
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "The source {{ $labels.source }} is not being read."
        - alert: TailraceRetainedWal
          expr: max by (namespace, source) (tailrace_retained_wal_bytes) > 5 * 1024 ^ 3
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "The source {{ $labels.source }} keeps {{ $value | humanize1024 }}B of log."
        - alert: TailraceGroupStopped
          expr: max by (namespace, group) (tailrace_group_up) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "The group {{ $labels.group }} is failing or stopped."
        - alert: TailraceLag
          expr: max by (namespace, group) (tailrace_lag_seconds) > 60
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "The group {{ $labels.group }} is {{ $value | humanizeDuration }} behind."
        - alert: TailraceBacklog
          expr: max by (namespace, group) (tailrace_backlog_events) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: "The group {{ $labels.group }} has {{ $value | humanize }} events in its backlog."
        - alert: TailraceBudgetNearlySpent
          expr: max by (namespace) (tailrace_budget_used_bytes / tailrace_budget_bytes) > 0.8
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value | humanizePercentage }} of the budget is spent."
        - alert: TailraceLogHeld
          expr: max by (namespace, group) (tailrace_log_held) == 1
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "The source keeps log that the group {{ $labels.group }} could not store."
        - alert: TailraceDeadLetters
          expr: max by (namespace, group) (tailrace_dead_letters) > 0
          for: 1m
          labels: {severity: warning}
          annotations:
            summary: "The group {{ $labels.group }} has {{ $value }} dead letters."
        - alert: TailraceTasksFailing
          expr: sum by (namespace) (increase(tailrace_task_failures_total[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: "A task has failed in the last 15 minutes."
        - alert: TailraceTasksSuspended
          expr: max by (namespace) (tailrace_tasks_auto_suspended) > 0
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "A task is suspended because it kept failing."
        - alert: TailraceStreamsStopped
          expr: max by (namespace, source) (tailrace_streams_up) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "Changes of the source {{ $labels.source }} are not being written for streams."
        - alert: TailraceStreamsStale
          expr: max by (namespace, source) (tailrace_streams_stale) > 0
          for: 1m
          labels: {severity: warning}
          annotations:
            summary: "A stream on the source {{ $labels.source }} is stale."
