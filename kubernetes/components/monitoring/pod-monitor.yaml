# A pod is unready while its source fails, which is when its metrics matter most. A PodMonitor
# scrapes it all the same, since it does not go through the Service.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: tailrace
  labels:
    app.kubernetes.io/name: tailrace
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: tailrace
  podMetricsEndpoints:
    - port: http
      path: /q/metrics
      interval: 15s
